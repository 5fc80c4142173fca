#include "io/npy.hpp"

#include "io/elements.hpp"
#include "io/system.hpp"

#include <keel/error.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <regex>

namespace tools {
namespace {

constexpr size_t kLongestHeader = 4096;

float from_half(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  const float size = exponent == 0   ? std::ldexp(fraction, -24)
                     : exponent < 31 ? std::ldexp(fraction + 1024, exponent - 25)
                     : fraction == 0 ? INFINITY
                                     : NAN;
  return bits >> 15 != 0 ? -size : size;
}

/// Points a dense view at a copy of its elements that is aligned, little-endian, and not of half precision.
std::shared_ptr<const char> make_native(keel::View& view, bool big_endian) {
  const keel::Index width = view.element_bytes();
  const bool half = view.dtype.code == KEEL_DTYPE_FLOAT && width == 2;
  if (half) view.dtype = keel::dtype_of<float>();
  const std::shared_ptr<char[]> copy(new char[view.size() * view.element_bytes()]);
  for (keel::Index i = 0, count = view.size(); i < count; ++i) {
    char* const element = copy.get() + i * view.element_bytes();
    std::memcpy(element, view.data + i * width, width);
    if (big_endian) std::reverse(element, element + width);
    if (!half) continue;
    uint16_t bits = 0;
    std::memcpy(&bits, element, sizeof bits);
    const float value = from_half(bits);
    std::memcpy(element, &value, sizeof value);
  }
  view.data = copy.get();
  return {copy, copy.get()};
}

}  // namespace

NpyArray::NpyArray(const std::string& path, bool may_be_empty)
    : NpyArray(path, map_file(path), may_be_empty) {}

NpyArray::NpyArray(const std::string& name, std::pair<std::shared_ptr<const char>, size_t> bytes,
                   bool may_be_empty)
    : bytes_(std::move(bytes.first)) {
  const size_t size = bytes.second;
  const auto fail = [&](const std::string& problem) { keel::refuse("cannot read " + name + ": " + problem); };
  const std::string_view file(bytes_.get(), size);
  if (file.starts_with("PK")) fail("it is a ZIP archive, such as .npz; save the one array with numpy.save");
  if (size < 12 || !file.starts_with(kNpyMagic) || file[6] < 1 || file[6] > 3) fail("it is not an NPY file");
  const size_t start = file[6] == 1 ? 10 : 12;
  uint32_t length = 0;
  std::memcpy(&length, file.data() + 8, start - 8);
  if (length > kLongestHeader || start + length > size)
    fail("its header is cut short, or longer than 4096 bytes");
  std::string header(file.substr(start, length));
  std::replace(header.begin(), header.end(), '"', '\'');

  std::smatch type;
  std::smatch order;
  std::smatch shape;
  if (!std::regex_search(header, order, std::regex(R"('fortran_order' *: *(True|False))")) ||
      !std::regex_search(header, shape, std::regex(R"('shape' *: *\(([0-9, L]{0,200})\))"))) {
    fail("its header has no order or no shape");
  }
  if (!std::regex_search(header, type, std::regex(R"('descr' *: *'([<>|=]?)(b1|[iu][1248]|f[248]|c8|c16)')")))
    fail("its elements are not booleans, integers or floats of up to 64 bits; convert them with astype");
  const std::string code = type[2];
  complex_ = code[0] == 'c';
  const int parts = complex_ ? 2 : 1;
  view_.dtype = {static_cast<uint8_t>(code[0] == 'f' || complex_ ? KEEL_DTYPE_FLOAT
                                      : code[0] == 'i'           ? KEEL_DTYPE_INT
                                                                 : KEEL_DTYPE_UINT),
                 static_cast<uint8_t>(8 * std::stoi(code.substr(1)) / parts), 1};

  const std::string lengths = shape[1];
  double elements = parts;
  for (size_t at = 0; (at = lengths.find_first_of("0123456789", at)) != std::string::npos;) {
    if (view_.rank + parts > KEEL_MAX_RANK) fail("it has more than 6 axes");
    keel::Index& axis = view_.shape[view_.rank++];
    axis = INT64_MAX;
    at = std::from_chars(lengths.data() + at, lengths.data() + lengths.size(), axis).ptr - lengths.data();
    if (axis == 0 && !may_be_empty) fail("its shape (" + lengths + ") has no elements");
    elements *= static_cast<double>(std::max<keel::Index>(axis, 1));
  }
  if (elements > 0x1p48 ||
      view_.size() * parts * view_.element_bytes() > std::ssize(file.substr(start + length)))
    fail("it is shorter than its shape (" + lengths + ") needs");
  const int axes = view_.rank;
  if (complex_) view_.shape[view_.rank++] = 2;
  view_.data = const_cast<char*>(file.data() + start + length);
  view_ = view_.packed();
  for (int axis = 0; axis < axes && order[1] == "True"; ++axis)
    view_.strides[axis] = axis == 0 ? parts : view_.strides[axis - 1] * view_.shape[axis - 1];
  if (type[1] == ">" || code == "f2" || (start + length) % view_.element_bytes() != 0)
    bytes_ = make_native(view_, type[1] == ">");
}

template <class T>
std::vector<T> NpyArray::values() const {
  std::vector<T> result(view_.size());
  copy_elements(view_, result.data());
  return result;
}

template std::vector<float> NpyArray::values() const;
template std::vector<double> NpyArray::values() const;

std::string npy_header(keel_dtype dtype, const std::vector<int64_t>& shape) {
  std::string text = std::string("{'descr': '<") + "iuf"[dtype.code] + std::to_string(dtype.bits / 8) +
                     "', 'fortran_order': False, 'shape': (";
  for (const int64_t length : shape) text += std::to_string(length) + ",";
  text += ")}";
  constexpr size_t prefix = 10;
  text.resize(keel::round_up<size_t>(prefix + text.size() + 1, 64) - prefix, ' ');
  text.back() = '\n';
  return std::string(kNpyMagic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

}  // namespace tools
