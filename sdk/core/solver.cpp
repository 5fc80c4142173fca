#include "core/solver.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

namespace keel {

void check_plugin(keel_status status) {
  if (status == KEEL_OK) return;
  const bool known = (status >= KEEL_ERROR_ARGUMENT && status <= KEEL_ERROR_CONVERGENCE) ||
                     status == KEEL_ERROR_SOLVER || status == KEEL_ERROR_DEVICE_LOST;
  const std::string returned = "the plugin returned status " + std::to_string(status);
  if (!known) throw Error(KEEL_ERROR_SOLVER, returned + "; expected KEEL_OK or one of KEEL_ERROR_*");
  throw Error(status, *last_error() != '\0' ? last_error() : returned + ", and gave no message");
}

Solver::Solver(std::shared_ptr<Context> context, const std::string& name)
    : context_(std::move(context)),
      entry_(context_->registry().find(name)),
      schema_(*entry_.cpu),
      held_(context_->seats().size()) {
  for (const auto& seat : context_->seats()) {
    const keel_part_info info{sizeof info,
                              context_->first_part() + static_cast<int>(parts_.size()),
                              static_cast<int>(context_->shares().size()),
                              context_->first_part(),
                              static_cast<int>(context_->seats().size()),
                              context_->shares().data(),
                              seat->device().id(),
                              seat->device().threads(),
                              {seat->stream(0).native(), seat->stream(1).native()},
                              context_->cache_dir().c_str(),
                              0,
                              0};
    parts_.push_back({*context_, *seat, schema_, settings_, entry_.for_device(info.device), info});
  }
}

Solver::~Solver() {
  if (steering_) std::exchange(steering_, nullptr)->detach();
  drop_plan();
  trim_pools();
}

void Solver::trim_pools() {
  for (keel_part& part : parts_) part.seat.trim();
}

void Solver::drop_plan() {
  for (keel_part& part : parts_) {
    if (part.instance == nullptr) continue;
    const auto warn = [&](const char* message) { context_->log(KEEL_LOG_WARNING, message); };
    status_of(warn, [&] {
      const DeviceScope scope = part.seat.device().enter();
      part.type.destroy(std::exchange(part.instance, nullptr));
    });
  }
  std::fill(held_.begin(), held_.end(), 0);
  settings_.resolved.clear();
  shortfall_.clear();
  prepared_ = false;
  failure_ = KEEL_OK;
  done_ = total_ = 0;
  publish_steps();
}

void Solver::require_idle() const {
  if (advancing_) throw Error(KEEL_ERROR_STATE, "a progress callback may only read from its solver");
}

void Solver::require_results() const {
  if (!prepared_) throw Error(KEEL_ERROR_STATE, "the solver is not prepared; call keel_solver_prepare first");
  if (failure_ == KEEL_ERROR_DEVICE_LOST) throw Error(failure_, "the device is lost; destroy the context");
  if (failure_ != KEEL_OK) throw Error(KEEL_ERROR_STATE, "the solver has failed; reset or prepare it first");
}

void Solver::set(const std::string& name, const Value& value) {
  require_idle();
  const keel_item& item = schema_.find(name, {KEEL_ROLE_OPTION, KEEL_ROLE_INPUT});
  if (item.role == KEEL_ROLE_INPUT) return replace_input(item, InputArray::uniform(item, value));
  const Value checked = checked_value(item, value);
  const auto [place, added] = settings_.options.try_emplace(name, checked);
  changed_ |= std::exchange(place->second, checked) != checked || added;
}

Value Solver::get(const std::string& name) const {
  const keel_item& item = schema_.find(name, {KEEL_ROLE_OPTION});
  if (const auto found = settings_.resolved.find(name); !changed_ && found != settings_.resolved.end()) {
    return found->second;
  }
  if (auto value = settings_.option(item)) return *value;
  throw Error(KEEL_ERROR_STATE, "option `" + name + "` has no value; set it, or prepare the solver first");
}

void Solver::set_input(const std::string& name, const std::optional<View>& view) {
  require_idle();
  const keel_item& item = schema_.find(name, {KEEL_ROLE_INPUT});
  if (!view) {
    changed_ |= settings_.inputs.erase(name) > 0;
    return;
  }
  context_->arrays().require_reachable(*view, name);
  require_element_type(item, *view);
  replace_input(item, {*view, nullptr, {}});
}

void Solver::unset(const std::string& name) {
  require_idle();
  const keel_item& item = schema_.find(name, {KEEL_ROLE_OPTION, KEEL_ROLE_INPUT, KEEL_ROLE_OUTPUT});
  if (item.role == KEEL_ROLE_OUTPUT) {
    changed_ |= settings_.requested.erase(name) > 0;
  } else {
    changed_ |= settings_.options.erase(name) + settings_.inputs.erase(name) > 0;
  }
}

bool Solver::takes_live(const keel_item& item, const View& view) const {
  if ((item.flags & KEEL_ITEM_LIVE) == 0 || needs_prepare() || entry_.cpu->update == nullptr) return false;
  const auto former = settings_.inputs.find(item.name);
  // Only steering changes a solver that is advancing.
  return (item.flags & (KEEL_ITEM_RESIZABLE | (advancing_ ? KEEL_ITEM_STEERABLE : 0))) != 0 ||
         (former != settings_.inputs.end() && former->second.view.fits(view));
}

void Solver::replace_input(const keel_item& item, InputArray array) {
  const bool live = takes_live(item, array.view);
  if (live) context_->together([&] { array.survey(item, context_->arrays()); });
  const auto [place, added] = settings_.inputs.try_emplace(item.name);
  std::swap(place->second, array);
  changed_ = !live;
  if (!live) return;
  update(item, [&, place = place, added = added] {
    std::swap(place->second, array);
    if (added) settings_.inputs.erase(place);
  });
}

void Solver::update(const keel_item& item, const std::function<void()>& undo) {
  std::atomic<bool> half_made = false;
  try {
    const std::optional<uint64_t> fingerprint = share_surveys();
    on_parts([&](keel_part& part) {
      part.info.steered = advancing_ ? 1 : 0;
      if (!entry_.refuses_cleanly && (item.flags & KEEL_ITEM_RESIZABLE) == 0) half_made = true;
      check_plugin(part.type.update(part.instance, item.name));
      half_made = true;
    });
    fingerprint_ = fingerprint;
  } catch (const Error& error) {
    undo();
    // Unless every part has refused it, the change may be half made, and only a new plan will do.
    const std::vector<int> ranks = context_->all_gather<int>({half_made ? 1 : 0});
    if (error.status() != KEEL_ERROR_ARGUMENT || std::ranges::count(ranks, 1) > 0) drop_plan();
    throw;
  }
  if ((item.flags & KEEL_ITEM_RESTARTS) != 0) restart();
}

void Solver::request_output(const std::string& name) {
  require_idle();
  const keel_item& item = schema_.find(name, {KEEL_ROLE_OUTPUT});
  changed_ |= settings_.requested.insert(name).second && (item.flags & KEEL_ITEM_ON_REQUEST) != 0;
}

void Solver::set_progress(Progress progress) {
  require_idle();
  progress_ = std::move(progress);
}

Interval Solver::local_planes() {
  keel_part& part = parts_.front();
  int64_t first = 0;
  int64_t count = 0;
  if (part.type.local_planes != nullptr)
    check_plugin(part.type.local_planes(&kHostServices, &part, &first, &count));
  return {first, first + count};
}

std::optional<uint64_t> Solver::survey_inputs(bool all) {
  // The arrays may have changed since the plan read them.
  if (!needs_prepare()) fingerprint_ = fingerprint();
  context_->together([&] {
    settings_.require_complete(schema_);
    for (auto& [name, array] : settings_.inputs) {
      const keel_item& item = schema_.find(name, {KEEL_ROLE_INPUT});
      if (all || (item.flags & KEEL_ITEM_GEOMETRY) != 0 || !array.lacks_data())
        array.survey(item, context_->arrays());
    }
  });
  return share_surveys();
}

std::optional<uint64_t> Solver::share_surveys() {
  if (!context_->spans_ranks()) return std::nullopt;
  std::vector<Extremes> mine;
  for (const keel_item* item : schema_.items()) {
    const auto given = settings_.inputs.find(item->name);
    mine.push_back(given != settings_.inputs.end() ? given->second.extremes : Extremes{});
  }
  const std::vector<Extremes> all = context_->all_gather(mine);
  for (size_t i = 0; i < all.size(); ++i) {
    const auto given = settings_.inputs.find(schema_.items()[i % mine.size()]->name);
    if (given != settings_.inputs.end())
      given->second.extremes = given->second.extremes.with({all[i].minimum, all[i].maximum, 0});
  }
  const std::vector<uint64_t> outlines = context_->all_gather<uint64_t>({settings_.outline(schema_)});
  if (std::ranges::count(outlines, outlines.front()) != std::ssize(outlines))
    refuse("the ranks were given different problems: their options, outputs, single values or lists differ");
  // Ranks that were all given whole arrays have the fingerprint of a single process.
  std::vector<uint64_t> prints = context_->all_gather<uint64_t>({settings_.fingerprint(schema_)});
  prints.erase(std::unique(prints.begin(), prints.end()), prints.end());
  return std::accumulate(prints.begin(), prints.end(), uint64_t{0},
                         [](uint64_t a, uint64_t b) { return mix(a, b); });
}

std::vector<uint64_t> Solver::estimate_parts() {
  std::vector<uint64_t> bytes(parts_.size());
  context_->on_each_seat([&](int seat) {
    keel_part& part = parts_[seat];
    part.estimating = true;
    const std::unique_ptr<bool, void (*)(bool*)> guard(&part.estimating, [](bool* flag) { *flag = false; });
    check_plugin(part.type.estimate(&kHostServices, &part, &bytes[seat]));
  });
  return bytes;
}

std::vector<uint64_t> Solver::estimate() {
  require_idle();
  survey_inputs(false);
  return estimate_parts();
}

void Solver::require_room(const std::vector<uint64_t>& needed) {
  context_->together([&] {
    for (size_t i = 0; i < parts_.size(); ++i) {
      const Seat& seat = parts_[i].seat;
      const auto require = [&](double need, double room, const char* limit) {
        if (need <= room) return;
        throw Error(KEEL_ERROR_MEMORY, "the problem needs " + byte_text(need) + " of memory on " +
                                           seat.name() + ", and " + byte_text(room) + limit);
      };
      // A device that is listed twice has one memory.
      double need = 0;
      auto room = static_cast<double>(seat.device_free());
      for (size_t j = 0; j < parts_.size(); ++j) {
        if (!same(parts_[j].info.device, parts_[i].info.device)) continue;
        need += static_cast<double>(needed[j]);
        room += static_cast<double>(held_[j]);
      }
      require(static_cast<double>(needed[i]),
              static_cast<double>(seat.budget_left()) + static_cast<double>(held_[i]),
              " is available within the budget");
      require(need, room, " is available");
    }
  });
}

void Solver::check() { require_room(estimate()); }

void Solver::prepare() {
  require_idle();
  const std::optional<uint64_t> fingerprint = survey_inputs(true);
  const std::vector<uint64_t> needed = estimate_parts();
  require_room(needed);
  drop_plan();
  streams_.clear();
  std::vector<int64_t> steps(parts_.size());
  try {
    on_parts(
        [&](keel_part& part) {
          check_plugin(part.type.prepare(&kHostServices, &part, &part.instance, &steps[part.seat_index()]));
        },
        true);
  } catch (...) {
    drop_plan();
    trim_pools();
    throw;
  }
  trim_pools();
  held_ = needed;
  fingerprint_ = fingerprint;
  total_ = planned_total_ = larger<Index>(steps.front(), 0);
  prepared_ = true;
  changed_ = false;
  batch_ = 1;
  publish_steps();
}

void Solver::prepare_if_due() {
  if (!needs_prepare()) return failure_ == KEEL_ERROR_MEMORY ? reset() : void();
  if (!streams_.empty()) {
    throw Error(KEEL_ERROR_STATE, "settings have changed, and preparing again would end the streaming of `" +
                                      streams_.begin()->first +
                                      "`; call keel_solver_prepare and keel_solver_stream_output again");
  }
  prepare();
}

void Solver::set_profiling(bool on) {
  require_idle();
  for (keel_part& part : parts_) {
    if (part.profiler) part.last_profile = part.profiler->totals();
    part.profiler = on ? std::make_unique<Profiler>(part.seat) : nullptr;
    part.info.profiling = on ? 1 : 0;
  }
}

Report Solver::profile(int seat) {
  if (seat < 0 || seat >= std::ssize(parts_))
    refuse("index is " + std::to_string(seat) + "; expected at least 0 and below " +
           std::to_string(parts_.size()));
  const keel_part& part = parts_[seat];
  if (part.profiler) return report_of(part.profiler->totals(), context_->roofline(seat));
  if (part.last_profile) return report_of(*part.last_profile, context_->roofline(seat));
  throw Error(KEEL_ERROR_STATE, "the solver has not been profiled; call keel_solver_set_profiling first");
}

}  // namespace keel
