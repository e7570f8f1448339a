#include "cds/archive.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

#include "base/virtual_memory.h"
#include "cds/fingerprint.h"
#include "cds/lease.h"

namespace tenon::cds {
namespace {

bool IsWellFormed(const Header& header) {
  if (header.section_count > header.sections.size() ||
      header.identity.back() != '\0') {
    return false;
  }
  const auto fits = [&](const Extent& extent) {
    return extent.offset % kPageSize.count() == 0 &&
           extent.offset <= header.file_size &&
           extent.size <= header.file_size - extent.offset;
  };
  return std::ranges::all_of(header.sections, [&](const auto& section) {
    return section.name.back() == '\0' && fits(section.bytes) &&
           fits(section.pointer_map);
  });
}

}  // namespace

bool Archive::Open(const std::string& path,
                   std::optional<std::string_view> identity,
                   const Cache& cache) {
  image_ = Address();
  header_.section_count = 0;
  placed_.clear();
  copies_.clear();
  file_ = File(path, O_RDONLY);
  is_copied_ = file_ && purpose_ == Purpose::kRunning && !TakeLease(file_);
  struct stat status;
  if (!file_ || fstat(file_.descriptor(), &status) != 0) {
    file_identity_ = FileIdentity();
    if (errno == ENOENT) return Fail("does not exist");
    FailWithErrno("opened");
    file_identity_ = FileIdentity::Of(path);
    return false;
  }
  file_identity_ = FileIdentity::Of(status);
  if (CheckOwner(status) && ReadHeader() && CheckIdentity(identity) &&
      CheckContent(cache)) {
    return true;
  }
  file_ = File();
  header_ = Header();
  return false;
}

bool Archive::CheckOwner(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) return Fail("is not a regular file");
  if (status.st_uid != 0 && status.st_uid != geteuid()) {
    return Fail("is owned by another user");
  }
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return Fail("is writable by other users");
  }
  return true;
}

bool Archive::ReadHeader() {
  const uint64_t size = file_identity_.size;
  header_.magic = kMagic;  // Whatever part of it a short file lacks.
  if (!file_.ReadAt(0, &header_, std::min(size, sizeof header_))) {
    return FailWithErrno("read");
  }
  if (header_.magic != kMagic) return Fail("is not a Tenon archive");
  if (Bytes(size) < kPageSize) return Fail("is truncated");
  if (header_.version != kFormatVersion) {
    return Fail("has format " + std::to_string(header_.version) + ", not " +
                std::to_string(kFormatVersion));
  }
  if (size < header_.file_size) return Fail("is truncated");
  if (size > header_.file_size || !IsWellFormed(header_)) {
    return Fail("is corrupted: its header does not describe it");
  }
  return true;
}

bool Archive::CheckIdentity(std::optional<std::string_view> expected) {
  return !expected || identity() == *expected ||
         Fail(
             "was made by another build of the VM, or for another JDK or "
             "width of references");
}

bool Archive::CheckContent(const Cache& cache) {
  if (cache.IsStamped(file_identity_)) return true;
  const bool was_settled = file_identity_.IsSettled();
  const uint64_t covered = header_.file_size - sizeof(Fingerprint);
  const std::optional<Fingerprint> actual = Fingerprint::Of(file_, covered);
  Fingerprint recorded;
  if (!actual || !file_.ReadAt(covered, &recorded, sizeof recorded)) {
    return FailWithErrno("read");
  }
  if (*actual != recorded) return Fail("is corrupted: its checksum is wrong");
  if (was_settled) cache.Stamp(file_identity_);
  return true;
}

const SectionHeader* Archive::Find(std::string_view name) const {
  for (const SectionHeader& section : sections()) {
    if (name == section.name.data()) return &section;
  }
  return nullptr;
}

const SectionHeader* Archive::Require(std::string_view name) {
  const SectionHeader* section = Find(name);
  if (section == nullptr) Fail(std::string("has no section ").append(name));
  return section;
}

Bytes Archive::SizeOf(std::string_view section) const {
  const SectionHeader* found = Find(section);
  return Bytes(found == nullptr ? 0 : found->bytes.size);
}

std::optional<std::string> Archive::Read(std::string_view section) {
  const SectionHeader* found = Require(section);
  if (found == nullptr) return std::nullopt;
  std::string bytes(found->bytes.size, '\0');
  if (!ReadExtent(found->bytes, bytes.data())) return std::nullopt;
  return bytes;
}

std::optional<std::string> Archive::Read(std::string_view section,
                                         Extent part) {
  const SectionHeader* found = Require(section);
  if (found == nullptr) return std::nullopt;
  if (part.size > found->bytes.size ||
      part.offset > found->bytes.size - part.size) {
    Fail("has no such part of a section");
    return std::nullopt;
  }
  std::string bytes(part.size, '\0');
  if (!file_.ReadAt(found->bytes.offset + part.offset, bytes.data(),
                    part.size)) {
    FailWithErrno("read");
    return std::nullopt;
  }
  return bytes;
}

