#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "vm/settings/class_options.h"
#include "vm/settings/flags.h"
#include "vm/settings/foreign_flags.h"
#include "vm/settings/log_options.h"
#include "vm/settings/log_output.h"
#include "vm/settings/logs.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"

namespace tenon::vm {
namespace {

using Texts = std::vector<std::string>;

TEST(Text, ConvertsSupplementaryCharactersBothWays) {
  // U+10000, a character of three bytes that begins as a surrogate does, and
  // U+10FFFF.
  const std::string standard = "<\xf0\x90\x80\x80\xed\x9f\xbf\xf4\x8f\xbf\xbf>";
  const std::string modified =
      "<\xed\xa0\x80\xed\xb0\x80\xed\x9f\xbf\xed\xaf\xbf\xed\xbf\xbf>";
  EXPECT_EQ(ToModifiedUtf8(standard), modified);
  EXPECT_EQ(ToStandardUtf8(modified), standard);
  EXPECT_EQ(ToModifiedUtf8(modified), modified);
  EXPECT_EQ(ToStandardUtf8(standard), standard);
}

TEST(Text, LeavesBrokenCharactersAlone) {
  for (const std::string text :
       {"\xed\xa0\x80", "\xed\xb0\x80\xed\xa0\x80", "\xed", "\xf0\x90\x80"}) {
    EXPECT_EQ(ToStandardUtf8(text), text);
    EXPECT_EQ(ToModifiedUtf8(text), text);
  }
}

TEST(Text, SuggestsOnlyANameThatIsClose) {
  constexpr std::string_view kNames[] = {"MinHeapSize", "MaxHeapSize", "gc"};
  EXPECT_EQ(ClosestName("maxheapsiz", kNames), "MaxHeapSize");
  EXPECT_EQ(ClosestName("gcc", kNames), "gc");
  EXPECT_EQ(ClosestName("xy", kNames), "");
  EXPECT_EQ(ClosestName("MaxStackDepth", kNames), "");
}

TEST(Text, ADoubledPercentSignEscapesTheProcessId) {
  EXPECT_EQ(WithProcessId("%p-%%p-%q%"), std::to_string(getpid()) + "-%p-%q%");
}

TEST(Assertions, TheNarrowestDirectiveWinsAndThenTheLatest) {
  const AssertionOptions wishes = {
      .classes = {{"a.b.C", false}, {"a.b.C", true}},
      .packages = {{"a.b", false}, {"a", true}, {"", true}}};
  EXPECT_TRUE(wishes.DesiredStatus("a/b/C", false));
  EXPECT_FALSE(wishes.DesiredStatus("a/b/C$Inner", false));
  EXPECT_FALSE(wishes.DesiredStatus("a/b/c/D", false));
  EXPECT_TRUE(wishes.DesiredStatus("a/bb/D", true));
  EXPECT_TRUE(wishes.DesiredStatus("Unnamed", false));
  EXPECT_FALSE(wishes.DesiredStatus("other/D", false));
}

TEST(Assertions, SystemClassesHaveTheirOwnDefault) {
  AssertionOptions wishes;
  wishes.by_default = true;
  EXPECT_TRUE(wishes.DesiredStatus("a/B", false));
  EXPECT_FALSE(wishes.DesiredStatus("a/B", true));
}

TEST(Options, TheBootPathGrowsWithItsProperty) {
  AppendToBootPath("a.jar::b");
  AppendToBootPath("c");
  EXPECT_EQ(class_options().boot_append_path, (Texts{"a.jar", "b", "c"}));
  EXPECT_EQ(*options().Property("jdk.boot.class.path.append"), "a.jar::b:c");
}

TEST(Options, AFlagIsGivenByItsWholeNameOrItsShortForm) {
  options().arguments = {"-Xmx1g", "-XX:-PrintGCDetails", "-XX:NewSize=1m",
                         "-DPrintGC=1"};
  for (const char* name : {"MaxHeapSize", "PrintGCDetails", "NewSize"}) {
    EXPECT_TRUE(WasFlagGiven(name)) << name;
  }
  EXPECT_FALSE(WasFlagGiven("PrintGC"));
  EXPECT_FALSE(WasFlagGiven("InitialHeapSize"));
}

Texts UnmetAfter(const Texts& settings) {
  ForeignFlags flags;
  for (const std::string& setting : settings) {
    EXPECT_EQ(flags.Take(setting).value_or(""), "");
  }
  return flags.unmet();
}

TEST(ForeignFlags, HintsAndWhatHoldsAnywayAreMet) {
  EXPECT_EQ(UnmetAfter({"-TieredCompilation", "AVX3Threshold=1k",
                        "+CompactStrings", "BCEATraceLevel=0k"}),
            Texts());
}

TEST(ForeignFlags, TheLastSettingDecidesWhatIsUnmet) {
  EXPECT_EQ(UnmetAfter({"-CompactStrings", "+CITime", "BCEATraceLevel=1",
                        "BCEATraceLevel=2", "-CITime", "LogFile=vm.log"}),
            (Texts{"-CompactStrings", "BCEATraceLevel", "LogFile"}));
}

TEST(ForeignFlags, RefusesTheWrongForm) {
  for (const char* setting :
       {"AVX3Threshold=many", "+AVX3Threshold", "TieredCompilation=1"}) {
    EXPECT_TRUE(ForeignFlags().Take(setting)) << setting;
  }
}

class Logging : public testing::Test {
 protected:
  Logging() {
    mkdtemp(folder_.data());
    ConfigureLog("-Xlog:disable");
    options().unsupported.clear();
  }

