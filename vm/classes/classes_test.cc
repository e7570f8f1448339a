#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "vm/classes/access.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/initialization.h"
#include "vm/classes/loader_constraints.h"
#include "vm/classes/resolution.h"
#include "vm/core/pinned_fields.h"
#include "vm/core/symbols.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm {
namespace {

using enum classfile::Opcode;
using classfile::ClassBuilder;
using classfile::kAccPrivate;
using classfile::kAccProtected;
using classfile::kAccPublic;
using classfile::kAccStatic;
using classfile::kJava5;

constexpr char kObject[] = "java/lang/Object";
constexpr uint16_t kAccPackage = 0;

class Classes : public testing::Test {
 protected:
  // It has a field for each letter of `types`, in which L is a reference.
  Class* WithFields(const char* name, std::string_view types,
                    const char* super = kObject, uint16_t flags = 0) {
    ClassBuilder builder(name, kJava5, super);
    for (size_t i = 0; i < types.size(); ++i) {
      builder.AddField(flags, "f" + std::to_string(i),
                       types[i] == 'L' ? "[I" : types.substr(i, 1));
    }
    return Define(builder, loader_);
  }
  static std::vector<uint32_t> OffsetsIn(const Class* klass) {
    std::vector<uint32_t> offsets;
    offsets.reserve(klass->fields.size());
    for (const Field& field : klass->fields) offsets.push_back(field.offset);
    return offsets;
  }
  // "offset*count" for each run of references.
  static std::string RunsIn(const Class* klass) {
    std::string text;
    for (const auto [offset, count] :
         std::span(klass->shape.runs, klass->shape.run_count)) {
      text += std::to_string(offset) + "*" + std::to_string(count) + " ";
    }
    return text;
  }

  // A linked class whose only method is `void m()`.
  Class* WithMethod(const char* name, const char* super, uint16_t flags) {
    ClassBuilder builder(name, kJava5, super);
    builder.AddMethod({.flags = flags, .code = {kReturn}});
    Class* klass = Define(builder, loader_);
    EXPECT_TRUE(LinkClass(thread_, klass)) << TakeThrown();
    return klass;
  }
  // The class whose method a virtual call of `named`'s runs.
  static std::string_view Runs(Class* receiver, Class* named) {
    return SelectMethod(receiver, &named->methods[0])->holder->name->view();
  }

