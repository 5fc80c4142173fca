#include "io/hdf5.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace tools::hdf5 {
namespace {

constexpr int64_t kMostElements = int64_t{1} << 48;
constexpr hsize_t kChunkElements = 1 << 17;

void start_library() {
  // After a failed write, the library's own clean-up at exit can crash.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

/// The innermost complaint, cut down to the system's own words if it quotes them.
std::string reason() {
  std::string text;
  const auto first = [](unsigned depth, const H5E_error2_t* error, void* result) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(result) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, first, &text);
  const std::string mark = "error message = '";
  const size_t quoted = text.find(mark);
  if (quoted == std::string::npos) return text;
  text.erase(0, quoted + mark.size());
  return text.substr(0, text.find('\''));
}

template <class T>
T check(T result, const std::string& action) {
  if (result < 0) throw std::runtime_error("cannot " + action + ": " + reason());
  return result;
}

Handle own(hid_t id, const std::string& action) {
  return {new hid_t(check(id, action)), [](const hid_t* held) {
            H5Idec_ref(*held);
            delete held;
          }};
}

Handle space_of(const Shape& shape) {
  const std::vector<hsize_t> lengths(shape.begin(), shape.end());
  return own(H5Screate_simple(static_cast<int>(lengths.size()), lengths.data(), nullptr),
             "describe an array");
}

void select_box(const Handle& space, const std::vector<Interval>& box) {
  std::vector<hsize_t> start;
  std::vector<hsize_t> count;
  for (const Interval range : box) start.push_back(range.begin), count.push_back(range.size());
  check(H5Sselect_hyperslab(*space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr),
        "select part of an array");
}

void select_range(const Handle& space, const Shape& shape, Slice slice) {
  std::vector<Interval> box;
  for (const int64_t length : shape) box.push_back({0, length});
  box.at(slice.axis) = slice.range;
  select_box(space, box);
}

}  // namespace

std::optional<std::string> Object::attribute(const std::string& name) const {
  const std::string action = "read attribute `" + name + "` of " + title_;
  if (check(H5Aexists(*handle_, name.c_str()), action) == 0) return std::nullopt;
  const Handle attribute = own(H5Aopen(*handle_, name.c_str(), H5P_DEFAULT), action);
  const Handle type = own(H5Aget_type(*attribute), action);
  const hssize_t count = H5Sget_simple_extent_npoints(*own(H5Aget_space(*attribute), action));
  if (count == 0) return "";
  if (count != 1) throw std::runtime_error("cannot " + action + ": it is an array; expected one string");
  if (H5Tget_class(*type) != H5T_STRING) {
    int64_t number = 0;
    check(H5Aread(*attribute, H5T_NATIVE_INT64, &number), action);
    return std::to_string(number);
  }
  if (H5Tis_variable_str(*type) > 0) {
    char* text = nullptr;
    check(H5Aread(*attribute, *type, &text), action);
    const std::unique_ptr<char, decltype(&H5free_memory)> owner(text, H5free_memory);
    return text != nullptr ? text : "";
  }
  std::string text(H5Tget_size(*type), '\0');
  check(H5Aread(*attribute, *type, text.data()), action);
  text.resize(std::strlen(text.c_str()));
  if (H5Tget_strpad(*type) == H5T_STR_SPACEPAD) text.erase(text.find_last_not_of(' ') + 1);
  return text;
}

void Object::set_attribute(const std::string& name, const std::string& text) const {
  const std::string action = "write attribute `" + name + "` of " + title_;
  // An attribute must fit an object's header, so a very long text goes as a string of variable length.
  const bool fixed = text.size() < 60000;
  const char* const letters = text.c_str();
  const Handle type = own(H5Tcopy(H5T_C_S1), action);
  check(H5Tset_size(*type, fixed ? text.size() + 1 : H5T_VARIABLE), action);
  const Handle space = own(H5Screate(H5S_SCALAR), action);
  const Handle attribute =
      own(H5Acreate2(*handle_, name.c_str(), *type, *space, H5P_DEFAULT, H5P_DEFAULT), action);
  check(H5Awrite(*attribute, *type, fixed ? static_cast<const void*>(letters) : &letters), action);
}

Dataset::Dataset(Handle handle, std::string title) : Object(std::move(handle), std::move(title)) {
  const Handle space = own(H5Dget_space(*handle_), "read " + title_);
  std::vector<hsize_t> lengths(check(H5Sget_simple_extent_ndims(*space), "read " + title_));
  H5Sget_simple_extent_dims(*space, lengths.data(), nullptr);
  if (H5Sget_simple_extent_type(*space) == H5S_NULL) lengths = {0};
  for (const hsize_t length : lengths) {
    if (length > static_cast<hsize_t>(kMostElements / std::max<int64_t>(size_, 1))) {
      throw std::runtime_error(title_ + " is too large; expected at most 2^48 elements");
    }
    shape_.push_back(static_cast<int64_t>(length));
    size_ *= shape_.back();
  }
}

bool Dataset::holds_integers() const {
  const std::optional<keel_dtype> type = dtype();
  return type && type->code != KEEL_DTYPE_FLOAT;
}

