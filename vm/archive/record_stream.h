// A sequence of byte strings, each after its length.

#ifndef TENON_VM_ARCHIVE_RECORD_STREAM_H_
#define TENON_VM_ARCHIVE_RECORD_STREAM_H_

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace tenon::vm::archive {

inline void AppendRecord(std::string& stream, std::string_view record) {
  const auto size = static_cast<uint32_t>(record.size());
  stream.append(reinterpret_cast<const char*>(&size), sizeof(size));
  stream.append(record);
}

// A stream that is cut short ends with empty records.
inline std::string_view TakeRecord(std::string_view& stream) {
  uint32_t size = 0;
  if (stream.size() >= sizeof(size)) {
    std::memcpy(&size, stream.data(), sizeof(size));
    stream.remove_prefix(sizeof(size));
    if (size <= stream.size()) {
      const std::string_view record = stream.substr(0, size);
      stream.remove_prefix(size);
      return record;
    }
  }
  return stream = {};
}

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_RECORD_STREAM_H_
