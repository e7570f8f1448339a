// Directives last as long as the process, so each test has classes of its own.

#include "vm/compilation/code/directives.h"

#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "base/flag_table.h"
#include "base/symbol.h"
#include "gtest/gtest.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {
namespace {

class Directives : public testing::Test {
 protected:
  Directives() { AddDirectiveFlags(flags_); }

  // Returns what is wrong with the setting.
  std::string Set(const std::string& setting) {
    return flags_.Set(setting, unsupported_).value_or("");
  }
  void Command(const std::string& text) {
    EXPECT_EQ(Set("CompileCommand=" + text), "");
  }

  std::string Verdict(std::string_view holder, std::string_view name,
                      std::string_view descriptor = "()V") {
    Class klass;
    klass.name = symbols_.Intern(holder);
    klass.is_hidden = holder.find('+') != holder.npos;
    const classfile::MethodInfo info;
    const Method method = {.holder = &klass,
                           .info = &info,
                           .name = symbols_.Intern(name),
                           .descriptor = symbols_.Intern(descriptor)};
    const classfile::VmAnnotations annotations = AnnotationsOf(&method);
    if (annotations.Has(VmAnnotation::kDontInline)) {
      return IsExcluded(&method) ? "exclude" : "dontinline";
    }
    return annotations.Has(VmAnnotation::kForceInline) ? "inline" : "";
  }

  FlagTable flags_;
  SymbolTable symbols_;
  std::vector<std::string> unsupported_;
};

TEST_F(Directives, ReadEachSpellingOfAMethod) {
  Command("exclude,a.B::colons");
  Command("exclude,a/B.dot");
  Command("Exclude a/B words # A comment.");
  Command("option,a.B::old,bool,Exclude,true");
  for (const char* name : {"colons", "dot", "words", "old"}) {
    EXPECT_EQ(Verdict("a/B", name), "exclude") << name;
    EXPECT_EQ(Verdict("a/BB", name), "") << name;
  }
  EXPECT_EQ(Verdict("a/B", "dots"), "");
}

TEST_F(Directives, MatchWildcardsDescriptorsAndHiddenClasses) {
  Command("inline,wild.*::get*");
  EXPECT_EQ(Verdict("wild/deep/C", "getAll"), "inline");
  EXPECT_EQ(Verdict("wild/C", "forget"), "");
  Command("inline,Typed::m(Ljava.lang.String;*");
  EXPECT_EQ(Verdict("Typed", "m", "(Ljava/lang/String;I)V"), "inline");
  EXPECT_EQ(Verdict("Typed", "m", "(I)V"), "");
  Command("inline,Hidden+0x1::m");
  EXPECT_EQ(Verdict("Hidden+0x1", "m"), "inline");
}

TEST_F(Directives, LetTheLastCountAndARefusalWin) {
  Command("dontinline,Order::*");
  Command("inline,Order::*");
  Command("dontinline,Order::free,false");
  EXPECT_EQ(Verdict("Order", "other"), "dontinline");
  EXPECT_EQ(Verdict("Order", "free"), "inline");
}

TEST_F(Directives, SayWhatIsWrongOrHasNoEffect) {
  EXPECT_EQ(Set("CompileCommand=exclude,Lonely"),
            "Invalid CompileCommand 'exclude,Lonely': write "
            "exclude,package.Class::method");
  EXPECT_NE(Set("CompileCommand=exclude,a.b.C.m"), "");
  EXPECT_NE(Set("CompileExclude=Lonely"), "");
  Command("quiet");
  Command("print,Noisy::m");
  EXPECT_EQ(unsupported_, std::vector<std::string>{"-XX:CompileCommand=print"});
}

TEST_F(Directives, ReadAFileWithAByteOrderMark) {
  const std::string path = testing::TempDir() + "commands";
  std::ofstream(path)
      << "\xef\xbb\xbfinline Filed a\r\n\n# None.\nexclude Filed b";
  EXPECT_EQ(Set("CompileCommandFile=" + path), "");
  EXPECT_EQ(Verdict("Filed", "a"), "inline");
  EXPECT_EQ(Verdict("Filed", "b"), "exclude");
}

// In a process of its own, since it bears on every method.
TEST_F(Directives, CompileOnlyExcludesAllElse) {
  EXPECT_EXIT(
      {
        Set("CompileOnly=only.these.*,Main::run");
        const bool is_right = Verdict("only/these/C", "m").empty() &&
                              Verdict("Main", "run").empty() &&
                              Verdict("Main", "walk") == "exclude";
        std::_Exit(is_right ? 0 : 1);
      },
      testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace tenon::vm::compiler
