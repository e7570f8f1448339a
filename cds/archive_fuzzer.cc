// An input is an archive without its checksum, which is made to fit.

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/check.h"
#include "base/virtual_memory.h"
#include "cds/archive.h"
#include "cds/archive_writer.h"
#include "cds/fingerprint.h"
#include "tools/fuzz/fuzz.h"

namespace tenon::fuzz {

std::vector<std::string> Seeds() {
  constexpr uint64_t kWords[] = {0x2000'0000'0008, 0, 7, 0x2000'0000'0000};
  constexpr uint64_t kPointers[] = {0b1011};
  cds::ArchiveWriter writer("seed");
  writer.AddImage(Address(kWords[3]), cds::BytesOf(kWords), kPointers);
  writer.AddSection("heap", cds::BytesOf(kWords), kPointers);
  const std::string path = "seed-" + std::to_string(getpid());
  TENON_CHECK(writer.Write(path, {}));
  std::string seed = ContentsOf(path);
  unlink(path.c_str());
  seed.resize(seed.size() - sizeof(cds::Fingerprint));
  return {seed};
}

bool Try(std::string_view input) {
  std::string bytes(input);
  bytes += cds::BytesOf(cds::Fingerprint::Of(input));
  cds::Archive archive;
  if (!archive.Open(FileWith(bytes), std::nullopt, {})) {
    TENON_CHECK(!archive.error().empty());
    return false;
  }
  bool is_whole =
      !archive.MapImage(cds::Archive::Placement::kElsewhere).is_null();
  for (const cds::SectionHeader& section : archive.sections()) {
    const std::string_view name = section.name.data();
    TENON_CHECK(archive.Read(name).has_value());
    const VirtualMemory room = VirtualMemory::Reserve(
        archive.SizeOf(name).AlignUp(kPageSize) + kPageSize);
    is_whole &= archive.MapAt(name, room.start());
  }
  archive.UnmapImage();
  return is_whole;
}

}  // namespace tenon::fuzz
