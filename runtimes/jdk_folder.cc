#include "runtimes/jdk_folder.h"

#include <algorithm>
#include <cstdint>

namespace tenon::runtimes {
namespace {

enum Trait : uint8_t {
  kWildcards = 1,
  kArgfiles = 2,
  kAllModules = 4,
  kConsole = 8,
  kMakesImages = 16,
};

// Without pointers, the table adds no relocation to a start.
struct Tool {
  char name[12];
  char main_class[60];
  uint8_t traits = 0;
};

constexpr Tool kTools[] = {
    {"jar", "jdk.jartool/sun.tools.jar.Main"},
    {"jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main"},
    {"javac", "jdk.compiler/com.sun.tools.javac.Main",
     kWildcards | kAllModules},
    {"javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main",
     kWildcards | kAllModules},
    {"javap", "jdk.jdeps/com.sun.tools.javap.Main", kWildcards},
    {"jcmd", "jdk.jcmd/sun.tools.jcmd.JCmd"},
    {"jconsole", "jdk.jconsole/sun.tools.jconsole.JConsole",
     kAllModules | kConsole},
    {"jdb", "jdk.jdi/com.sun.tools.example.debug.tty.TTY"},
    {"jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main", kWildcards},
    {"jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main", kWildcards},
    {"jfr", "jdk.jfr/jdk.jfr.internal.tool.Main", kWildcards},
    {"jhsdb", "jdk.hotspot.agent/sun.jvm.hotspot.SALauncher"},
    {"jimage", "jdk.jlink/jdk.tools.jimage.Main", kArgfiles},
    {"jinfo", "jdk.jcmd/sun.tools.jinfo.JInfo"},
    {"jlink", "", kWildcards | kArgfiles | kMakesImages},
    {"jmap", "jdk.jcmd/sun.tools.jmap.JMap"},
    {"jmod", "jdk.jlink/jdk.tools.jmod.Main", kWildcards | kArgfiles},
    {"jnativescan", "jdk.jdeps/com.sun.tools.jnativescan.Main", kWildcards},
    {"jpackage", "", kMakesImages},
    {"jps", "jdk.jcmd/sun.tools.jps.Jps"},
    {"jrunscript", "java.scripting/com.sun.tools.script.shell.Main",
     kAllModules},
    {"jshell", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider",
     kWildcards},
    {"jstack", "jdk.jcmd/sun.tools.jstack.JStack"},
    {"jstat", "jdk.jcmd/sun.tools.jstat.Jstat"},
    {"jstatd", "jdk.jstatd/sun.tools.jstatd.Jstatd"},
    {"jwebserver", "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer"},
    {"keytool", "java.base/sun.security.tools.keytool.Main"},
    {"rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl"},
    {"serialver", "jdk.compiler/sun.tools.serialver.SerialVer", kWildcards},
};

std::string_view Parent(std::string_view path) {
  return path.substr(0, path.rfind('/'));
}

}  // namespace

std::optional<std::string> JdkFolderOf(std::string_view command) {
  const std::string_view home = Parent(Parent(command));
  if (!Parent(command).ends_with("/jdk/bin") ||
      !Parent(Parent(home)).ends_with("/lib/tenon")) {
    return std::nullopt;
  }
  return std::string(home);
}

std::optional<JdkCommand> FindJdkCommand(std::string_view name) {
  if (name == "java") return JdkCommand();
  const Tool* tool = std::ranges::find_if(
      kTools, [name](const Tool& each) { return name == each.name; });
  if (tool == std::end(kTools)) return std::nullopt;
  JdkCommand command = {.expands_wildcards = (tool->traits & kWildcards) != 0,
                        .expands_argfiles = (tool->traits & kArgfiles) != 0};
  std::vector<const char*>& words = command.built_in_arguments;
  if ((tool->traits & kMakesImages) != 0) {
    command.needs_linker = true;
    words = {"-J--add-exports=jdk.jlink/jdk.tools.jlink.internal=ALL-UNNAMED",
             "-J--add-exports=jdk.jlink/jdk.tools.jlink.plugin=ALL-UNNAMED",
             "tenon.linker.Linker", tool->name};
    return command;
  }
  if ((tool->traits & kConsole) != 0) {
    words = {"-J--add-opens=java.base/java.io=jdk.jconsole",
             "-J-Djconsole.showOutputViewer",
             "-J-Djdk.attach.allowAttachSelf=true"};
  }
  if ((tool->traits & kAllModules) != 0) {
    words.push_back("-J--add-modules=ALL-DEFAULT");
  }
  words.insert(words.end(), {"-J-Xms8m", "-m", tool->main_class});
  return command;
}

}  // namespace tenon::runtimes
