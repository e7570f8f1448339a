// An image is a header, an index and the resources:
//
//   Header | redirects | location offsets | locations | strings | resources
//
// The index is a perfect hash of paths such as
// "/java.base/java/lang/Math.class". A path's hash picks a redirect. A negative
// one is the complement of the path's index; a positive one is the seed of a
// second hash that gives it.
#include "classfile/runtime_image.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/check.h"
#include "base/mutex.h"
#include "zlib.h"

namespace tenon::classfile {
namespace {

constexpr uint32_t kMagic = 0xcafedada;
constexpr uint32_t kVersion = 0x00010000;
constexpr uint32_t kHashPrime = 0x01000193;

struct Header {
  uint32_t magic;
  uint32_t version;
  uint32_t flags;
  uint32_t resource_count;
  uint32_t table_length;
  uint32_t locations_size;
  uint32_t strings_size;
};

// What a compressed resource begins with.
struct [[gnu::packed]] CompressionHeader {
  uint32_t magic;
  uint64_t compressed_size;
  uint64_t size;
  uint32_t method_name;  // Among the strings.
  uint32_t unused;
  uint8_t is_innermost;  // If not, what it holds is compressed again.
};

constexpr const char* kOnlyZip =
    "jlink --compress=1 is not supported; use --compress=zip-6";

uint32_t Hash(std::initializer_list<std::string_view> path, uint32_t hash) {
  for (const std::string_view part : path) {
    for (const char c : part) {
      hash = hash * kHashPrime ^ static_cast<uint8_t>(c);
    }
  }
  return hash & INT32_MAX;
}

}  // namespace

// The path is "/module/parent/base.extension", less any part that is empty.
struct RuntimeImage::Location {
  std::string_view module;
  std::string_view parent;
  std::string_view base;
  std::string_view extension;
  uint64_t offset;
  uint64_t compressed_size;  // 0 if it is stored as it is.
  uint64_t size;

