#include "vm/boot/properties.h"

#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "vm/launch/jdk.h"
#include "vm/settings/options.h"

namespace tenon::vm {
namespace {

constexpr std::string_view kSystemLibraryPath =
    "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib";

std::optional<std::string> IfJdk(const std::string& folder) {
  char path[PATH_MAX];
  if (access((folder + "/lib/modules").c_str(), R_OK) != 0 ||
      realpath(folder.c_str(), path) == nullptr) {
    return std::nullopt;
  }
  return path;
}

// The folder of the library that holds `symbol`.
std::string FolderOf(const void* symbol) {
  Dl_info library;
  if (dladdr(symbol, &library) == 0) return ".";
  const std::string_view file = library.dli_fname;
  return std::string(file.substr(0, file.rfind('/')));
}

std::string FolderAsLoaded() {
  return FolderOf(reinterpret_cast<void*>(&FolderAsLoaded));
}

void SetDefault(std::string_view key, std::string_view value) {
  if (options().Property(key) == nullptr) options().SetProperty(key, value);
}

std::string_view ModeName(compiler::Mode mode) {
  if (mode == compiler::Mode::kMixed) return "mixed mode";
  return mode == compiler::Mode::kInterpretOnly ? "interpreted mode"
                                                : "compiled mode";
}

}  // namespace

// A JDK-shaped folder has a link to the library, as lib/server/libjvm.so.
std::string LibraryFolder() {
  std::string folder = FolderAsLoaded();
  if (char path[PATH_MAX];
      folder.ends_with("/server") &&
      realpath((folder + "/libjvm.so").c_str(), path) != nullptr) {
    folder.assign(path, std::strrchr(path, '/'));
  }
  return folder;
}

std::optional<std::string> FindJavaHome(std::string& error) {
  if (const std::string* setting = options().Property("java.home")) {
    if (auto home = IfJdk(*setting)) return home;
  }
  if (const void* launcher = dlsym(RTLD_DEFAULT, "JLI_Launch")) {
    if (auto home = IfJdk(FolderOf(launcher) + "/..")) return home;
  }
  if (auto home = IfJdk(FolderAsLoaded() + "/../..")) return home;
  std::string attempts;
  const std::optional<Jdk> jdk = FindJdk(LibraryFolder(), attempts);
  if (!jdk) {
    error = attempts;
    return std::nullopt;
  }
  return IfJdk(jdk->home).value_or(jdk->home);
}

void CompleteProperties(const std::string& java_home, compiler::Mode mode) {
  Options& all = options();
  all.SetProperty("java.vm.specification.name",
                  "Java Virtual Machine Specification");
  all.SetProperty("java.vm.specification.vendor", "Oracle Corporation");
  all.SetProperty("java.vm.specification.version", "25");
  all.SetProperty("java.vm.name", "Tenon");
  all.SetProperty("java.vm.vendor", "The Tenon project");
  all.SetProperty("java.vm.version", TENON_VERSION);
  all.SetProperty("java.vm.info", ModeName(mode));
  if (mode != compiler::Mode::kInterpretOnly) {
    all.SetProperty("sun.management.compiler", "Tenon JIT");
  }
  all.SetProperty("jdk.debug", "release");
  SetDefault("java.home", java_home);

  // A setting adds to the JDK's own folder.
  std::string boot_libraries = java_home + "/lib";
  if (const std::string* more = all.Property("sun.boot.library.path")) {
    boot_libraries += ":" + *more;
  }
  all.SetProperty("sun.boot.library.path", boot_libraries);

  const char* linker_path = std::getenv("LD_LIBRARY_PATH");
  SetDefault("java.library.path",
             (linker_path != nullptr ? std::string(linker_path) + ":" : "")
                 .append(kSystemLibraryPath));
  const char* class_path = std::getenv("CLASSPATH");
  SetDefault("java.class.path", class_path != nullptr ? class_path : "");
}

}  // namespace tenon::vm
