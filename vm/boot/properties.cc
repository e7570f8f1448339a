#include "vm/boot/properties.h"

#include <cstdlib>
#include <string_view>

#include "vm/settings/options.h"

namespace tenon::vm {
namespace {

constexpr std::string_view kSystemLibraryPath =
    "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib";

void SetDefault(std::string_view key, std::string_view value) {
  if (options().Property(key) == nullptr) options().SetProperty(key, value);
}

std::string_view ModeName(compiler::Mode mode) {
  if (mode == compiler::Mode::kMixed) return "mixed mode";
  return mode == compiler::Mode::kInterpretOnly ? "interpreted mode"
                                                : "compiled mode";
}

}  // namespace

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
