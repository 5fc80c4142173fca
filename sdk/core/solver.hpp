// The life cycle that every solver shares. See keel.h for the contract of each call.
#pragma once

#include "core/report.hpp"
#include "core/services.hpp"
#include "core/steering.hpp"

#include <deque>

namespace keel {

/// Along each axis, element i of a target is element `first + i * stride` of an output.
struct Window {
  Index first[KEEL_MAX_RANK] = {};
  Index stride[KEEL_MAX_RANK] = {1, 1, 1, 1, 1, 1};
};

class Solver {
 public:
  /// Returns whether to go on.
  using Progress = std::function<bool(Index done, Index total)>;

  Solver(std::shared_ptr<Context> context, const std::string& name);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver();

  const Schema& schema() const { return schema_; }
  const Context& context() const { return *context_; }
  void set(const std::string& name, const Value& value);
  Value get(const std::string& name) const;
  void set_input(const std::string& name, const std::optional<View>& view);
  void request_output(const std::string& name);
  void unset(const std::string& name);
  void set_progress(Progress progress);
  std::shared_ptr<Steering> steer();

  Interval local_planes();
  /// Bytes for each of this process's seats.
  std::vector<uint64_t> estimate();
  void check();
  void prepare();
  /// Refuses if that would end a stream. A run that memory ended needs only a reset.
  void prepare_if_due();
  bool needs_prepare() const { return !prepared_ || changed_; }
  /// Returns false if cancelled.
  bool advance(Index steps);
  void reset();
  Index steps_done() const { return done_; }
  Index steps_total() const { return total_; }

  /// An output's shape, with no data.
  View output_shape(const std::string& name);
  keel_dtype output_type(const std::string& name);
  void read_output(const std::string& name, const View& given, std::optional<Index> first_row);
  void read_window(const std::string& name, const View& target, const Window& window);

  /// `arrived` is told which rows have been copied.
  void stream_output(const std::string& name, const std::optional<View>& buffer,
                     std::function<void(Interval)> arrived);

  /// Writes or reads some bytes, and returns whether it could.
  using Channel = std::function<bool(void* data, size_t bytes)>;
  uint64_t fingerprint() const;
  void save(const Channel& write);
  void restore(const Channel& read);

  void set_profiling(bool on);
  Report profile(int seat);

 private:
  struct Streaming {
    View buffer;
    std::function<void(Interval)> arrived;
    Index next_row;
  };

  View shape_of(const std::string& name);
  /// `target` has the axes of the output.
  void read_rows(const std::string& name, const View& target, const Window& window);
  void require_writable(const std::string& name, const View& given) const;
  View rows_view(const std::string& name, const View& given, bool any_rows);
  void drain_streams();
  void restart_streams();
  std::vector<std::string> state_names();

  bool takes_live(const keel_item& item, const View& view) const;
  void replace_input(const keel_item& item, InputArray array);
  /// Tells the parts of a changed setting. If that fails, calls `undo`.
  void update(const keel_item& item, const std::function<void()>& undo);
  /// Obeys the steering, and returns how many of `steps` to take now; nothing to cancel.
  std::optional<Index> next_batch(Index steps);
  void apply(const Change& change);
  /// Returns the steps taken.
  Index take_steps(Index count);
  void restart();
  void publish_steps();
  /// Unless `all`, inputs may lack their data.
  std::optional<uint64_t> survey_inputs(bool all);
  /// Makes the inputs' extremes those of all ranks, and returns the fingerprint of all ranks' settings.
  /// Within one process there is nothing to share, and the fingerprint can wait until it is wanted.
  std::optional<uint64_t> share_surveys();
  std::vector<uint64_t> estimate_parts();
  void require_room(const std::vector<uint64_t>& needed);
  void require_idle() const;
  void require_results() const;
  /// `Context::on_each_seat`, timed for the efficiency report.
  void on_parts(const std::function<void(keel_part&)>& body, bool set_up = false);
  /// Calls the plugin on every part. A failure leaves the solver failed.
  void run_parts(const std::function<keel_status(keel_part&)>& call);
  void drop_plan();
  void trim_pools();

  std::shared_ptr<Context> context_;
  SolverEntry entry_;
  Schema schema_;
  Settings settings_;
  std::deque<keel_part> parts_;
  /// The pool bytes that the present plan holds on each seat.
  std::vector<uint64_t> held_;
  Progress progress_;
  std::map<std::string, Streaming> streams_;
  /// Why the run ended short of its goal, if it did.
  std::string shortfall_;
  std::optional<uint64_t> fingerprint_;
  std::shared_ptr<Steering> steering_;
  bool prepared_ = false;
  bool changed_ = false;
  /// What ended the run, until a reset.
  keel_status failure_ = KEEL_OK;
  bool advancing_ = false;
  Index done_ = 0;
  Index total_ = 0;
  Index planned_total_ = 0;
  Index batch_ = 1;
};

/// Throws the failure that a plugin reported.
void check_plugin(keel_status status);

}  // namespace keel