  bool HasPath(Path path) const {
    const auto unless_empty = [](std::string_view part, std::string_view mark) {
      return part.empty() ? part : mark;
    };
    const std::string_view* next = path.begin();
    std::string_view rest;
    for (const std::string_view part :
         {unless_empty(module, "/"), module, unless_empty(module, "/"), parent,
          unless_empty(parent, "/"), base, unless_empty(extension, "."),
          extension}) {
      while (rest.empty() && next != path.end()) rest = *next++;
      if (!rest.starts_with(part)) return false;
      rest.remove_prefix(part.size());
    }
    return rest.empty() && next == path.end();
  }
};

bool RuntimeImage::Open(const std::string& path, std::string& error) {
  mapping_ = VirtualMemory::MapFile(path.c_str());
  const auto refuse = [&](const char* reason) {
    error = "cannot use the runtime image " + path + ": " + reason;
    return false;
  };
  if (!mapping_) return refuse(std::strerror(errno));
  const size_t size = mapping_.size().count();
  const auto* header = mapping_.start().As<const Header>();
  if (size < sizeof(Header) || header->magic != kMagic ||
      header->version != kVersion || header->table_length == 0) {
    return refuse("it is not a jimage file of version 1.0");
  }
  if (sizeof(Header) + uint64_t{header->table_length} * 8 +
          header->locations_size + header->strings_size >
      size) {
    return refuse("it is truncated");
  }
  redirects_ = {reinterpret_cast<const int32_t*>(header + 1),
                header->table_length};
  location_offsets_ =
      reinterpret_cast<const uint32_t*>(header + 1) + header->table_length;
  locations_ = reinterpret_cast<const uint8_t*>(location_offsets_ +
                                                header->table_length);
  strings_ = reinterpret_cast<const char*>(locations_ + header->locations_size);
  resources_ = locations_ + header->locations_size + header->strings_size;

  const std::optional object = Find({"/java.base/java/lang/Object.class"});
  if (!object) return refuse("it has no java.lang.Object");
  return IsReadable(*object) || refuse(kOnlyZip);
}

std::span<const uint8_t> RuntimeImage::FindClass(
    std::string_view module, std::string_view class_name) const {
  const std::optional location = Find({"/", module, "/", class_name, ".class"});
  return location ? Contents(*location) : std::span<const uint8_t>();
}

std::string_view RuntimeImage::ModuleOfPackage(std::string_view package) const {
  std::string path = "/packages/";
  for (const char c : package) path += c == '/' ? '.' : c;
  const std::optional location = Find({path});
  if (!location) return {};
  struct Owner {
    uint32_t has_no_classes;
    uint32_t module_name;
  };
  const std::span<const uint8_t> owners = Contents(*location);
  for (size_t at = 0; at + sizeof(Owner) <= owners.size();
       at += sizeof(Owner)) {
    Owner owner;
    std::memcpy(&owner, &owners[at], sizeof owner);
    if (owner.has_no_classes == 0) return strings_ + owner.module_name;
  }
  return {};
}

void RuntimeImage::ForEachClass(
    FunctionRef<void(std::string_view, std::span<const uint8_t>)> visit) const {
  for (uint32_t index = 0; index < redirects_.size(); ++index) {
    const Location location = LocationAt(index);
    if (location.extension == "class" && location.base != "module-info") {
      visit(location.module, Contents(location));
    }
  }
}

std::optional<RuntimeImage::Location> RuntimeImage::Find(Path path) const {
  const auto length = static_cast<uint32_t>(redirects_.size());
  const int32_t redirect = redirects_[Hash(path, kHashPrime) % length];
  if (redirect == 0) return std::nullopt;
  const Location location =
      LocationAt(redirect < 0 ? ~redirect : Hash(path, redirect) % length);
  if (!location.HasPath(path)) return std::nullopt;
  return location;
}

// A location is a list of attributes that ends with kind 0. Each is a byte that
// holds its kind and the length of its value, then the big-endian value.
RuntimeImage::Location RuntimeImage::LocationAt(uint32_t index) const {
  uint64_t values[32] = {};
  for (const uint8_t* at = locations_ + location_offsets_[index];
       *at >> 3 != 0;) {
    uint64_t& value = values[*at >> 3];
    for (int length = (*at++ & 7) + 1; length > 0; --length) {
      value = value << 8 | *at++;
    }
  }
  return {strings_ + values[1],
          strings_ + values[2],
          strings_ + values[3],
          strings_ + values[4],
          values[5],
          values[6],
          values[7]};
}

std::span<const uint8_t> RuntimeImage::Contents(
    const Location& location) const {
  if (location.compressed_size != 0) return Inflate(location);
  return {resources_ + location.offset, location.size};
}

bool RuntimeImage::IsReadable(const Location& location) const {
  if (location.compressed_size == 0) return true;
  const auto* header =
      reinterpret_cast<const CompressionHeader*>(resources_ + location.offset);
  return header->is_innermost != 0 &&
         std::string_view(strings_ + header->method_name) == "zip";
}

std::span<const uint8_t> RuntimeImage::Inflate(const Location& location) const {
  // A filter may have spared the class that Open looked at.
  if (!IsReadable(location)) Fatal("%s", kOnlyZip);
  const MutexLock lock(mutex_);
  const auto [entry, is_new] =
      inflated_.try_emplace(location.offset, location.size);
  std::vector<uint8_t>& bytes = entry->second;
  if (uLongf size = bytes.size();
      is_new &&
      (uncompress(bytes.data(), &size,
                  resources_ + location.offset + sizeof(CompressionHeader),
                  location.compressed_size - sizeof(CompressionHeader)) !=
           Z_OK ||
       size != bytes.size())) {
    Fatal("the runtime image is corrupted at %s/%s",
          std::string(location.parent).c_str(),
          std::string(location.base).c_str());
  }
  return bytes;
}

}  // namespace tenon::classfile
