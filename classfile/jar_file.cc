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

// If there is such a record, it and then its locator precede the end record.
struct [[gnu::packed]] Zip64EndRecord {
  static constexpr uint32_t kSignature = 0x06064b50;
  uint32_t signature;
  uint64_t remaining_size;
  uint16_t made_by, needs;
  uint32_t disk, directory_disk;
  uint64_t entries_on_disk, entries, directory_size, directory_offset;
};

struct [[gnu::packed]] Zip64Locator {
  static constexpr uint32_t kSignature = 0x07064b50;
  uint32_t signature;
  uint32_t disk;
  uint64_t record_offset;
  uint32_t disks;
};

struct [[gnu::packed]] ExtraField {
  static constexpr uint16_t kZip64 = 1;
  uint16_t kind, size;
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

// Null unless there is such a record at `offset`, which may be any number.
template <typename Record>
const Record* RecordAt(std::span<const uint8_t> bytes, size_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(Record)) {
    return nullptr;
  }
  const auto* record = reinterpret_cast<const Record*>(&bytes[offset]);
  return record->signature == Record::kSignature ? record : nullptr;
}

struct Directory {
  size_t end;       // In the file.
  uint64_t offset;  // From the archive's start, which is found from this.
  uint64_t size;
  uint64_t entries;
};

Directory DirectoryBefore(std::span<const uint8_t> file, size_t end_at) {
  const size_t locator_at = end_at - sizeof(Zip64Locator);
  if (const auto* locator = RecordAt<Zip64Locator>(file, locator_at)) {
    // The locator is wrong if a script has been put in front, and is needed if
    // the record has extensions.
    for (const size_t at :
         {locator_at - sizeof(Zip64EndRecord), locator->record_offset}) {
      if (const auto* end = RecordAt<Zip64EndRecord>(file, at)) {
        return {at, end->directory_offset, end->directory_size, end->entries};
      }
    }
  }
  const EndRecord& end = *RecordAt<EndRecord>(file, end_at);
  return {end_at, end.directory_offset, end.directory_size, end.entries};
}

// A number that is all ones has its real value in an extra field.
void Widen(JarFile::Entry& entry, std::span<const uint8_t> extras) {
  while (extras.size() >= sizeof(ExtraField)) {
    const auto* field = reinterpret_cast<const ExtraField*>(extras.data());
    extras = extras.subspan(sizeof *field);
    if (field->size > extras.size()) return;
    std::span values = extras.first(field->size);
    extras = extras.subspan(field->size);
    if (field->kind != ExtraField::kZip64) continue;
    for (uint64_t* number :
         {&entry.size, &entry.compressed_size, &entry.header_offset}) {
      if (*number != UINT32_MAX || values.size() < sizeof *number) continue;
      std::memcpy(number, values.data(), sizeof *number);
      values = values.subspan(sizeof *number);
    }
  }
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
  return mapping_ && Open(std::span(mapping_.start().As<const uint8_t>(),
                                    mapping_.size().count()));
}

bool JarFile::Open(std::span<const uint8_t> file) {
  // Only a comment follows the end record.
  const size_t farthest = std::min(file.size(), sizeof(EndRecord) + UINT16_MAX);
  for (size_t distance = sizeof(EndRecord); distance <= farthest; ++distance) {
    const size_t at = file.size() - distance;
    if (RecordAt<EndRecord>(file, at) == nullptr) continue;
    const auto [end, offset, size, entries] = DirectoryBefore(file, at);
    if (size > end || offset > end - size) continue;
    archive_ = file.first(end).last(offset + size);
    if (ReadDirectory(archive_.subspan(offset), entries)) {
      return true;
    }
    entries_.clear();
  }
  return false;
}

bool JarFile::ReadDirectory(std::span<const uint8_t> directory,
                            uint64_t count) {
  entries_.reserve(std::min(count, directory.size() / sizeof(DirectoryRecord)));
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
    Widen(entries_.back(),
          directory.subspan(at - record->comment_length - record->extra_length,
                            record->extra_length));
  }
  std::ranges::reverse(entries_);
  std::ranges::stable_sort(entries_, {}, &Entry::name);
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
  if (std::max(entry->compressed_size, entry->size) > UINT32_MAX ||
      start + entry->compressed_size > archive_.size()) {
    return std::nullopt;
  }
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
