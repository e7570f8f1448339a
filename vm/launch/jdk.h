// Finds the JDK whose class library and native libraries a runtime will use.

#ifndef TENON_VM_LAUNCH_JDK_H_
#define TENON_VM_LAUNCH_JDK_H_

#include <optional>
#include <string>

namespace tenon::vm {

struct Jdk {
  std::string home;
  std::string version;  // Such as "25.0.2".
};

// The JDK 25 at JAVA_HOME, or else the one named by the file `jdk-home` in
// `library_folder`, which may be relative to that folder. If there is neither,
// `error` says what is wrong with each.
std::optional<Jdk> FindJdk(const std::string& library_folder,
                           std::string& error);

// If `home` is not a JDK 25, adds to `error` a line that begins with `source`.
std::optional<Jdk> ExamineJdk(const std::string& home,
                              const std::string& source, std::string& error);

}  // namespace tenon::vm

#endif  // TENON_VM_LAUNCH_JDK_H_
