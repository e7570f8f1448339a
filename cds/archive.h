#ifndef TENON_CDS_ARCHIVE_H_
#define TENON_CDS_ARCHIVE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/units.h"
#include "cds/cache.h"
#include "cds/file.h"
#include "cds/format.h"

namespace tenon::cds {

// An archive open for reading. Its mappings are private and writable, and
// outlive it. A call that fails leaves the reason in error().
class Archive {
 public:
  // What is mapped for running on must outlast a write to the file. It is
  // leased (lease.h), or where that cannot be done, read into memory.
  enum class Purpose : uint8_t { kInspecting, kRunning };
  enum class Placement : uint8_t { kPreferred, kElsewhere };

  // The image moves only by multiples of this, so relocation never changes the
  // low half of a word. A writer may thus mistake for a pointer a small field
  // whose padding holds the remains of one.
  static constexpr Bytes kDisplacementUnit = GiB(4);

  explicit Archive(Purpose purpose = Purpose::kInspecting)
      : purpose_(purpose) {}

  // Refuses a file that is missing, damaged, of another format or identity, or
  // that a user other than this one and root could have written. The checksum
  // is checked unless `cache` holds a stamp for the file as it now is.
  [[nodiscard]] bool Open(const std::string& path,
                          std::optional<std::string_view> identity,
                          const Cache& cache);

  // Reads on from the file's name: "is truncated", "does not exist".
  const std::string& error() const { return error_; }
  // What Open found at the path, even if it refused it.
  const FileIdentity& file_identity() const { return file_identity_; }

  std::string_view identity() const { return header_.identity.data(); }
  Address preferred_address() const { return Address(header_.image_address); }
  std::span<const SectionHeader> sections() const {
    return {header_.sections.data(), header_.section_count};
  }
  // Zero if there is no such section.
  Bytes SizeOf(std::string_view section) const;

  // A copy, whose pointers are not relocated.
  std::optional<std::string> Read(std::string_view section);
  // The same of a part, whose offset is from the section's start.
  std::optional<std::string> Read(std::string_view section, Extent part);

  // Maps the image at its preferred address or, relocated, at another if that
  // is taken or `placement` says so. Null on failure.
  Address MapImage(Placement placement = Placement::kPreferred);
  // Undoes MapImage, for a caller that decides against the archive.
  void UnmapImage();
  // What was added to each pointer into the image.
  uintptr_t displacement() const {
    return image_.value() - header_.image_address;
  }

  // Maps a section over whatever is at the page-aligned `address`. One that
  // has pointers needs the image mapped first.
  [[nodiscard]] bool MapAt(std::string_view section, Address address);

  // For kRunning: the process has settled on this archive, and will never
  // unmap what it has mapped.
  void Keep() const;
  // Whether sections are read into memory rather than mapped.
  bool is_copied() const { return is_copied_; }

 private:
  bool CheckOwner(const struct stat& status);
  bool ReadHeader();
  bool CheckIdentity(std::optional<std::string_view> expected);
  bool CheckContent(const Cache& cache);
  const SectionHeader* Find(std::string_view name) const;
  const SectionHeader* Require(std::string_view name);
  Address Map(const SectionHeader& section, Address address, int flags);
  bool CopyIn(const SectionHeader& image);
  bool ReadExtent(const Extent& extent, void* to);
  Address MapDisplaced(const SectionHeader& image);
  bool Relocate(const SectionHeader& section, Address start);
  bool Fail(std::string reason);
  bool FailWithErrno(const char* action);

  Purpose purpose_;
  bool is_copied_ = false;
  File file_;
  FileIdentity file_identity_;
  Address image_;
  std::vector<std::pair<Address, Bytes>> placed_;  // By MapAt.
  std::map<uint64_t, std::string> copies_;  // By offset; all but the image.
  std::string error_;
  Header header_;
};

}  // namespace tenon::cds

#endif  // TENON_CDS_ARCHIVE_H_
