// The JDK's lib/modules file, mapped and read in place.
#ifndef TENON_CLASSFILE_RUNTIME_IMAGE_H_
#define TENON_CLASSFILE_RUNTIME_IMAGE_H_

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/virtual_memory.h"

namespace tenon::classfile {

// The JDK's own reader, libjimage, would load the shared C++ library and copy
// every class. The image is trusted as the JDK's libraries are: beyond the
// header, its contents are not checked.
class RuntimeImage {
 public:
  // Refuses an image whose classes are compressed in another way than with zip.
  // On failure says why in `error`.
  [[nodiscard]] bool Open(const std::string& path, std::string& error);

  // Empty if there is no such class. Names have slashes. The bytes last as long
  // as this object, also if they had to be inflated.
  std::span<const uint8_t> FindClass(std::string_view module,
                                     std::string_view class_name) const;
  // The module that has classes in `package`, or empty.
  std::string_view ModuleOfPackage(std::string_view package) const;

  void ForEachClass(
      FunctionRef<void(std::string_view module, std::span<const uint8_t> bytes)>
          visit) const;

 private:
  struct Location;
  using Path = std::initializer_list<std::string_view>;  // To be concatenated.

  std::optional<Location> Find(Path path) const;
  Location LocationAt(uint32_t index) const;
  std::span<const uint8_t> Contents(const Location& location) const;
  bool IsReadable(const Location& location) const;
  std::span<const uint8_t> Inflate(const Location& location) const;

  VirtualMemory mapping_;
  std::span<const int32_t> redirects_;
  const uint32_t* location_offsets_ = nullptr;
  const uint8_t* locations_ = nullptr;
  const char* strings_ = nullptr;
  const uint8_t* resources_ = nullptr;

  mutable Mutex mutex_;
  // By the offsets of their resources.
  mutable std::map<uint64_t, std::vector<uint8_t>> inflated_
      TENON_GUARDED_BY(mutex_);
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_RUNTIME_IMAGE_H_
