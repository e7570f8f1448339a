// The dumper's metadata. From the start it is allocated in one range, at the
// address where it will be mapped, so the image is simply that range.

#ifndef TENON_VM_ARCHIVE_IMAGE_H_
#define TENON_VM_ARCHIVE_IMAGE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "vm/archive/profile.h"
#include "vm/archive/snapshot.h"

namespace tenon::vm::archive {

// A section, and which of its words point into the image.
struct Section {
  void SetPointer(size_t offset) {
    const size_t word = offset / sizeof(void*);
    if (word / 64 >= pointers.size()) pointers.resize(word / 64 + 1);
    pointers[word / 64] |= uint64_t{1} << word % 64;
  }

  std::string bytes;
  std::vector<uint64_t> pointers;
};

// Has the core allocate its metadata in the image, and returns the empty
// snapshot at its start. Null if the address is taken.
Snapshot* OpenImage();

// Takes out of the metadata all that belongs to this process or to this run.
// Nothing can be allocated or executed afterwards.
Section CloseImage(Snapshot& snapshot, std::string_view compiled_code);

// Copies every object that the metadata reaches, and points the metadata's
// roots at the places where the copies will be mapped. Weak references count
// as strong. Adds a line to `objections` for what must not be archived.
Section CopyHeap(std::string& objections);

// For tenon-cds.
std::string MakeListing(const Snapshot& snapshot, const Profile& profile,
                        std::string_view compiled_code);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_IMAGE_H_