  Thread& thread_ = MainThread();
  Loader* loader_ = NewLoader();
};

using Offsets = std::vector<uint32_t>;

TEST_F(Classes, ReferencesComeFirstAndSmallFieldsFillTheGaps) {
  const Class* klass = WithFields("A", "BJLSZ");
  EXPECT_EQ(OffsetsIn(klass), (Offsets{14, 16, 8, 12, 15}));
  EXPECT_EQ(klass->shape.size, 24);
  EXPECT_EQ(klass->shape.kind, Shape::Kind::kInstance);
}

TEST_F(Classes, ASubclassGoesOnInItsSuperclassesPadding) {
  EXPECT_EQ(WithFields("A", "B")->shape.kind, Shape::Kind::kPlain);
  const Class* klass = WithFields("B", "DISB", "A");
  EXPECT_EQ(OffsetsIn(klass), (Offsets{16, 12, 10, 9}));
  EXPECT_EQ(klass->shape.size, 24);
}

TEST_F(Classes, RunsOfReferencesJoinAcrossClassesOnlyIfAdjacent) {
  const Class* top = WithFields("A", "L");
  EXPECT_EQ(RunsIn(WithFields("B", "LIL", "A")), "8*3 ");
  EXPECT_EQ(RunsIn(WithFields("C", "L", "B")), "8*3 24*1 ");
  EXPECT_EQ(RunsIn(top), "8*1 ");
}

TEST_F(Classes, StaticFieldsFollowTheMirrorsOwn) {
  const Class* klass = WithFields("A", "JLL", kObject, kAccStatic);
  const uint32_t start = JdkClass("java/lang/Class")->shape.size;
  EXPECT_EQ(OffsetsIn(klass), (Offsets{start + 8, start, start + 4}));
  EXPECT_EQ(klass->shape.size, kHeaderSize);
  EXPECT_EQ(klass->mirror->Get().At<uint32_t>(pinned::kMirrorStaticReferences),
            2);
}

TEST_F(Classes, SubtypesAreFoundBeyondTheDisplayAndAmongArrays) {
  std::vector<Class*> line = {JdkClass(kObject)};
  for (int i = 0; i < Class::kDisplaySize + 3; ++i) {
    line.push_back(WithFields(("C" + std::to_string(i)).c_str(), "",
                              line.back()->name->c_str()));
  }
  for (size_t i = 0; i < line.size(); ++i) {
    for (size_t j = 0; j < line.size(); ++j) {
      ASSERT_EQ(line[i]->IsSubtypeOf(line[j]), i >= j);
      ASSERT_EQ(ArrayClassOf(thread_, line[i])
                    ->IsSubtypeOf(ArrayClassOf(thread_, line[j])),
                i >= j);
    }
  }
  EXPECT_TRUE(JdkClass("[[I")->IsSubtypeOf(JdkClass("[Ljava/lang/Cloneable;")));
  EXPECT_FALSE(JdkClass("[I")->IsSubtypeOf(JdkClass("[Ljava/lang/Object;")));
}

TEST_F(Classes, APackagePrivateMethodIsOverriddenOnlyFromItsPackage) {
  Class* a = WithMethod("p/A", kObject, kAccPackage);
  Class* b = WithMethod("q/B", "p/A", kAccPublic);
  EXPECT_EQ(Runs(b, a), "p/A");
  EXPECT_FALSE(a->methods[0].overridden);
  Class* c = WithMethod("p/C", "q/B", kAccPublic);
  EXPECT_EQ(Runs(c, a), "p/C");
  EXPECT_EQ(Runs(c, b), "p/C");
  EXPECT_TRUE(a->methods[0].overridden);
  // Or through a method that is both in the package and wider.
  EXPECT_EQ(Runs(WithMethod("r/D", "p/C", kAccPublic), a), "r/D");
}

TEST_F(Classes, APrivateOrStaticMethodOverridesNothing) {
  Class* a = WithMethod("A", kObject, kAccPublic);
  Class* b = WithMethod("B", "A", kAccPrivate);
  EXPECT_EQ(Runs(WithMethod("C", "B", kAccStatic), a), "A");
  Class* d = WithMethod("D", "C", kAccPublic);
  EXPECT_EQ(Runs(d, a), "D");
  EXPECT_EQ(Runs(d, b), "B");
}

TEST_F(Classes, ASuperCallStartsAtTheDirectSuperclassWhicheverItNames) {
  Class* a = WithMethod("A", kObject, kAccPublic);
  Class* b = WithMethod("B", "A", kAccPublic);
  Class* c = WithMethod("C", "B", kAccPublic);
  EXPECT_EQ(SelectSpecial(c, a, &a->methods[0]), &b->methods[0]);
}

TEST_F(Classes, AnInterfaceCallSelectsTheMostSpecificDefaultOrThrows) {
  Class* iterable = JdkClass("java/lang/Iterable");
  const Selector* selector = SelectorFor(
      iterable, MethodOf(iterable, "spliterator", "()Ljava/util/Spliterator;"));
  EXPECT_EQ(Select(JdkClass("java/util/AbstractList"), selector)->holder,
            JdkClass("java/util/List"));
  const Method* failure = Select(JdkClass("java/lang/String"), selector);
  ASSERT_EQ(failure->kind, Method::Kind::kThrowing);
  RunThrowingMethod(thread_, failure, nullptr);
  EXPECT_EQ(TakeThrown(),
            "IncompatibleClassChangeError: Class java.lang.String does not "
            "implement the requested interface java.lang.Iterable");
}

TEST_F(Classes, AnInterfaceHasOnlyThePublicMethodsOfObject) {
  Class* runnable = JdkClass("java/lang/Runnable");
  EXPECT_TRUE(FindMethod(runnable, Intern("hashCode"), Intern("()I")));
  EXPECT_FALSE(FindMethod(runnable, Intern("finalize"), Intern("()V")));
}

TEST_F(Classes, APackageIsOfOneLoaderAndProtectedAccessFollowsTheLine) {
  Class* holder = WithFields("p/A", "");
  Class* heir = WithFields("q/Heir", "", "p/A");
  Class* sibling = WithFields("q/Sibling", "", "p/A");
  const auto may = [&](Class* accessor, Class* named, uint16_t flags) {
    return CanAccessMember(thread_, accessor, named, holder, flags);
  };
  EXPECT_TRUE(may(WithFields("p/B", ""), holder, kAccPackage));
  EXPECT_FALSE(may(Define(ClassBuilder("p/B")), holder, kAccPackage));
  EXPECT_TRUE(may(heir, holder, kAccProtected));
  EXPECT_FALSE(may(heir, sibling, kAccProtected));
  EXPECT_TRUE(may(heir, sibling, kAccProtected | kAccStatic));
  EXPECT_FALSE(may(heir, holder, kAccPrivate));
  EXPECT_TRUE(ClassAccessProblem(heir, JdkClass("jdk/internal/misc/Unsafe")));
}

TEST_F(Classes, ConstraintsJoinLoadersThroughOthers) {
  Loader* middle = NewLoader();
  Loader* far = NewLoader();
  ASSERT_EQ(ConstrainLoaders("(I[[LShared;)V", loader_, middle), "");
  ASSERT_EQ(ConstrainLoaders("LShared;", middle, far), "");
  // A second join of one ring must not cut it.
  ASSERT_EQ(ConstrainLoaders("LShared;", far, loader_), "");
  Class* shared = Define(ClassBuilder("Shared"), loader_);
  for (Loader* bound : {middle, far}) {
    EXPECT_FALSE(Define(ClassBuilder("Shared"), bound));
    EXPECT_TRUE(
        TakeThrown().starts_with("LinkageError: loader constraint violation"));
  }
  EXPECT_EQ(RecordLoadedClass(thread_, far, shared), shared);
}

TEST_F(Classes, AConstraintThatIsBrokenAlreadyNamesItsClass) {
  Loader* other = NewLoader();
  Loader* follower = NewLoader();
  for (Loader* loader : {loader_, other}) Define(ClassBuilder("Twin"), loader);
  EXPECT_EQ(ConstrainLoaders("(LLine;)LTwin;", loader_, other), "Twin");
  EXPECT_EQ(ConstrainLoaders("LTwin;", follower, other), "");
  EXPECT_EQ(ConstrainLoaders("LTwin;", follower, loader_), "Twin");
  EXPECT_FALSE(NeedsConstraints("(JLjava/util/List;)[Ljava/lang/Long;"));
  EXPECT_TRUE(NeedsConstraints("(Ljava/lang/Long;Ljava/sql/Date;)V"));
}

TEST_F(Classes, ALoaderThatLeavesFreesOnlyWhoeverIsThenAlone) {
  Loader* leaving = NewLoader();
  Loader* staying = NewLoader();
  ConstrainLoaders("(LOfTwo;LOfThree;)V", loader_, leaving);
  ConstrainLoaders("LOfThree;", leaving, staying);
  Define(ClassBuilder("OfTwo"), leaving);
  Define(ClassBuilder("OfThree"), staying);
  ForgetConstraints(*leaving);
  EXPECT_TRUE(Define(ClassBuilder("OfTwo"), loader_));
  EXPECT_FALSE(Define(ClassBuilder("OfThree"), loader_));
  TakeThrown();
}

TEST_F(Classes, AFailedResolutionFailsAgainThoughTheClassHasSinceCome) {
  ClassBuilder builder;
  const uint16_t index = builder.Class("Late");
  const uint16_t second_index = builder.Class("Late");
  Class* holder = Define(builder, loader_);
  EXPECT_FALSE(ResolveClass(thread_, holder, index));
  EXPECT_EQ(TakeThrown(), "NoClassDefFoundError: Late");
  const Class* late = WithFields("Late", "");
  EXPECT_FALSE(ResolveClass(thread_, holder, index));
  EXPECT_EQ(TakeThrown(), "NoClassDefFoundError: Late");
  EXPECT_EQ(ResolveClass(thread_, holder, second_index), late);
}

TEST_F(Classes, AnInitializerRunsOnceThoughItThrows) {
  ClassBuilder builder;
  builder.AddMethod({.name = "<clinit>", .code = {kAconstNull, kAthrow}});
  Class* klass = Define(builder, loader_);
  EXPECT_FALSE(InitializeClass(thread_, WithFields("Heir", "", "Test")));
  EXPECT_EQ(TakeThrown(), "ExceptionInInitializerError");
  EXPECT_FALSE(InitializeClass(thread_, klass));
  EXPECT_EQ(TakeThrown(),
            "NoClassDefFoundError: Could not initialize class Test");
}

}  // namespace
}  // namespace tenon::vm
