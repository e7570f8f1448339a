// Where this runtime and its JDK are installed.

#ifndef TENON_VM_SETTINGS_INSTALLATION_H_
#define TENON_VM_SETTINGS_INSTALLATION_H_

#include <optional>
#include <string>

namespace tenon::vm {

// That of libjvm.so.
std::string LibraryFolder();

// The JDK to run on: that of -Djava.home, else that of the launcher, else the
// one that this library is in, else what FindJdk finds. If there is none,
// `error` says why.
std::optional<std::string> FindJavaHome(std::string& error);

// What starts another VM on the JDK that is in use.
std::string JavaCommand();

// The file with the options of `jlink --add-options`, if this runtime is in an
// image that was given any.
std::optional<std::string> LinkedOptionsFile();

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_INSTALLATION_H_
