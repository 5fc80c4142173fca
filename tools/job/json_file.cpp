#include "job/json_file.hpp"

#include "io/system.hpp"

#include <keel/error.hpp>

#include <fmt/format.h>

#include <set>

namespace tools::job {
namespace {

constexpr int kDeepest = 16;
constexpr size_t kLargest = size_t{256} << 20;

/// A first reading, which builds nothing, for what the parser itself lets through.
class Inspector final : public nlohmann::json_sax<Json> {
 public:
  bool start_object(size_t /*count*/) override { return enter(); }
  bool start_array(size_t /*count*/) override { return enter(); }
  bool end_object() override { return keys_.pop_back(), true; }
  bool end_array() override { return keys_.pop_back(), true; }

  bool key(std::string& name) override {
    if (!keys_.back().insert(name).second) throw std::runtime_error("key `" + name + "` is given twice");
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view text = error.what();
    throw std::runtime_error(std::string(text.substr(text.find(' ') + 1, 300)));
  }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }

 private:
  bool enter() {
    if (keys_.size() == kDeepest) throw std::runtime_error("it is nested more than 16 deep");
    keys_.emplace_back();
    return true;
  }

  std::vector<std::set<std::string>> keys_;
};

void collect(const Json& value, size_t depth, Numbers& numbers, const std::string& where) {
  const bool leaf = depth == numbers.shape.size();
  if (leaf ? !value.is_number() : !value.is_array() || std::ssize(value) != numbers.shape[depth]) {
    keel::refuse(fmt::format("{} holds {:.60}; expected {}", where, value.dump(),
                             leaf ? "a number" : fmt::format("a list of {}", numbers.shape[depth])));
  }
  if (leaf) return numbers.values.push_back(value.get<double>());
  for (const Json& entry : value) collect(entry, depth + 1, numbers, where);
}

}  // namespace

Json read_json(const std::string& path) {
  const auto [bytes, size] = map_file(path);
  try {
    if (size > kLargest)
      throw std::runtime_error("it is larger than 256 MiB; keep large arrays in NPY or HDF5 files");
    const std::string_view text(bytes.get(), size);
    Inspector inspector;
    Json::sax_parse(text, &inspector, Json::input_format_t::json, true, true);
    return Json::parse(text, nullptr, true, true);
  } catch (const std::runtime_error& error) {
    keel::refuse("cannot read " + path + " as UTF-8 JSON: " + error.what());
  }
}

void require_keys(const Json& object, const std::vector<std::string>& known, const std::string& where) {
  if (!object.is_object())
    keel::refuse(fmt::format("{} is {:.60}; expected an object", where, object.dump()));
  for (const auto& entry : object.items()) {
    if (std::find(known.begin(), known.end(), entry.key()) != known.end()) continue;
    keel::refuse(fmt::format("{} has the unknown key `{}`; expected one of: {}", where, entry.key(),
                             fmt::join(known, ", ")));
  }
}

Numbers read_numbers(const Json& value, const std::string& where) {
  Numbers numbers;
  for (const Json* first = &value; first->is_array(); first = &first->front()) {
    if (first->empty()) keel::refuse(where + " holds an empty list");
    numbers.shape.push_back(std::ssize(*first));
  }
  collect(value, 0, numbers, where);
  return numbers;
}

}  // namespace tools::job
