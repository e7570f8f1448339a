#include "classfile/testing/jdk.h"

#include <string>
#include <string_view>

#include "base/check.h"
#include "base/virtual_memory.h"

namespace tenon::classfile {

std::string JdkHome() {
  const VirtualMemory file = VirtualMemory::MapFile(TENON_JDK_HOME_FILE);
  TENON_CHECK(file);
  const std::string_view text(file.start().As<const char>(),
                              file.size().count());
  return std::string(text.substr(0, text.find('\n')));
}

const RuntimeImage& JdkImage() {
  static const RuntimeImage* const image = [] {
    auto* opened = new RuntimeImage;
    std::string error;
    if (!opened->Open(JdkHome() + "/lib/modules", error)) {
      Fatal("%s", error.c_str());
    }
    return opened;
  }();
  return *image;
}

}  // namespace tenon::classfile
