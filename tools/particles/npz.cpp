#include "particles/npz.hpp"

#include "io/npy.hpp"

#include <zlib.h>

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

}  // namespace

std::string NpzWriter::header(const Member& member, bool central) {
  constexpr uint16_t first_day = 0x21;
  const std::string sizes = packed(member.bytes, member.bytes) + (central ? packed(member.start) : "");
  const std::string extra = packed(uint16_t{1}, static_cast<uint16_t>(sizes.size())) + sizes;
  return (central ? "PK\1\2" + packed(kZip64Version) : "PK\3\4") +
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
  member.checksum = crc32_z(member.checksum, static_cast<const Bytef*>(data), bytes);
  member.bytes += bytes;
  file_.write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes));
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
