#include "job/job.hpp"

#include "job/lists.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

namespace tools::job {
namespace {

class Job final : public Task {
 public:
  Job(const Flags& flags, keel::api::Solver& solver)
      : flags_(flags), solver_(solver), job_(read_json(flags.job)), arrays_(solver), inputs_{flags.job} {
    if (!job_.is_object()) keel::refuse(flags.job + " must hold one JSON object");
    // The grid's options come first: they say which planes of a field to read.
    for (const bool options : {true, false}) {
      for (const auto& entry : job_.items()) {
        const keel_item* item = find(entry.key());
        const bool is_input = item != nullptr && item->role == KEEL_ROLE_INPUT;
        if (kLists.contains(entry.key()) || is_input == options) continue;
        is_input ? set_input(*item, entry.value()) : set_option(entry.key(), entry.value());
      }
      for (const char* name : {"Nx", "Ny", "dx"}) {
        if (!job_.contains(name)) keel::refuse(fmt::format("{} needs `{}`", flags.job, name));
      }
    }
    if (flags.executor != "auto") solver.set("executor", flags.executor);
    read_lists();
    read_outputs();
  }

  LentArrays& arrays() override { return arrays_; }
  std::vector<std::string> outputs() const override { return outputs_; }
  std::vector<std::string> inputs() const override { return inputs_; }

  void read_arrays() override {
    arrays_.read();
    if (regions_) arrays_.lend("labels", regions_->paint(), regions_->shape());
  }

  void describe(const hdf5::File& file) const override {
    file.set_attribute("file_type", "keel_result");
    file.set_attribute("format_version", "1");
    file.set_attribute("created_by", fmt::format("Keel {}", keel_version()));
    file.set_attribute("geometry", solver_.text("geometry"));
    const int dimensions = solver_.integer("Nz") > 1 ? 3 : 2;
    for (const char* name : {"Nt", "dt", "record_start", "dx", "dy", "dz"}) {
      if (dimensions == 3 || std::string_view(name) != "dz") write_number(file, name, solver_.real(name));
    }
    const std::vector<double> origin = job_.contains("origin") && job_["origin"].is_array()
                                           ? read_numbers(job_["origin"], "`origin`").values
                                           : std::vector<double>(dimensions);
    file.add("origin", H5T_IEEE_F64LE, {std::ssize(origin)}).write(origin.data());
  }

  Destination add(const hdf5::File& file, const std::string& output,
                  const hdf5::Shape& shape) const override {
    const hdf5::Dataset dataset = file.add(output, H5T_IEEE_F32LE, shape, flags_.deflate);
    dataset.set_attribute("unit", find(output)->unit);
    return {{output, dataset, 0}};
  }

  std::function<float(float, int64_t)> unfinished(const std::string& /*output*/) const override {
    return nullptr;
  }
  void conclude(const hdf5::File& file, int64_t steps_done) const override {
    write_number(file, "t_index", static_cast<double>(steps_done));
  }

 private:
  inline static const std::set<std::string> kLists{"elements", "tissues", "regions", "outputs"};

  static void write_number(const hdf5::File& file, const std::string& name, double value) {
    file.add(name, name.starts_with('d') ? H5T_IEEE_F64LE : H5T_STD_I64LE, {}).write(&value);
  }

  const keel_item* find(const std::string& name) const {
    for (const keel_item* item : solver_.items()) {
      if (name == item->name) return item;
    }
    return nullptr;
  }

  void set_option(const std::string& name, const Json& value) {
    for (const std::string& list : kLists) {
      if (list == name + "s")
        keel::refuse(fmt::format("the job has the unknown key `{}`; did you mean `{}`?", name, list));
    }
    if (name.find('\0') != std::string::npos) keel::refuse("the job has a key with a NUL in it");
    if (value.is_number()) {
      solver_.set(name, value.get<double>());
    } else {
      solver_.set(name, value.is_string() ? value.get<std::string>() : value.dump().substr(0, 60));
    }
  }

