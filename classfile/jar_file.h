#ifndef TENON_CLASSFILE_JAR_FILE_H_
#define TENON_CLASSFILE_JAR_FILE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/virtual_memory.h"

namespace tenon::classfile {

// A zip or Zip64 file with stored or deflated entries. Anything may precede or
// follow it. Once it is open, any number of threads may read it.
class JarFile {
 public:
  struct Entry {
    std::string_view name;
    uint64_t header_offset;
    uint64_t compressed_size;
    uint64_t size;
    uint16_t method;
  };

  // False if the file cannot be mapped or is not a zip file.
  [[nodiscard]] bool Open(const std::string& path);
  // The bytes must outlive this object.
  [[nodiscard]] bool Open(std::span<const uint8_t> file);

  std::span<const Entry> entries() const { return entries_; }  // By name.

  // A copy in `arena`; nothing if the entry is absent or damaged. Of two
  // with one name the later counts, as it does for the JDK.
  std::optional<std::span<const uint8_t>> Read(std::string_view name,
                                               Arena& arena) const;

 private:
  bool ReadDirectory(std::span<const uint8_t> directory, uint64_t count);

  VirtualMemory mapping_;
  std::span<const uint8_t> archive_;  // Without any script that precedes it.
  std::vector<Entry> entries_;
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_JAR_FILE_H_
