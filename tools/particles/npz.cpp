#include "particles/npz.hpp"

#include "io/system.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <future>

namespace tools {
namespace {

constexpr uint16_t kZip64Version = 45;
/// In a field of 32 bits, it says that the value is in the ZIP64 record.
constexpr uint32_t kWide = UINT32_MAX;
constexpr uint16_t kNone = 0;

/// Whole numbers, little-endian, each as wide as its type.
template <class... Fields>
std::string packed(Fields... fields) {
  std::string bytes;
  const auto append = [&](uint64_t value, size_t width) {
    for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(value >> 8 * i);
  };
  (append(fields, sizeof fields), ...);
  return bytes;
}

/// The reverse, for the field of `width` bytes at `offset`; 0 for what is past the end.
uint64_t unpacked(std::string_view bytes, size_t offset, size_t width) {
  uint64_t value = 0;
  for (size_t i = 0; i < width && offset + i < bytes.size(); ++i)
    value |= uint64_t{static_cast<uint8_t>(bytes[offset + i])} << 8 * i;
  return value;
}

/// Whether an NPY file says that it holds text, dates, objects or records.
bool holds_no_numbers(std::string_view npy) {
  const std::string_view key = "'descr': ";
  const size_t at = npy.substr(0, 128).find(key);
  if (at == std::string_view::npos) return false;
  // Such as '<U5', or a list of fields.
  return npy.substr(at + key.size(), 3).find_first_of("[SUMmOV") != std::string_view::npos;
}

}  // namespace

std::vector<std::pair<std::string, NpyArray>> read_npz(const std::string& path) {
  constexpr size_t fixed = 30;
  constexpr uint64_t sizes_follow = 8;
  const auto fail = [&](const std::string& problem) { keel::refuse("cannot read " + path + ": " + problem); };
  const auto [bytes, size] = map_file(path);
  std::string_view rest(bytes.get(), size);
  std::vector<std::pair<std::string, NpyArray>> arrays;
  while (rest.starts_with(kZipMagic)) {
    if (unpacked(rest, 8, 2) != 0 || (unpacked(rest, 6, 2) & sizes_follow) != 0)
      fail("it is a compressed or streamed ZIP archive; expected an .npz file as numpy.savez writes");
    const size_t extra = fixed + unpacked(rest, 26, 2);
    const size_t start = extra + unpacked(rest, 28, 2);
    const uint64_t length =
        unpacked(rest, 22, 4) == kWide ? unpacked(rest, extra + 4, 8) : unpacked(rest, 22, 4);
    if (start > rest.size() || length > rest.size() - start) break;
    const std::string name(rest.substr(fixed, extra - fixed));
    if (name.ends_with(".npy") && !holds_no_numbers(rest.substr(start, length))) {
      arrays.emplace_back(
          name.substr(0, name.size() - 4),
          NpyArray(fmt::format("{} in {}", name, path), {{bytes, rest.data() + start}, length}, true));
    }
    rest.remove_prefix(start + length);
  }
  if (!rest.starts_with("PK\1\2")) fail("it is cut short or damaged");
  return arrays;
}

std::string NpzWriter::header(const Member& member, bool central) {
  constexpr uint16_t first_day = 0x21;
  const std::string sizes = packed(member.bytes, member.bytes) + (central ? packed(member.start) : "");
  const std::string extra = packed(uint16_t{1}, static_cast<uint16_t>(sizes.size())) + sizes;
  return (central ? "PK\1\2" + packed(kZip64Version) : std::string(kZipMagic)) +
         packed(kZip64Version, kNone, kNone, kNone, first_day, member.checksum, kWide, kWide,
                static_cast<uint16_t>(member.name.size()), static_cast<uint16_t>(extra.size())) +
         (central ? packed(kNone, kNone, kNone, uint32_t{0}, kWide) : "") + member.name + extra;
}

void NpzWriter::add(const std::string& name, keel_dtype dtype, const keel::api::Shape& shape) {
  members_.push_back({name + ".npy", static_cast<uint64_t>(file_.tellp())});
  file_ << header(members_.back(), false);
  const std::string start = npy_header(dtype, shape);
  write(start.data(), start.size());
}

void NpzWriter::write(const void* data, size_t bytes) {
  Member& member = members_.back();
  // The checksum takes about as long as the writing.
  auto checksum =
      std::async(std::launch::async, crc32_z, member.checksum, static_cast<const Bytef*>(data), bytes);
  member.bytes += bytes;
  file_.write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes));
  const int write_error = errno;
  member.checksum = checksum.get();
  errno = write_error;
}

std::ofstream& NpzWriter::finish() {
  const uint64_t start = file_.tellp();
  for (const Member& member : members_) file_ << header(member, true);
  const uint64_t end = file_.tellp();
  const uint64_t count = members_.size();
  file_ << "PK\6\6"
        << packed(uint64_t{44}, kZip64Version, kZip64Version, uint64_t{0}, count, count, end - start, start)
        << "PK\6\7" << packed(uint32_t{0}, end, uint32_t{1}) << "PK\5\6"
        << packed(kNone, kNone, static_cast<uint16_t>(count), static_cast<uint16_t>(count), kWide, kWide,
                  kNone);
  // Only now are the sizes and checksums known.
  for (const Member& member : members_)
    file_.seekp(static_cast<std::streamoff>(member.start)) << header(member, false);
  return file_;
}

}  // namespace tools
