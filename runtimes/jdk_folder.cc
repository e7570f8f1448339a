#include "runtimes/jdk_folder.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

namespace tenon::runtimes {
namespace {

std::string Parent(const std::string& path) {
  return path.substr(0, path.rfind('/'));
}

std::string BaseName(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace

void ForwardIfInJdkFolder(const std::string& command,
                          std::span<char*> arguments) {
  if (!std::string_view(command)
           .substr(0, command.rfind('/'))
           .ends_with("/jdk/bin")) {
    return;
  }
  const std::string home = Parent(Parent(command));
  const std::string library = Parent(home);
  if (!Parent(library).ends_with("/lib/tenon")) return;
  const std::string prefix = Parent(Parent(Parent(library)));
  const std::string name = BaseName(command);
  if (access((home + "/lib/libjli.so").c_str(), R_OK) != 0) {
    std::fprintf(stderr,
                 "Error: the JDK that %s is linked to is not there. To link it "
                 "to a JDK 25, run:\n  %s/bin/tenon-jdk JDK\n",
                 home.c_str(), prefix.c_str());
    std::exit(1);
  }

  const std::string dash_j = name == "java" ? "" : "-J";
  std::string set_home = dash_j + "-Djava.home=" + home;
  std::string set_vm = "-J-XXaltjvm=" + library;
  std::string program = home + "/lib/../bin/" + name;
  std::vector<char*> words(arguments.begin(), arguments.end());
  words.insert(words.begin() + 1, set_home.data());
  if (name != "java") {
    words.push_back(set_vm.data());  // The last choice of VM counts.
  } else if (arguments.size() < 2 ||
             !std::string_view(arguments[1]).starts_with("-XXaltjvm=")) {
    // Otherwise a VM is named already, as when one starts its archive's dumper.
    program = prefix + "/bin/" + BaseName(library);
  }
  words.push_back(nullptr);
  execv(program.c_str(), words.data());
  std::fprintf(stderr, "Error: cannot run %s: %s\n", program.c_str(),
               std::strerror(errno));
  std::exit(1);
}

}  // namespace tenon::runtimes
