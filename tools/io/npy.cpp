#include "io/npy.hpp"

#include "io/system.hpp"

#include <keel/error.hpp>

#include <charconv>
#include <cstring>
#include <regex>

namespace tools {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLongestHeader = 4096;

}  // namespace

NpyArray::NpyArray(const std::string& path) {
  size_t size = 0;
  std::tie(bytes_, size) = map_file(path);
  const auto fail = [&](const std::string& problem) { keel::refuse("cannot read " + path + ": " + problem); };
  const std::string_view file(bytes_.get(), size);
  if (size < 12 || !file.starts_with(kMagic) || file[6] < 1 || file[6] > 3) fail("it is not an NPY file");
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
    if (axis == 0) fail("it is empty, or its shape is absurd");
    room /= axis;
  }
  if (room == 0) fail("it is shorter than its shape (" + lengths + ") needs");
  view_.data = const_cast<char*>(file.data() + start + length);
  view_ = view_.packed();
  for (int axis = 0; axis < view_.rank && order[1] == "True"; ++axis)
    view_.strides[axis] = axis == 0 ? 1 : view_.strides[axis - 1] * view_.shape[axis - 1];
}

}  // namespace tools
