#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "vm/launch/jdk.h"
#include "vm/launch/option_words.h"

namespace tenon::vm {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

TEST(SplitWords, SplitsAtEveryKindOfWhiteSpace) {
  EXPECT_EQ(SplitWords(" a\tb\r\n c\v\fd "), (Words{"a", "b", "c", "d"}));
  EXPECT_EQ(SplitWords(" \n"), Words());
}

TEST(SplitWords, QuotesMayStandAnywhereInAWord) {
  EXPECT_EQ(SplitWords(R"(-Da="x y"z 'it"s' "it's" '' a\ b)"),
            (Words{"-Da=x yz", "it\"s", "it's", "", "a\\", "b"}));
  EXPECT_FALSE(SplitWords("a 'b"));
  EXPECT_FALSE(SplitWords("\"b'"));
}

class FindingJdks : public testing::Test {
 protected:
  FindingJdks() {
    std::string pattern = testing::TempDir() + "/XXXXXX";
    root_ = fs::canonical(mkdtemp(pattern.data()));
    unsetenv("JAVA_HOME");
  }

  std::string MakeJdk(const std::string& version) {
    const std::string home = root_ + "/" + version;
    fs::create_directories(home + "/lib");
    std::ofstream(home + "/lib/libjli.so") << "";
    std::ofstream(home + "/release")
        << "JAVA_VERSION_DATE=\"2025\"\r\nJAVA_VERSION=\"" << version
        << "\"\r\n";
    return home;
  }
  void Record(const std::string& home) {
    std::ofstream(root_ + "/jdk-home") << home << "\n";
  }
  Jdk Examine(const std::string& home) {
    return ExamineJdk(home, "It is", error_).value_or(Jdk());
  }
  Jdk Find() { return FindJdk(root_, error_).value_or(Jdk()); }

  std::string root_;
  std::string error_;
};

TEST_F(FindingJdks, OnlyTheFeatureReleaseCounts) {
  for (const std::string version : {"25", "25.0.2", "25-ea", "25+36"}) {
    EXPECT_EQ(Examine(MakeJdk(version)).version, version);
  }
  EXPECT_EQ(error_, "");
  for (const std::string version : {"21.0.25", "250", "2"}) {
    const std::string home = MakeJdk(version);
    error_.clear();
    EXPECT_EQ(Examine(home).home, "");
    EXPECT_TRUE(error_.ends_with(", which is JDK " + version + ".")) << error_;
  }
}

TEST_F(FindingJdks, AReleaseFileAloneIsNoJdk) {
  const std::string home = MakeJdk("25");
  fs::remove(home + "/lib/libjli.so");
  EXPECT_EQ(Examine(home).home, "");
  EXPECT_EQ(error_, "\n  It is " + home + ", which is not a JDK.");
}

TEST_F(FindingJdks, AFolderOfLinksLeadsToTheRealJdk) {
  const std::string real = MakeJdk("25.0.1");
  const std::string shaped = MakeJdk("25");
  fs::remove(shaped + "/lib/libjli.so");
  fs::create_symlink(real + "/lib/libjli.so", shaped + "/lib/libjli.so");
  EXPECT_EQ(Examine(shaped).home, real);
  EXPECT_EQ(Examine(shaped).version, "25.0.1");
  fs::remove_all(real);
  EXPECT_EQ(Examine(shaped).home, "");
}

TEST_F(FindingJdks, JavaHomeComesFirstIfItIsRight) {
  Record(MakeJdk("25.0.1"));
  EXPECT_EQ(Find().version, "25.0.1");
  setenv("JAVA_HOME", MakeJdk("25.0.2").c_str(), 1);
  EXPECT_EQ(Find().version, "25.0.2");
  setenv("JAVA_HOME", MakeJdk("17").c_str(), 1);
  EXPECT_EQ(Find().version, "25.0.1");
}

TEST_F(FindingJdks, ARelativeRecordStartsAtTheLibrary) {
  const std::string home = MakeJdk("25.0.1");
  Record(".." / fs::path(root_).filename() / "25.0.1");
  EXPECT_EQ(fs::canonical(Find().home), home);
}

TEST_F(FindingJdks, AFailureSaysWhatIsWrongWithEachPlace) {
  setenv("JAVA_HOME", "", 1);
  EXPECT_EQ(Find().home, "");
  EXPECT_EQ(error_,
            "no JDK 25 was found; set JAVA_HOME to one.\n"
            "  JAVA_HOME is not set.\n  " +
                root_ + "/jdk-home cannot be read.");
}

}  // namespace
}  // namespace tenon::vm
