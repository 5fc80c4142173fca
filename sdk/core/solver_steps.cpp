// Takes a solver's steps in batches, between which it reports progress and obeys its steering.
#include "core/solver.hpp"

#include "core/stopwatch.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <utility>

namespace keel {
namespace {

/// How long a batch should take. Somebody who steers expects a quicker answer than a progress bar does.
constexpr double kBatchSeconds = 0.1;
constexpr double kSteeredBatchSeconds = 0.025;

struct BatchReport {
  double seconds;
  int64_t go_on;
};

}  // namespace

void Solver::on_parts(const std::function<void(keel_part&)>& body, bool set_up) {
  const auto call = [&] { context_->on_each_seat([&](int seat) { body(parts_[seat]); }); };
  if (!parts_.front().profiler) return call();
  const Stopwatch clock;
  call();
  const double seconds = clock.seconds();
  for (keel_part& part : parts_) part.profiler->count_call(seconds, set_up);
}

void Solver::run_parts(const std::function<keel_status(keel_part&)>& call) {
  try {
    on_parts([&](keel_part& part) { check_plugin(call(part)); });
  } catch (const Error& error) {
    // A host answers a lack of memory in one way, whether it came in `prepare` or in the run.
    failure_ = error.status() == KEEL_ERROR_MEMORY ? error.status()
                                                   : larger<keel_status>(error.status(), KEEL_ERROR_SOLVER);
    throw Error(failure_, error.what());
  }
}

Index Solver::take_steps(Index count) {
  Index taken = 0;
  run_parts([&](keel_part& part) {
    int64_t own = 0;
    const keel_status status = part.type.advance(part.instance, count, &own);
    if (status != KEEL_OK && status != KEEL_ERROR_CONVERGENCE) return status;
    if (own < 0 || own > count) {
      throw Error(KEEL_ERROR_SOLVER, "the plugin says that it took " + std::to_string(own) +
                                         " steps; expected from 0 to " + std::to_string(count));
    }
    if (part.seat_index() == 0) taken = own;
    if (part.seat_index() == 0 && status != KEEL_OK) shortfall_ = last_error();
    return keel_status{KEEL_OK};
  });
  done_ += taken;
  if (taken < count || !shortfall_.empty()) total_ = done_;
  drain_streams();
  return taken;
}

bool Solver::advance(Index steps) {
  require_idle();
  require_results();
  if (changed_) throw Error(KEEL_ERROR_STATE, "settings have changed; call keel_solver_prepare again");
  if (steps < 0) refuse("steps is " + std::to_string(steps) + "; expected at least 0");

  advancing_ = true;
  const std::unique_ptr<Solver, void (*)(Solver*)> guard(this, [](Solver* self) {
    self->advancing_ = false;
    self->publish_steps();
  });
  while (true) {
    const std::optional<Index> batch = next_batch(steps);
    if (!batch) return false;
    if (*batch == 0) break;
    const Stopwatch clock;
    const Index taken = take_steps(*batch);
    steps -= taken;
    const double seconds = clock.seconds();
    publish_steps();
    const auto reports =
        context_->all_gather<BatchReport>({{seconds, !progress_ || progress_(done_, total_) ? 1 : 0}});
    const auto size = static_cast<double>(taken);
    const double fitting =
        size * (steering_ ? kSteeredBatchSeconds : kBatchSeconds) / reports.front().seconds;
    if (taken == batch_ || fitting < size) batch_ = static_cast<Index>(std::clamp(fitting, 1.0, 16 * size));
    if (std::ranges::count(reports, 0, &BatchReport::go_on) > 0) return false;
  }
  if (!shortfall_.empty()) throw Error(KEEL_ERROR_CONVERGENCE, shortfall_);
  return true;
}

std::optional<Index> Solver::next_batch(Index steps) {
  if (steering_ && steering_->closed() && std::exchange(steering_, nullptr)->cancelled()) return std::nullopt;
  while (true) {
    Index wanted = std::min({steps, batch_, total_ - done_});
    // A step gives at most one row.
    for (const auto& [name, streaming] : streams_) wanted = smaller(wanted, streaming.buffer.shape[0]);
    if (!steering_) return wanted;
    publish_steps();
    const Steering::Order order = steering_->next_order(wanted);
    if (order.change == nullptr) return order.steps;

    const Index step = done_;
    std::string refusal;
    const keel_status status =
        status_of([&](const char* message) { refusal = message; }, [&] { apply(*order.change); });
    publish_steps();
    steering_->record(step, refusal);
    if (status != KEEL_OK && (status != KEEL_ERROR_ARGUMENT || !prepared_)) throw Error(status, refusal);
  }
}

void Solver::apply(const Change& change) {
  const keel_item& item = *change.item;
  if (entry_.cpu->update == nullptr)
    refuse("solver `" + schema_.solver() + "` takes no changes during a run");
  if (item.role == KEEL_ROLE_OPTION) {
    auto former = std::pair(settings_.options, settings_.resolved);
    settings_.options.insert_or_assign(item.name, *change.value);
    settings_.resolved.erase(item.name);
    update(item, [&] { std::tie(settings_.options, settings_.resolved) = std::move(former); });
  } else {
    InputArray array = change.value ? InputArray::uniform(item, *change.value) : change.array;
    if (!takes_live(item, array.view)) {
      const auto former = settings_.inputs.find(item.name);
      refuse(std::string("input `") + item.name +
             (former == settings_.inputs.end()
                  ? "` can change during a run only if it was given before the run was prepared"
                  : "` has shape " + array.view.shape_text() + "; during a run it must keep its shape, " +
                        former->second.view.shape_text()));
    }
    replace_input(item, std::move(array));
  }
  total_ = planned_total_;
  // With no steps left, only the plugin can say whether the run still falls short.
  if (!std::exchange(shortfall_, {}).empty() && done_ == total_) take_steps(0);
}

std::shared_ptr<Steering> Solver::steer() {
  require_idle();
  if (context_->spans_ranks())
    throw Error(KEEL_ERROR_UNAVAILABLE, "a solver that spans several MPI ranks cannot be steered");
  if (steering_ && !steering_->closed())
    throw Error(KEEL_ERROR_STATE, "the solver already has a steering handle; share that one among threads");
  steering_ = std::make_shared<Steering>(*this, schema_, context_->turn());
  batch_ = 1;
  publish_steps();
  return steering_;
}

void Solver::publish_steps() {
  if (steering_) steering_->report(done_, total_, advancing_);
}

void Solver::reset() {
  require_idle();
  if (!prepared_) throw Error(KEEL_ERROR_STATE, "the solver is not prepared; call keel_solver_prepare first");
  restart();
}

void Solver::restart() {
  run_parts([](keel_part& part) { return part.type.reset(part.instance); });
  failure_ = KEEL_OK;
  shortfall_.clear();
  done_ = 0;
  total_ = planned_total_;
  restart_streams();
  publish_steps();
}

}  // namespace keel
