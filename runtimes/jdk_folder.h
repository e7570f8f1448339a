// PREFIX/lib/tenon/NAME/jdk is shaped like a JDK, to serve as JAVA_HOME. Its
// commands are hard links to the launcher, its lib/server/libjvm.so is the
// runtime NAME, and all else in it is a link into a real JDK. It is the
// java.home of its commands, so a VM that one starts comes back here.
// runtimes/tenon-jdk makes it, and gives it a `release` file of its own.

#ifndef TENON_RUNTIMES_JDK_FOLDER_H_
#define TENON_RUNTIMES_JDK_FOLDER_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::runtimes {

// The folder, if `command` is the path of a command in one.
std::optional<std::string> JdkFolderOf(std::string_view command);

// All that sets one of a JDK's commands apart from the others.
struct JdkCommand {
  // Those of `java` are none, and it alone takes VM options without -J.
  std::vector<const char*> built_in_arguments = {};
  bool expands_wildcards = true;  // In the class path.
  bool expands_argfiles = true;
  // Its main class is in the runtime's linker.jar; see runtimes/linker.
  bool needs_linker = false;

  bool is_java() const { return built_in_arguments.empty(); }
};

// Nothing if JDK 25 has no such command.
std::optional<JdkCommand> FindJdkCommand(std::string_view name);

}  // namespace tenon::runtimes

#endif  // TENON_RUNTIMES_JDK_FOLDER_H_
