// Where the boot loader finds class files.
#ifndef TENON_CLASSFILE_BOOT_CLASS_PATH_H_
#define TENON_CLASSFILE_BOOT_CLASS_PATH_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"

namespace tenon::classfile {

class ClassSource;
class RuntimeImage;

struct FoundClass {
  // In the mapped image, or in the arena that was passed.
  std::span<const uint8_t> bytes;
  // The path of the image, directory or jar; it lives as long as the class
  // path.
  std::string_view source;
  // Otherwise the class is not the JDK's own, and is not to be trusted.
  bool from_image = false;

  explicit operator bool() const { return !source.empty(); }
};

// Set it up on one thread; then any number of threads may search it. A path
// list is directories and jars, separated by ':'. Each is opened at first need,
// and one that cannot be read holds no classes.
class BootClassPath {
 public:
  BootClassPath();
  ~BootClassPath();

  // Maps `java_home`/lib/modules. On failure says why in `error`.
  [[nodiscard]] bool OpenImage(std::string_view java_home, std::string& error);
  void PatchModule(std::string_view module, std::string_view path_list);
  void Append(std::string_view path_list);  // -Xbootclasspath/a

  // Searches a module's patches, then the image. `class_name` has slashes.
  FoundClass FindInModule(std::string_view module, std::string_view class_name,
                          Arena& arena) const;
  // For a class of the boot loader's unnamed module.
  FoundClass FindAppended(std::string_view class_name, Arena& arena) const;

  // The module of the image that has classes in `package`, or empty.
  std::string_view ModuleOfPackage(std::string_view package) const;

 private:
  struct Entry {
    std::string module;  // Empty for an appended entry.
    std::unique_ptr<ClassSource> source;
  };

  void AddEntries(std::string_view module, std::string_view path_list);
  FoundClass FindInEntries(std::string_view module, std::string_view class_name,
                           Arena& arena) const;

  std::string image_path_;
  std::unique_ptr<RuntimeImage> image_;
  std::vector<Entry> entries_;
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_BOOT_CLASS_PATH_H_
