// PREFIX/lib/tenon/NAME/jdk is shaped like a JDK, to serve as JAVA_HOME. Its
// commands are links to the launcher, and all else in it is a link into a real
// JDK. runtimes/tenon-jdk makes it.

#ifndef TENON_RUNTIMES_JDK_FOLDER_H_
#define TENON_RUNTIMES_JDK_FOLDER_H_

#include <span>
#include <string>

namespace tenon::runtimes {

// If `command` is in such a folder, the process becomes the JDK's command of
// that name, on the runtime NAME. Its java.home is the folder, so a VM that it
// forks comes back here.
void ForwardIfInJdkFolder(const std::string& command,
                          std::span<char*> arguments);

}  // namespace tenon::runtimes

#endif  // TENON_RUNTIMES_JDK_FOLDER_H_
