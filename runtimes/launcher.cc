// The command of every runtime. It hands its arguments to the JDK's launcher
// library, libjli, so the command line is exactly that of `java`, and adds one
// option that makes libjli load this runtime's libjvm.so. Nothing goes through
// the environment, where child processes would inherit it.
//
// PREFIX/bin/NAME uses the library in PREFIX/lib/tenon/NAME, unless a flag asks
// for the collector of a runtime beside it. In a JDK-shaped folder, the tarball
// or a linked image, it is the JDK's command whose name it has.

#include <dlfcn.h>
#include <jni.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtimes/jdk_folder.h"
#include "vm/launch/jdk.h"
#include "vm/launch/option_words.h"
#include "vm/launch/runtime_flags.h"

namespace tenon::runtimes {
namespace {

using vm::Jdk;
using vm::kCollectorFlags;

constexpr std::string_view kVmOption = "-XXaltjvm=";

[[noreturn]] void Fail(const std::string& message) {
  std::fprintf(stderr, "Error: %s\n", message.c_str());
  std::exit(1);
}

// The functions of libjli that the JDK's own commands call.
class LauncherLibrary {
 public:
  // The symbols are global because the VM finds the JDK through them.
  LauncherLibrary(const Jdk& jdk, const JdkCommand& command)
      : jdk_(jdk),
        command_(command),
        handle_(dlopen((jdk.home + "/lib/libjli.so").c_str(),
                       RTLD_LAZY | RTLD_GLOBAL)) {
    if (handle_ == nullptr) Fail(dlerror());
  }

  // Adds JDK_JAVA_OPTIONS, and replaces each @argfile by what it holds.
  std::vector<char*> Expand(int argc, char** argv) const {
    Call<void>("JLI_InitArgProcessing", jboolean{!command_.is_java()},
               /*disable_argfiles=*/jboolean{!command_.expands_argfiles});
    std::vector<char*> arguments = {argv[0]};
    auto append = [&](const List* list) {
      arguments.insert(arguments.end(), list->elements,
                       list->elements + list->size);
    };
    auto* options = Call<List*>("JLI_List_new", size_t{8});
    Call<jboolean>("JLI_AddArgsFromEnvVar", options, "JDK_JAVA_OPTIONS");
    append(options);
    for (int i = 1; i < argc; ++i) {
      if (auto* expansion = Call<List*>("JLI_PreprocessArg", argv[i],
                                        /*expand_source_option=*/kTrue)) {
        append(expansion);
      } else {
        arguments.push_back(argv[i]);
      }
    }
    return arguments;
  }

  // Runs the program to its end, and returns the exit status.
  int Launch(const std::string& name, std::vector<char*> arguments) const {
    const int argc = static_cast<int>(arguments.size());
    arguments.push_back(nullptr);
    const std::vector<const char*>& built_in = command_.built_in_arguments;
    return Call<int>("JLI_Launch", argc, arguments.data(),
                     static_cast<int>(built_in.size()), built_in.data(),
                     /*built-in class path*/ 0, nullptr, jdk_.version.c_str(),
                     /*unused*/ "0.0", name.c_str(), name.c_str(),
                     jboolean{!command_.is_java()},
                     jboolean{command_.expands_wildcards},
                     /*windowed=*/kFalse, /*unused*/ jint{0});
  }

 private:
  static constexpr jboolean kFalse = JNI_FALSE;
  static constexpr jboolean kTrue = JNI_TRUE;

  struct List {
    char** elements;
    size_t size;
    size_t capacity;
  };

  template <typename Result, typename... Arguments>
  Result Call(const char* name, Arguments... arguments) const {
    void* function = dlsym(handle_, name);
    if (function == nullptr) Fail(dlerror());
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }

