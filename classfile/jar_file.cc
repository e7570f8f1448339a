#include "classfile/jar_file.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "zlib.h"

namespace tenon::classfile {
namespace {

// The records of a zip file, which are little-endian like the machine.
struct [[gnu::packed]] EndRecord {
  static constexpr uint32_t kSignature = 0x06054b50;
  uint32_t signature;
  uint16_t disk, directory_disk, entries_on_disk, entries;
  uint32_t directory_size, directory_offset;
  uint16_t comment_length;
};

struct [[gnu::packed]] DirectoryRecord {
  static constexpr uint32_t kSignature = 0x02014b50;
  uint32_t signature;
  uint16_t made_by, needs, flags, method, time, date;
  uint32_t crc, compressed_size, size;
  uint16_t name_length, extra_length, comment_length, disk, internal_attributes;
  uint32_t external_attributes, header_offset;
};

struct [[gnu::packed]] LocalHeader {
  static constexpr uint32_t kSignature = 0x04034b50;
  uint32_t signature;
  uint16_t needs, flags, method, time, date;
  uint32_t crc, compressed_size, size;
  uint16_t name_length, extra_length;
};

constexpr uint16_t kStored = 0;
constexpr uint64_t kGreatestDeflateRatio = 1032;

// Null unless there is such a record at `offset`.
template <typename Record>
const Record* RecordAt(std::span<const uint8_t> bytes, size_t offset) {
  if (offset + sizeof(Record) > bytes.size()) return nullptr;
  const auto* record = reinterpret_cast<const Record*>(&bytes[offset]);
  return record->signature == Record::kSignature ? record : nullptr;
}

bool Inflate(std::span<const uint8_t> from, std::span<uint8_t> to) {
  z_stream stream = {};
  stream.next_in = const_cast<uint8_t*>(from.data());
  stream.avail_in = static_cast<uInt>(from.size());
  stream.next_out = to.data();
  stream.avail_out = static_cast<uInt>(to.size());
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) return false;
  const int status = inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  return status == Z_STREAM_END && stream.avail_out == 0;
}

}  // namespace

bool JarFile::Open(const std::string& path) {
  mapping_ = VirtualMemory::MapFile(path.c_str());
  if (!mapping_) return false;
  const std::span file(mapping_.start().As<const uint8_t>(),
                       mapping_.size().count());
  // Only a comment follows the end record.
  const size_t farthest = std::min(file.size(), sizeof(EndRecord) + UINT16_MAX);
  for (size_t distance = sizeof(EndRecord); distance <= farthest; ++distance) {
    const size_t at = file.size() - distance;
    const auto* end = RecordAt<EndRecord>(file, at);
    if (end == nullptr) continue;
    const size_t size = size_t{end->directory_offset} + end->directory_size;
    if (size > at) continue;
    archive_ = file.subspan(at - size, size);
    if (ReadDirectory(archive_.subspan(end->directory_offset), end->entries)) {
      return true;
    }
    entries_.clear();
  }
  return false;
}

bool JarFile::ReadDirectory(std::span<const uint8_t> directory, size_t count) {
  entries_.reserve(count);
  for (size_t at = 0; at < directory.size();) {
    const auto* record = RecordAt<DirectoryRecord>(directory, at);
    if (record == nullptr) return false;
    at += sizeof *record + record->name_length + record->extra_length +
          record->comment_length;
    if (at > directory.size()) return false;
    entries_.push_back(
        {{reinterpret_cast<const char*>(record + 1), record->name_length},
         record->header_offset,
         record->compressed_size,
         record->size,
         record->method});
  }
  std::ranges::sort(entries_, {}, &Entry::name);
  return true;
}

std::optional<std::span<const uint8_t>> JarFile::Read(std::string_view name,
                                                      Arena& arena) const {
  const auto entry = std::ranges::lower_bound(entries_, name, {}, &Entry::name);
  if (entry == entries_.end() || entry->name != name) return std::nullopt;
  const auto* header = RecordAt<LocalHeader>(archive_, entry->header_offset);
  if (header == nullptr) return std::nullopt;
  const size_t start = entry->header_offset + sizeof *header +
                       header->name_length + header->extra_length;
  if (start + entry->compressed_size > archive_.size()) return std::nullopt;
  const std::span data = archive_.subspan(start, entry->compressed_size);
  if (entry->method == kStored) return arena.Copy(data);
  if (entry->method != Z_DEFLATED ||
      entry->size > data.size() * kGreatestDeflateRatio) {
    return std::nullopt;
  }
  const std::span contents = arena.NewArray<uint8_t>(entry->size);
  if (!Inflate(data, contents)) return std::nullopt;
  return contents;
}

}  // namespace tenon::classfile
