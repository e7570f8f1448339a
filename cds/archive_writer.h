#ifndef TENON_CDS_ARCHIVE_WRITER_H_
#define TENON_CDS_ARCHIVE_WRITER_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/units.h"
#include "cds/cache.h"
#include "cds/format.h"

namespace tenon::cds {

// Bit i % 64 of element i / 64 is set if a section's i-th 8-byte word points
// into the image, taken to be at its preferred address. Such a word may also be
// null, or carry a tag in its low bits. Trailing zeros may be left out.
using PointerMap = std::span<const uint64_t>;

// Collects sections, which it borrows, and writes them as an archive.
class ArchiveWriter {
 public:
  // Only a reader that names the same `identity` will accept the archive.
  explicit ArchiveWriter(std::string identity)
      : identity_(std::move(identity)) {}

  void AddImage(Address preferred, std::string_view bytes, PointerMap pointers);
  void AddSection(std::string_view name, std::string_view bytes,
                  PointerMap pointers = {});

  // Replaces `path` in one step or not at all, and stamps it in `cache`.
  [[nodiscard]] bool Write(const std::string& path, const Cache& cache);
  // Why Write failed.
  const std::string& error() const { return error_; }

 private:
  struct Section {
    std::string name;
    std::string_view bytes;
    std::string_view pointer_map;
  };

  Header LayOut() const;
  bool WriteTo(const File& file) const;
  bool Publish(const std::string& path) const;

  std::string identity_;
  Address image_address_;
  std::vector<Section> sections_;
  std::string error_;
};

}  // namespace tenon::cds

#endif  // TENON_CDS_ARCHIVE_WRITER_H_
