#include "classfile/boot_class_path.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/mutex.h"
#include "base/virtual_memory.h"
#include "classfile/jar_file.h"
#include "classfile/runtime_image.h"

namespace tenon::classfile {

// A jar or, if it is not one, a directory.
class ClassSource {
 public:
  explicit ClassSource(std::string_view path) : path_(path) {}

  const std::string& path() const { return path_; }

  std::optional<std::span<const uint8_t>> Read(const std::string& file_name,
                                               Arena& arena) {
    if (IsJar()) return jar_.Read(file_name, arena);
    const VirtualMemory file =
        VirtualMemory::MapFile((path_ + '/' + file_name).c_str());
    if (!file) return std::nullopt;
    return arena.Copy(
        std::span(file.start().As<const uint8_t>(), file.size().count()));
  }

 private:
  bool IsJar() {
    MutexLock lock(mutex_);
    if (!is_jar_.has_value()) is_jar_ = jar_.Open(path_);
    return is_jar_ == true;
  }

  const std::string path_;
  Mutex mutex_;
  std::optional<bool> is_jar_ TENON_GUARDED_BY(mutex_);
  JarFile jar_;
};

BootClassPath::BootClassPath() = default;
BootClassPath::~BootClassPath() = default;

bool BootClassPath::OpenImage(std::string_view java_home, std::string& error) {
  image_path_ = std::string(java_home) + "/lib/modules";
  image_ = std::make_unique<RuntimeImage>();
  return image_->Open(image_path_, error);
}

void BootClassPath::PatchModule(std::string_view module,
                                std::string_view path_list) {
  AddEntries(module, path_list);
}

void BootClassPath::Append(std::string_view path_list) {
  AddEntries("", path_list);
}

void BootClassPath::AddEntries(std::string_view module,
                               std::string_view path_list) {
  while (!path_list.empty()) {
    const std::string_view path = path_list.substr(0, path_list.find(':'));
    path_list.remove_prefix(std::min(path.size() + 1, path_list.size()));
    if (path.empty()) continue;
    entries_.push_back(
        {std::string(module), std::make_unique<ClassSource>(path)});
  }
}

FoundClass BootClassPath::FindInModule(std::string_view module,
                                       std::string_view class_name,
                                       Arena& arena) const {
  if (FoundClass patch = FindInEntries(module, class_name, arena)) return patch;
  const std::span bytes = image_->FindClass(module, class_name);
  if (bytes.empty()) return {};
  return {bytes, image_path_, true};
}

FoundClass BootClassPath::FindAppended(std::string_view class_name,
                                       Arena& arena) const {
  return FindInEntries("", class_name, arena);
}

FoundClass BootClassPath::FindInEntries(std::string_view module,
                                        std::string_view class_name,
                                        Arena& arena) const {
  // A class's name has no dot, so it cannot lead out of a directory.
  if (entries_.empty() || class_name.find('.') != std::string_view::npos) {
    return {};
  }
  const std::string file_name = std::string(class_name) + ".class";
  for (const Entry& entry : entries_) {
    if (entry.module != module) continue;
    if (const std::optional bytes = entry.source->Read(file_name, arena)) {
      return {*bytes, entry.source->path(), false};
    }
  }
  return {};
}

std::string_view BootClassPath::ModuleOfPackage(
    std::string_view package) const {
  return image_->ModuleOfPackage(package);
}

}  // namespace tenon::classfile