  void set_input(const keel_item& item, const Json& value) {
    const std::string name = item.name;
    if (value.is_string()) return lend_file(item, value);
    Numbers numbers = read_numbers(value, "`" + name + "`");
    if (item.type == KEEL_TYPE_REAL)
      return void(arrays_.lend(name, std::move(numbers.values), numbers.shape));
    std::vector<int64_t> whole;
    for (const double number : numbers.values) {
      if (number != std::trunc(number) || std::abs(number) > 0x1p53)
        keel::refuse(fmt::format("`{}` holds {}; expected whole numbers", name, number));
      whole.push_back(static_cast<int64_t>(number));
    }
    arrays_.lend(name, std::move(whole), numbers.shape);
  }

  /// "FILE.npy" or "FILE.h5:DATASET", relative to the job.
  void lend_file(const keel_item& item, const std::string& reference) {
    const bool npy = reference.ends_with(".npy") || reference.ends_with(".NPY");
    const size_t colon = npy ? reference.size() : reference.rfind(':');
    if (colon == std::string::npos)
      keel::refuse(
          fmt::format("`{}` is \"{:.100}\"; expected a number, a list, \"FILE.npy\" or \"FILE.h5:DATASET\"",
                      item.name, reference));
    const std::string path =
        inputs_.emplace_back(std::filesystem::path(flags_.job).parent_path() / reference.substr(0, colon));
    if (npy) return arrays_.lend_npy(item.name, path);
    const hdf5::Dataset dataset = hdf5::File::open(path).dataset(reference.substr(colon + 1));
    const bool whole = item.type == KEEL_TYPE_INT;
    if (whole && !dataset.holds_integers())
      keel::refuse(fmt::format("`{}` needs integers, and {} does not hold them", item.name, reference));
    if ((item.flags & KEEL_ITEM_GEOMETRY) == 0)
      return arrays_.declare(item.name, dataset, dataset.shape(), whole);
    if (dataset.size() > INT32_MAX)
      keel::refuse(fmt::format("{} is too large for `{}`", reference, item.name));
    whole ? void(arrays_.lend(item.name, dataset.read_all<int64_t>(), dataset.shape()))
          : void(arrays_.lend(item.name, dataset.read_all<double>(), dataset.shape()));
  }

  void forbid_both(const std::string& list, const std::string& key) const {
    if (job_.contains(list) && job_.contains(key))
      keel::refuse("the job gives `" + key + "` twice: by itself, and through `" + list + "`");
  }

  void read_lists() {
    for (const auto& [list, prefix] :
         {std::pair<std::string, std::string>{"elements", "element_"}, {"tissues", ""}}) {
      for (const Json& entry : job_.value(list, Json::array())) {
        for (const auto& column : entry.items()) forbid_both(list, prefix + column.key());
      }
    }
    forbid_both("regions", "labels");
    forbid_both("tissues", "tissue_label");
    if (job_.contains("elements"))
      lend_elements(job_["elements"], solver_.integer("Nz") > 1 ? 3 : 2, arrays_);
    if (job_.contains("regions") && !job_.contains("tissues")) keel::refuse("`regions` need `tissues`");
    if (!job_.contains("tissues")) return;
    const std::map<std::string, int64_t> labels = lend_tissues(job_["tissues"], arrays_);
    if (job_.contains("labels")) return;
    if (job_["tissues"].size() > 1 && !job_.contains("regions"))
      keel::refuse("several `tissues` need `labels` or `regions` to say where each is");
    regions_.emplace(job_, labels, solver_);
    solver_.lend("labels", keel::api::tensor_of<uint16_t>(nullptr, regions_->shape()));
  }

  void read_outputs() {
    const Json names = job_.value("outputs", Json());
    if (!names.is_array() || names.empty() ||
        !std::all_of(names.begin(), names.end(), [](const Json& name) { return name.is_string(); })) {
      keel::refuse("the job needs `outputs`, a list of names; see keel describe ultrasound");
    }
    std::set<std::string> wanted(names.begin(), names.end());
    if (job_.contains("frequency")) wanted.insert("points_per_wavelength");
    for (const std::string& name : wanted) solver_.request(outputs_.emplace_back(name));
  }

  const Flags& flags_;
  keel::api::Solver& solver_;
  const Json job_;
  LentArrays arrays_;
  std::optional<Regions> regions_;
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
};

}  // namespace

std::unique_ptr<Task> open_job(const Flags& flags, keel::api::Solver& solver) {
  return std::make_unique<Job>(flags, solver);
}

}  // namespace tools::job
