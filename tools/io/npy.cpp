#include "io/npy.hpp"

#include "io/system.hpp"

#include <keel/error.hpp>

#include <charconv>
#include <cstring>
#include <regex>

namespace tools {
namespace {

constexpr size_t kLongestHeader = 4096;

}  // namespace

NpyArray::NpyArray(const std::string& path) {
  size_t size = 0;
  std::tie(bytes_, size) = map_file(path);
  const auto fail = [&](const std::string& problem) { keel::refuse("cannot read " + path + ": " + problem); };
  const std::string_view file(bytes_.get(), size);
  if (size < 12 || !file.starts_with(kNpyMagic) || file[6] < 1 || file[6] > 3) fail("it is not an NPY file");
  const size_t start = file[6] == 1 ? 10 : 12;
  uint32_t length = 0;
  std::memcpy(&length, file.data() + 8, start - 8);
  if (length > kLongestHeader || start + length > size)
    fail("its header is cut short, or longer than 4096 bytes");
  const std::string header(file.substr(start, length));

  std::smatch type;
  std::smatch order;
  std::smatch shape;
  if (!std::regex_search(header, order, std::regex(R"('fortran_order' *: *(True|False))")) ||
      !std::regex_search(header, shape, std::regex(R"('shape' *: *\(([0-9, L]{0,200})\))"))) {
    fail("its header has no order or no shape");
  }
  if (!std::regex_search(header, type, std::regex(R"('descr' *: *'[<|=](b1|[iu][1248]|f[48])')"))) {
    fail("its elements are not little-endian integers, float32 or float64; convert them with astype");
  }
  const std::string code = type[1];
  view_.dtype = {static_cast<uint8_t>(code[0] == 'f'   ? KEEL_DTYPE_FLOAT
                                      : code[0] == 'i' ? KEEL_DTYPE_INT
                                                       : KEEL_DTYPE_UINT),
                 static_cast<uint8_t>(8 * (code[1] - '0')), 1};

  const std::string lengths = shape[1];
  keel::Index room = static_cast<keel::Index>(size - start - length) / view_.element_bytes();
  for (size_t at = 0; (at = lengths.find_first_of("0123456789", at)) != std::string::npos;) {
    if (view_.rank == KEEL_MAX_RANK) fail("it has more than 6 axes");
    keel::Index& axis = view_.shape[view_.rank++];
    at = std::from_chars(lengths.data() + at, lengths.data() + lengths.size(), axis).ptr - lengths.data();
    if (axis == 0) fail("its shape (" + lengths + ") has no elements, or far too many");
    room /= axis;
  }
  if (room == 0) fail("it is shorter than its shape (" + lengths + ") needs");
  view_.data = const_cast<char*>(file.data() + start + length);
  view_ = view_.packed();
  for (int axis = 0; axis < view_.rank && order[1] == "True"; ++axis)
    view_.strides[axis] = axis == 0 ? 1 : view_.strides[axis - 1] * view_.shape[axis - 1];
}

template <class T>
std::vector<T> NpyArray::values() const {
  std::vector<T> result(view_.size());
  const auto convert = [&]<class... Stored>(Stored... kinds) {
    const auto from = [&](auto element) {
      if (!keel::same(view_.dtype, keel::dtype_of<decltype(element)>())) return;
      for (keel::Index i = 0; i < std::ssize(result); ++i) {
        std::memcpy(&element, view_.at(i), sizeof element);
        result[i] = static_cast<T>(element);
      }
    };
    (from(kinds), ...);
  };
  convert(float{}, double{}, int8_t{}, int16_t{}, int32_t{}, int64_t{}, uint8_t{}, uint16_t{}, uint32_t{},
          uint64_t{});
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
