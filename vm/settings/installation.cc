#include "vm/settings/installation.h"

#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "vm/launch/jdk.h"
#include "vm/settings/class_options.h"
#include "vm/settings/options.h"

namespace tenon::vm {
namespace {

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

// An image that was linked without commands has one in lib.
std::string JavaCommand() {
  const std::string& home = class_options().java_home;
  const bool has_commands = access((home + "/bin/java").c_str(), F_OK) == 0;
  return home + (has_commands ? "/bin/java" : "/lib/java");
}

std::optional<std::string> LinkedOptionsFile() {
  std::string file = FolderAsLoaded() + "/options";
  if (!file.ends_with("/server/options") || access(file.c_str(), F_OK) != 0) {
    return std::nullopt;
  }
  return file;
}

}  // namespace tenon::vm
