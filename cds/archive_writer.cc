#include "cds/archive_writer.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/check.h"
#include "cds/archive.h"
#include "cds/fingerprint.h"

namespace tenon::cds {
namespace {

// Everyone may read an installed archive; the cache's folder hides the others.
constexpr mode_t kMode = 0644;

std::string FolderOf(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash + 1);
}

// Reads the new archive back as its users will, which spares them the checksum.
void StampWhenSettled(const std::string& path, const Cache& cache) {
  const FileIdentity written = FileIdentity::Of(path);
  for (int tries = 0; tries < 10 && !written.IsSettled(); ++tries) usleep(4000);
  static_cast<void>(Archive().Open(path, std::nullopt, cache));
}

}  // namespace

void ArchiveWriter::AddImage(Address preferred, std::string_view bytes,
                             PointerMap pointers) {
  TENON_CHECK(!preferred.is_null() &&
              preferred.AlignDown(kPageSize) == preferred);
  image_address_ = preferred;
  AddSection(kImage, bytes, pointers);
}

void ArchiveWriter::AddSection(std::string_view name, std::string_view bytes,
                               PointerMap pointers) {
  TENON_CHECK(name.size() < sizeof(SectionHeader::name));
  TENON_CHECK(sections_.size() < Header().sections.size());
  sections_.push_back({std::string(name),
                       bytes,
                       {reinterpret_cast<const char*>(pointers.data()),
                        pointers.size_bytes()}});
}

bool ArchiveWriter::Write(const std::string& path, const Cache& cache) {
  struct stat status;
  if (identity_.size() >= sizeof(Header::identity)) {
    error_ = "cannot write " + path + ": its identity is too long";
    return false;
  }
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    error_ = "cannot write " + path + ": it is not a regular file";
    return false;
  }
  if (!Publish(path)) {
    const char* cause = std::strerror(errno);
    error_ = "cannot write " + path + ": " + cause;
    return false;
  }
  if (cache) StampWhenSettled(path, cache);
  return true;
}

Header ArchiveWriter::LayOut() const {
  Header header;
  header.image_address = image_address_.value();
  identity_.copy(header.identity.data(), identity_.size());
  uint64_t end = kPageSize.count();
  const auto place = [&](std::string_view bytes) {
    const Extent extent = {end, bytes.size()};
    end += AlignUp(bytes.size(), kPageSize.count());
    return extent;
  };
  for (const Section& section : sections_) {
    SectionHeader& placed = header.sections[header.section_count++];
    section.name.copy(placed.name.data(), section.name.size());
    placed.bytes = place(section.bytes);
    placed.pointer_map = place(section.pointer_map);
  }
  header.file_size = end + sizeof(Fingerprint);
  return header;
}

bool ArchiveWriter::WriteTo(const File& file) const {
  Fingerprinter checksum;
  uint64_t end = 0;
  const auto append = [&](std::string_view bytes) {
    checksum.Add(bytes);
    return file.WriteAt(std::exchange(end, end + bytes.size()), bytes);
  };
  const auto append_pages = [&](std::string_view bytes) {
    static constexpr std::array<char, kPageSize.count()> kZeros = {};
    return append(bytes) &&
           append({kZeros.data(), AlignUp(end, kPageSize.count()) - end});
  };
  if (!append_pages(BytesOf(LayOut()))) return false;
  for (const Section& section : sections_) {
    if (!append_pages(section.bytes) || !append_pages(section.pointer_map)) {
      return false;
    }
  }
  return file.WriteAt(end, BytesOf(checksum.Finish())) &&
         fsync(file.descriptor()) == 0;
}

// The file has no name until it is whole, so a kill leaves nothing behind. Only
// where that cannot be done is it written under a temporary name.
bool ArchiveWriter::Publish(const std::string& path) const {
  std::array<uint64_t, 2> unique;
  if (getentropy(unique.data(), sizeof unique) != 0) return false;
  const std::string partial =
      path + '.' + Fingerprint{unique[0], unique[1]}.ToHex() + ".partial";

  bool whole = false;
  if (const File unnamed{FolderOf(path), O_TMPFILE | O_WRONLY, kMode}) {
    if (!WriteTo(unnamed)) return false;
    const std::string handle =
        "/proc/self/fd/" + std::to_string(unnamed.descriptor());
    const auto link_as = [&](const std::string& name) {
      return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(),
                    AT_SYMLINK_FOLLOW) == 0;
    };
    if (link_as(path)) return true;
    whole = link_as(partial);  // Only rename can replace a file.
  }
  if (!whole) {
    const File named(partial, O_CREAT | O_EXCL | O_WRONLY, kMode);
    whole = named && WriteTo(named);
  }
  if (whole && std::rename(partial.c_str(), path.c_str()) == 0) return true;
  const int failure = errno;
  unlink(partial.c_str());
  errno = failure;
  return false;
}

}  // namespace tenon::cds
