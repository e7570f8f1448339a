#include <jni.h>

#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "vm/boot/command_line.h"
#include "vm/boot/flags.h"
#include "vm/settings/class_options.h"
#include "vm/settings/options.h"

namespace tenon::vm {
namespace {

using Texts = std::vector<std::string>;

// No VM is started.
class CommandLine : public testing::Test {
 protected:
  CommandLine() {
    unsetenv("JAVA_TOOL_OPTIONS");
    unsetenv("_JAVA_OPTIONS");
  }

  // Starts afresh. Returns what is wrong.
  std::string Parse(Texts words) {
    options() = {};
    class_options() = {};
    start_flags() = {};
    boot_ = {};
    std::vector<JavaVMOption> list(words.size());
    for (size_t i = 0; i < words.size(); ++i) list[i] = {words[i].data()};
    return ParseCommandLine({JNI_VERSION_24, static_cast<jint>(list.size()),
                             list.data(), JNI_FALSE},
                            boot_)
        .value_or("");
  }
  static std::string Property(const char* key) {
    const std::string* value = options().Property(key);
    return value != nullptr ? *value : "(unset)";
  }
  static std::string Write(const char* name, const char* text) {
    const std::string path = testing::TempDir() + "/" + name;
    std::ofstream(path) << text;
    return path;
  }

  BootOptions boot_;
};

TEST_F(CommandLine, OneVariableComesBeforeItAndTheOtherAfter) {
  setenv("JAVA_TOOL_OPTIONS", "-Da='tool option' -Db=tool -Dc=tool", 1);
  setenv("_JAVA_OPTIONS", "-Dc=last", 1);
  ASSERT_EQ(Parse({"-Db=x=y", "-Dc=line", "-Dd"}), "");
  EXPECT_EQ(Property("a"), "tool option");
  EXPECT_EQ(Property("b"), "x=y");
  EXPECT_EQ(Property("c"), "last");
  EXPECT_EQ(Property("d"), "");
  setenv("_JAVA_OPTIONS", "\"", 1);
  EXPECT_EQ(Parse({}), "Unmatched quote in _JAVA_OPTIONS");
}

TEST_F(CommandLine, FilesOfOptionsStandInPlaceAndTheLaunchersOwnAreLeftOut) {
  ASSERT_EQ(
      Parse(
          {"-Da",
           "-XX:VMOptionsFile=" + Write("options", "\xef\xbb\xbf-Db\n'-Dc d'"),
           "-Djava.class.path=x",
           "-XX:Flags=" +
               Write("flags", " # It's a note\n+DisableExplicitGC #+No\n"),
           "-XX:Flags=" + Write("empty", ""), "-De"}),
      "");
  EXPECT_EQ(options().arguments,
            (Texts{"-Da", "-Db", "-Dc d", "-XX:+DisableExplicitGC", "-De"}));
}

TEST_F(CommandLine, OfAFlagAndItsShortFormTheLaterCounts) {
  ASSERT_EQ(
      Parse({"-XX:MaxHeapSize=1g", "-Xmx2g", "-Xms1m", "-XX:InitialHeapSize=2m",
             "-Xss2m", "-XX:ThreadStackSize=512", "-Xss0", "-Xcomp",
             "-XX:TieredStopAtLevel=0"}),
      "");
  EXPECT_EQ(boot_.memory.maximum_size, GiB(2));
  EXPECT_EQ(boot_.memory.initial_size, Bytes(0));  // It is left to the flag.
  EXPECT_EQ(options().stack_size, KiB(512));
  EXPECT_EQ(boot_.mode, compiler::Mode::kInterpretOnly);
}

TEST_F(CommandLine, EachKindOfModuleOptionIsNumberedByItself) {
  ASSERT_EQ(
      Parse({"--add-modules=a", "--add-opens=b", "-javaagent:c.jar=d",
             "--module-path=e", "--module-path=f", "-Djdk.module.main=g"}),
      "");
  EXPECT_EQ(Property("jdk.module.addmods.0"), "a");
  EXPECT_EQ(Property("jdk.module.addmods.1"), "java.instrument");
  EXPECT_EQ(Property("jdk.module.addopens.0"), "b");
  EXPECT_EQ(Property("jdk.module.path"), "f");
  EXPECT_EQ(options().java_agents, Texts{"c.jar=d"});
}

TEST_F(CommandLine, AssertionsAreForAllForAPackageOrForAClass) {
  ASSERT_EQ(Parse({"-ea", "-da:p...", "-enableassertions:p.A", "-da:...",
                   "-esa", "-dsa"}),
            "");
  std::string enabled;
  for (const char* name : {"p/A", "p/B", "q/C", "D"}) {
    if (options().assertions.DesiredStatus(name, false)) enabled += name;
  }
  EXPECT_EQ(enabled, "p/Aq/C");
  EXPECT_FALSE(options().assertions.system_by_default);
}

TEST_F(CommandLine, TheLastWordOnUnknownOptionsHoldsForEarlierOnesToo) {
  Texts words = {"-Xnothing", "-XX:+Nothing",
                 "-XX:+IgnoreUnrecognizedVMOptions"};
  ASSERT_EQ(Parse(words), "");
  EXPECT_EQ(options().ignored, (Texts{"-Xnothing", "-XX:+Nothing"}));
  words.emplace_back("-XX:-IgnoreUnrecognizedVMOptions");
  EXPECT_EQ(Parse(words), "Unrecognized option: -Xnothing");
}

TEST_F(CommandLine, HotSpotsOptionsAreUnsupportedOnlyIfTheyAskForSomething) {
  ASSERT_EQ(
      Parse({"-Xdebug", "-Xnoclassgc", "-XX:+CompactStrings", "-XX:+CITime"}),
      "");
  EXPECT_EQ(options().unsupported, (Texts{"-Xnoclassgc", "-XX:+CITime"}));
  EXPECT_EQ(options().ignored.size(), 4);
}

TEST_F(CommandLine, AMistakeIsNamed) {
  const std::pair<Texts, const char*> mistakes[] = {
      {{"-Xmx0"}, "Invalid maximum heap size: -Xmx0"},
      {{"-Xms1x"}, "Invalid initial heap size: -Xms1x"},
      {{"-Xss143k"}, "Specify at least 144k"},
      {{"-XX:ThreadStackSize=2m"}, "Invalid thread stack size"},
      {{"-XX:+DisableExplicitCG"}, "DisableExplicitGC"},
      {{"-early"}, "Unrecognized option: -early"},
      {{"--patch-module=m"}, "Missing '='"},
      {{"--patch-module=m=a", "--patch-module=m=b"}, "m more than once"},
      {{"-XX:+UseZGC", "-XX:+UseG1GC"}, "Multiple garbage collectors"},
      {{"-agentlib:jdwp", "-Xshare:dump"}, "with a native agent"},
      {{"-Djava.ext.dirs=x"}, "use the class path"},
      {{"--sun-misc-unsafe-memory-access=no"}, "the choices are"},
      {{"-XX:VMOptionsFile=" + testing::TempDir() + "/absent"},
       "Could not open"}};
  for (const auto& [words, complaint] : mistakes) {
    const std::string problem = Parse(words);
    EXPECT_NE(problem.find(complaint), std::string::npos)
        << words[0] << ": " << problem;
  }
}

}  // namespace
}  // namespace tenon::vm