  const Jdk& jdk_;
  const JdkCommand& command_;
  void* handle_;
};

bool TakesSeparateValue(std::string_view option) {
  constexpr const char* kOptions[] = {"-cp",
                                      "-classpath",
                                      "--class-path",
                                      "-p",
                                      "--module-path",
                                      "-m",
                                      "--module",
                                      "-d",
                                      "--describe-module",
                                      "--source",
                                      "--add-exports",
                                      "--add-modules",
                                      "--add-opens",
                                      "--add-reads",
                                      "--enable-native-access",
                                      "--limit-modules",
                                      "--patch-module",
                                      "--upgrade-module-path"};
  return std::ranges::find(kOptions, option) != std::end(kOptions);
}

// libjli takes its choice of VM from the last option that makes one, and
// `-server` means HotSpot. So ours goes exactly where its search ends: at the
// first argument that is neither an option nor an option's value, or for a
// tool at the last.
void SelectVm(const JdkCommand& command, char* option,
              std::vector<char*>& arguments) {
  if (!command.is_java()) return arguments.push_back(option);
  auto end = arguments.begin() + 1;
  while (end != arguments.end() && **end == '-') {
    const int length = TakesSeparateValue(*end) ? 2 : 1;
    if (arguments.end() - end < length) break;  // libjli reports this.
    end += length;
  }
  arguments.insert(end, option);
}

// Follows the flags that choose a collector, in the order that the VM reads
// them. It is the VM that reports any mistake in them.
class RuntimeChooser {
 public:
  RuntimeChooser(const JdkCommand& command,
                 const std::vector<char*>& arguments) {
    ReadVariable("JAVA_TOOL_OPTIONS");
    if (command.is_java()) {
      for (size_t i = 1; i < arguments.size() && !StartsProgram(arguments[i]);
           i += TakesSeparateValue(arguments[i]) ? 2 : 1) {
        Read(arguments[i]);
      }
    } else {
      for (const std::string_view argument : arguments) {
        if (argument.starts_with("-J")) Read(argument.substr(2));
      }
    }
    ReadVariable("_JAVA_OPTIONS");
  }

  // Empty if no flag is on.
  std::string_view runtime() const {
    const auto* on = std::ranges::find(choice_, true);
    return on == choice_.end() ? ""
                               : kCollectorFlags[on - choice_.begin()].runtime;
  }

 private:
  static bool StartsProgram(std::string_view argument) {
    return !argument.starts_with('-') || argument == "-m" ||
           argument == "--module" || argument.starts_with("--module=");
  }

  void Read(std::string_view option) {
    constexpr std::string_view kOn = "-XX:+";
    if (!option.starts_with(kOn) && !option.starts_with("-XX:-")) return;
    for (size_t i = 0; i < choice_.size(); ++i) {
      if (option.substr(kOn.size()) == kCollectorFlags[i].name) {
        choice_[i] = option.starts_with(kOn);
      }
    }
  }

  void ReadVariable(const char* name) {
    const char* value = secure_getenv(name);
    if (value == nullptr) return;
    if (const auto words = vm::SplitWords(value)) {
      for (const std::string& word : *words) Read(word);
    }
  }