  static std::string Configure(const std::string& option) {
    return ConfigureLog(option).value_or("");
  }
  std::string Read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder_ + "/" + name).rdbuf();
    return text.str();
  }

  std::string folder_ = testing::TempDir() + "/XXXXXX";
};

TEST_F(Logging, ASelectionMatchesExactlyItsTagsInAnyOrder) {
  ASSERT_EQ(Configure("-Xlog:gc,LOAD+class"), "");
  EXPECT_TRUE(IsLoggedOnStandardOutput("gc"));
  EXPECT_TRUE(IsLoggedOnStandardOutput("class,load"));
  EXPECT_FALSE(IsLoggedOnStandardOutput("gc,heap"));
  EXPECT_FALSE(IsLoggedOnStandardOutput("redefine,class,load"));
  EXPECT_TRUE(logs.classes.enabled());
  EXPECT_FALSE(logs.redefinitions.enabled());
}

TEST_F(Logging, TheLastSelectionThatMatchesCounts) {
  ASSERT_EQ(Configure("-Xlog:gc*,gc+heap=off"), "");
  EXPECT_TRUE(IsLoggedOnStandardOutput("gc,phases"));
  EXPECT_FALSE(IsLoggedOnStandardOutput("gc,heap"));
  EXPECT_FALSE(IsLoggedOnStandardOutput("gc,age"));
  ASSERT_EQ(Configure("-Xlog:gc*=debug"), "");
  EXPECT_TRUE(IsLoggedOnStandardOutput("gc,heap"));
  EXPECT_TRUE(IsLoggedOnStandardOutput("gc,age"));
  ASSERT_EQ(Configure("-Xlog:disable"), "");
  EXPECT_FALSE(logs.collections.enabled());
}

TEST_F(Logging, TheCollectorFormatsDetailsOnlyIfTheyAreWanted) {
  ASSERT_EQ(Configure("-Xlog:gc"), "");
  EXPECT_FALSE(logs.collection_details.enabled());
  ASSERT_EQ(Configure("-Xlog:gc+heap"), "");
  EXPECT_TRUE(logs.collection_details.enabled());
}

TEST_F(Logging, NotesTagsThatItHasNoLinesFor) {
  ASSERT_EQ(Configure("-Xlog:gc,jit,os=off"), "");
  EXPECT_EQ(options().unsupported, Texts{"-Xlog:jit"});
}

TEST_F(Logging, NamesThePartThatIsWrong) {
  for (const auto [option, complaint] :
       {std::pair("-Xlog:safepont", "Did you mean 'safepoint'?"),
        std::pair("-Xlog:gc=loud", "Invalid level 'loud'"),
        std::pair("-Xlog:gc::pid,when", "Invalid decorator 'when'"),
        std::pair("-Xlog:gc:::filesize=big", "option 'filesize=big'")}) {
    EXPECT_NE(Configure(option).find(complaint), std::string::npos) << option;
  }
}

TEST_F(Logging, EachFileGetsItsOwnLinesAndDecorators) {
  ASSERT_EQ(Configure("-Xlog:gc*:file=\"" + folder_ + "/a:b\":tags,level"), "");
  ASSERT_EQ(Configure("-Xlog:gc:" + folder_ + "/c:none"), "");
  logs.collections.Info("gc", "one");
  logs.collections.Info("gc,heap", "two");
  EXPECT_EQ(Read("a:b"), "[info][gc] one\n[info][gc,heap] two\n");
  EXPECT_EQ(Read("c"), "one\n");
  EXPECT_FALSE(IsLoggedOnStandardOutput("gc"));
}

TEST_F(Logging, AFullFileTakesAFreeNumberOrTheOldest) {
  std::ofstream(folder_ + "/log") << "earlier\n";
  LogOutput output(folder_ + "/log");
  ASSERT_FALSE(output.SetDecorators("none"));
  ASSERT_FALSE(output.SetOptions("filecount=2,filesize=4"));
  ASSERT_FALSE(output.Open());
  for (const char* line : {"a", "b", "c", "d"}) output.Write("gc", line);
  EXPECT_EQ(Read("log.0"), "earlier\n");
  EXPECT_EQ(Read("log.1"), "a\nb\n");

  std::filesystem::last_write_time(
      folder_ + "/log.1", std::filesystem::last_write_time(folder_ + "/log.0") -
                              std::chrono::hours(1));
  output.Write("gc", "e");
  EXPECT_EQ(Read("log.0"), "earlier\n");
  EXPECT_EQ(Read("log.1"), "c\nd\n");
  EXPECT_EQ(Read("log"), "e\n");
}

}  // namespace
}  // namespace tenon::vm