std::optional<keel_dtype> Dataset::dtype() const {
  const Handle type = own(H5Dget_type(*handle_), "read " + title_);
  const auto bits = static_cast<uint8_t>(8 * H5Tget_size(*type));
  if (H5Tget_class(*type) == H5T_FLOAT) return {{KEEL_DTYPE_FLOAT, bits, 1}};
  if (H5Tget_class(*type) != H5T_INTEGER) return std::nullopt;
  return {
      {static_cast<uint8_t>(H5Tget_sign(*type) == H5T_SGN_NONE ? KEEL_DTYPE_UINT : KEEL_DTYPE_INT), bits, 1}};
}

std::pair<Handle, Handle> Dataset::select(std::optional<Slice> slice, int64_t pitch) const {
  const Handle file = own(H5Dget_space(*handle_), "select part of " + title_);
  if (!slice) return {file, file};
  select_range(file, shape_, *slice);
  Shape packed = shape_;
  packed[slice->axis] = slice->range.size();
  const int64_t row = size_ / shape_[slice->axis];
  if (pitch == 0 || pitch == row) return {file, space_of(packed)};
  const Shape rows{slice->range.size(), pitch};
  const Handle memory = space_of(rows);
  select_range(memory, rows, {1, {0, row}});
  return {file, memory};
}

void Dataset::read(hid_t type, void* values, std::optional<Slice> slice) const {
  if (size_ == 0) return;
  const auto [file, memory] = select(slice, 0);
  check(H5Dread(*handle_, type, *memory, *file, H5P_DEFAULT, values), "read numbers from " + title_);
}

void Dataset::read_box(const std::vector<Interval>& box, double* values) const {
  if (size_ <= 1) return read(values);
  const Handle file = own(H5Dget_space(*handle_), "select part of " + title_);
  select_box(file, box);
  Shape lengths;
  for (const Interval range : box) lengths.push_back(range.size());
  check(H5Dread(*handle_, H5T_NATIVE_DOUBLE, *space_of(lengths), *file, H5P_DEFAULT, values),
        "read numbers from " + title_);
}

void Dataset::write(hid_t type, const void* values, std::optional<Slice> slice, int64_t pitch) const {
  if (size_ == 0) return;
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // The setting is per thread.
  const auto [file, memory] = select(slice, pitch);
  check(H5Dwrite(*handle_, type, *memory, *file, H5P_DEFAULT, values), "write " + title_);
}

bool File::is_hdf5(const std::string& path) {
  start_library();
  return H5Fis_hdf5(path.c_str()) > 0;
}

File File::open(const std::string& path) {
  start_library();
  if (!std::ifstream(path)) throw std::runtime_error("cannot open " + path + ": " + std::strerror(errno));
  return {own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), "open " + path + " as an HDF5 file"), path};
}

File File::create(const std::string& path, const std::string& title) {
  start_library();
  return {own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), "create " + title), title};
}

bool File::has(const std::string& name) const { return H5Lexists(*handle_, name.c_str(), H5P_DEFAULT) > 0; }

Dataset File::dataset(const std::string& name) const {
  const std::string title = "dataset `" + name + "` of " + title_;
  if (!has(name)) throw std::runtime_error("dataset `" + name + "` is missing from " + title_);
  return {own(H5Dopen2(*handle_, name.c_str(), H5P_DEFAULT), "open " + title), title};
}

std::vector<std::string> File::dataset_names() const {
  const std::string action = "list the contents of " + title_;
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* list) -> herr_t {
    if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Lvisit(*handle_, H5_INDEX_NAME, H5_ITER_INC, add, &names), action);
  std::erase_if(names, [&](const std::string& name) {
    return H5Iget_type(*own(H5Oopen(*handle_, name.c_str(), H5P_DEFAULT), action)) != H5I_DATASET;
  });
  return names;
}

Dataset File::add(const std::string& name, hid_t type, const Shape& shape, int deflate) const {
  const std::string title = "dataset `" + name + "` of " + title_;
  const std::string action = "create " + title;
  const Handle links = own(H5Pcreate(H5P_LINK_CREATE), action);
  check(H5Pset_create_intermediate_group(*links, 1), action);
  const Handle layout = own(H5Pcreate(H5P_DATASET_CREATE), action);
  if (deflate > 0 && keel::api::element_count(shape) > 0) {
    std::vector<hsize_t> chunk(shape.begin(), shape.end());
    hsize_t room = kChunkElements;
    for (size_t axis = chunk.size(); axis-- > 0;) room /= chunk[axis] = std::min(chunk[axis], room);
    check(H5Pset_chunk(*layout, static_cast<int>(chunk.size()), chunk.data()), action);
    check(H5Pset_deflate(*layout, deflate), action);
  }
  return {
      own(H5Dcreate2(*handle_, name.c_str(), type, *space_of(shape), *links, *layout, H5P_DEFAULT), action),
      title};
}

void File::flush() const { check(H5Fflush(*handle_, H5F_SCOPE_GLOBAL), "write " + title_); }

}  // namespace tools::hdf5