  vm::CollectorChoice choice_ = {};
};

bool HasLibrary(const std::string& folder) {
  return access((folder + "/libjvm.so").c_str(), R_OK) == 0;
}

std::string OwnPath() {
  char path[PATH_MAX];
  const ssize_t length = readlink("/proc/self/exe", path, sizeof(path));
  if (length < 0) {
    Fail(std::string("cannot read /proc/self/exe: ") + std::strerror(errno));
  }
  return {path, static_cast<size_t>(length)};
}

std::string Parent(const std::string& path) {
  return path.substr(0, path.rfind('/'));
}

std::string BaseName(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

// An assembly that no flag names was chosen on purpose, and stays. So does this
// one if the other is not installed. The VM then warns.
std::string FolderForCollector(const std::string& own,
                               const RuntimeChooser& chooser) {
  if (chooser.runtime().empty() ||
      std::ranges::count(kCollectorFlags, BaseName(own),
                         &vm::CollectorFlag::runtime) == 0) {
    return own;
  }
  const std::string other = Parent(own) + "/" + std::string(chooser.runtime());
  return HasLibrary(other) ? other : own;
}

// A runtime starts its archive's writer as `java -XXaltjvm=FOLDER`, from its
// java.home. HotSpot has no jdk-home.
std::optional<std::string> RuntimeNamedBy(std::string_view option) {
  if (!option.starts_with(kVmOption)) return std::nullopt;
  std::string folder(option.substr(kVmOption.size()));
  if (access((folder + "/jdk-home").c_str(), F_OK) != 0) return std::nullopt;
  return folder;
}

Jdk JdkBehind(const std::string& home) {
  std::string ignored;
  if (auto jdk = vm::ExamineJdk(home, "", ignored)) return *jdk;
  if (!JdkFolderOf(home + "/bin/java")) {
    Fail(home + " lacks lib/libjli.so, or the `release` file of a JDK 25");
  }
  Fail("the JDK that " + home +
       " is linked to is not there. To link it to a JDK 25, run:\n  " +
       home.substr(0, home.rfind("/lib/tenon/")) + "/bin/tenon-jdk JDK");
}

Jdk JdkFor(const std::string& folder) {
  std::string error;
  if (auto jdk = vm::FindJdk(folder, error)) return *jdk;
  Fail(error);
}

struct Place {
  std::optional<std::string> home;  // If this is one of a JDK's commands.
  std::string runtime;              // The folder of its libjvm.so.
};

Place PlaceOf(const std::string& command) {
  if (auto home = JdkFolderOf(command)) return {home, Parent(*home)};
  const std::string top = Parent(Parent(command));
  const std::string name = BaseName(command);
  if (!FindJdkCommand(name)) return {{}, top + "/lib/tenon/" + name};
  const std::string library = top + "/lib/server/libjvm.so";
  char real[PATH_MAX];
  return {top,
          Parent(realpath(library.c_str(), real) != nullptr ? real : library)};
}

int Main(int argc, char** argv) {
  const std::string path = OwnPath();
  const std::string name = BaseName(path);
  const auto [home, own] = PlaceOf(path);
  if (!HasLibrary(own)) {
    Fail("cannot read " + own + "/libjvm.so: " + std::strerror(errno));
  }
  const Jdk jdk = home ? JdkBehind(*home) : JdkFor(own);
  std::optional<JdkCommand> command = FindJdkCommand(home ? name : "java");
  if (!command) {
    Fail("Tenon has only the standard commands of JDK 25. This one is " +
         jdk.home + "/bin/" + name);
  }

  const LauncherLibrary launcher(jdk, *command);
  std::vector<char*> arguments = launcher.Expand(argc, argv);
  const std::optional<std::string> named =
      home && argc > 1 ? RuntimeNamedBy(argv[1]) : std::nullopt;
  const std::string prefix = command->is_java() ? "" : "-J";
  const std::string runtime =
      named ? *named
            : FolderForCollector(own, RuntimeChooser(*command, arguments));
  std::string vm_option = prefix + std::string(kVmOption) + runtime;
  SelectVm(*command, vm_option.data(), arguments);
  std::string home_option;
  if (home) {
    home_option = prefix + "-Djava.home=" + *home;
    arguments.insert(arguments.begin() + 1, home_option.data());
  }
  std::string linker;
  if (command->needs_linker) {
    linker = runtime + "/linker.jar";
    if (access(linker.c_str(), R_OK) != 0) {
      Fail("cannot read " + linker + ": " + std::strerror(errno));
    }
    std::vector<const char*>& words = command->built_in_arguments;
    words.insert(words.begin(), {"-cp", linker.c_str()});
  }
  return launcher.Launch(name, arguments);
}

}  // namespace
}  // namespace tenon::runtimes

int main(int argc, char** argv) { return tenon::runtimes::Main(argc, argv); }