bool Archive::ReadExtent(const Extent& extent, void* to) {
  if (const auto copy = copies_.find(extent.offset); copy != copies_.end()) {
    copy->second.copy(static_cast<char*>(to), extent.size);
    return true;
  }
  return file_.ReadAt(extent.offset, to, extent.size) || FailWithErrno("read");
}

Address Archive::MapImage(Placement placement) {
  const SectionHeader* section = Require(kImage);
  if (section == nullptr) return {};
  image_ = Address();
  if (placement == Placement::kPreferred) {
    // Without MAP_FIXED the address is a hint, which is followed if it is free.
    image_ = Map(*section, preferred_address(), 0);
    if (image_ != preferred_address()) UnmapImage();
  }
  if (image_.is_null()) image_ = MapDisplaced(*section);
  if (!image_.is_null() && !(CopyIn(*section) && Relocate(*section, image_))) {
    UnmapImage();
  }
  return image_;
}

// All is read now, while the caller can still turn to another archive.
bool Archive::CopyIn(const SectionHeader& image) {
  if (!is_copied_) return true;
  VirtualMemory::AdviseHugePages(image_, Bytes(image.bytes.size));
  VirtualMemory::Pretouch(image_, Bytes(image.bytes.size));
  if (!ReadExtent(image.bytes, image_.As())) return false;
  for (const SectionHeader& section : sections()) {
    for (const Extent* extent : {&section.bytes, &section.pointer_map}) {
      if (extent == &image.bytes || extent->size == 0) continue;
      std::string copy(extent->size, '\0');
      if (!ReadExtent(*extent, copy.data())) return false;
      copies_[extent->offset] = std::move(copy);
    }
  }
  // The change time would also tell of a rename, which is harmless.
  struct stat status;
  return (fstat(file_.descriptor(), &status) == 0 &&
          FileIdentity::Of(status).modified == file_identity_.modified) ||
         Fail("changed while it was being read");
}

// Reserves enough to hold a suitable address wherever the kernel puts it, and
// gives back the rest.
Address Archive::MapDisplaced(const SectionHeader& image) {
  const Bytes size = Bytes(image.bytes.size).AlignUp(kPageSize);
  VirtualMemory room = VirtualMemory::Reserve(kDisplacementUnit + size);
  if (!room) {
    FailWithErrno("mapped");
    return {};
  }
  const Bytes before((preferred_address() - room.start()).count() %
                     kDisplacementUnit.count());
  const Address start = Map(image, room.start() + before, MAP_FIXED);
  if (start.is_null()) return {};
  munmap(room.Release().As(), before.count());
  munmap((start + size).As(), (kDisplacementUnit - before).count());
  return start;
}

void Archive::UnmapImage() {
  if (!image_.is_null()) munmap(image_.As(), SizeOf(kImage).count());
  image_ = Address();
}

bool Archive::MapAt(std::string_view section, Address address) {
  const SectionHeader* found = Require(section);
  if (found == nullptr) return false;
  if (found->bytes.size == 0) return true;
  if (found->pointer_map.size != 0 && image_.is_null()) {
    return Fail("needs its image mapped first");
  }
  if (Map(*found, address, MAP_FIXED).is_null()) return false;
  placed_.emplace_back(address, Bytes(found->bytes.size));
  return (!is_copied_ || ReadExtent(found->bytes, address.As())) &&
         Relocate(*found, address);
}

void Archive::Keep() const {
  if (is_copied_) return;
  MoveWhenLeaseBreaks(image_, SizeOf(kImage));
  for (const auto& [start, size] : placed_) MoveWhenLeaseBreaks(start, size);
}

Address Archive::Map(const SectionHeader& section, Address address, int flags) {
  void* start =
      mmap(address.As(), section.bytes.size, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | flags | (is_copied_ ? MAP_ANONYMOUS : 0),
           file_.descriptor(), static_cast<off_t>(section.bytes.offset));
  if (start != MAP_FAILED) return Address(start);
  FailWithErrno("mapped");
  return {};
}

bool Archive::Relocate(const SectionHeader& section, Address start) {
  const uintptr_t delta = displacement();
  if (delta == 0) return true;
  std::vector<uint64_t> map(section.pointer_map.size / sizeof(uint64_t));
  if (!ReadExtent({section.pointer_map.offset, map.size() * sizeof(uint64_t)},
                  map.data())) {
    return false;
  }
  const std::span words(start.As<uintptr_t>(),
                        section.bytes.size / sizeof(uintptr_t));
  for (size_t i = 0; i < map.size(); ++i) {
    for (uint64_t bits = map[i]; bits != 0; bits &= bits - 1) {
      const size_t index = i * 64 + std::countr_zero(bits);
      if (index >= words.size()) return Fail("has a pointer out of bounds");
      if (words[index] != 0) words[index] += delta;
    }
  }
  return true;
}

bool Archive::Fail(std::string reason) {
  error_ = std::move(reason);
  return false;
}

bool Archive::FailWithErrno(const char* action) {
  const char* cause = std::strerror(errno);
  return Fail(std::string("cannot be ") + action + ": " + cause);
}

}  // namespace tenon::cds
