#include <cstdint>
#include <set>
#include <vector>

#include "gtest/gtest.h"
#include "vm/foreign/places.h"
#include "vm/foreign/trampolines.h"
#include "vm/jni/c_call.h"
#include "vm/objects/known.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm::foreign {
namespace {

TEST(TrampolinesDeathTest, CallingOneThatIsFreedSaysSo) {
  const Address trampoline = MakeTrampoline(nullptr);
  FreeTrampoline(trampoline);
  RedirectTrampoline(trampoline, Address(reinterpret_cast<uintptr_t>(+[] {})));
  EXPECT_DEATH(reinterpret_cast<void (*)()>(trampoline.value())(),
               "an upcall stub whose arena is closed");
}

TEST(Trampolines, OneThatIsRedirectedLeadsToItsStub) {
  const Address trampoline = MakeTrampoline(nullptr);
  RedirectTrampoline(trampoline, Address(reinterpret_cast<uintptr_t>(
                                     +[](int value) { return value + 1; })));
  EXPECT_EQ(reinterpret_cast<int (*)(int)>(trampoline.value())(6), 7);
  FreeTrampoline(trampoline);
}

TEST(Trampolines, EachKeepsItsDatumAndNoAddressComesTwice) {
  std::set<Address> seen;
  std::vector<jni::UpcallTarget> data(700);  // Some pages of them.
  for (int round = 0; round < 2; ++round) {
    std::vector<Address> made;
    for (jni::UpcallTarget& datum : data) {
      ASSERT_TRUE(
          seen.insert(made.emplace_back(MakeTrampoline(&datum))).second);
    }
    for (size_t i = 0; i < data.size(); ++i) {
      ASSERT_EQ(FreeTrampoline(made[i]), &data[i]);
    }
  }
}

// As the JDK itself describes the register or the place.
Ref StorageNamed(const char* name,
                 const char* holder =
                     "jdk/internal/foreign/abi/x64/X86_64Architecture$Regs") {
  EXPECT_TRUE(KnownClass(holder).Initialize(MainThread()));
  return KnownField<Ref>(holder, name).GetStatic();
}

TEST(Places, RegistersAreWordsInTheOrderOfTheConvention) {
  for (size_t word = 0; const char* name : {"rdi", "rsi", "rdx", "rcx", "r8",
                                            "r9", "xmm0", "xmm1"}) {
    const Place place = PlaceOfArgument(StorageNamed(name));
    EXPECT_EQ(place.kind, Place::Kind::kWord) << name;
    EXPECT_EQ(place.word, word++) << name;
  }
  EXPECT_EQ(PlaceOfArgument(StorageNamed("rax")).kind, Place::Kind::kUnused);
  EXPECT_EQ(PlaceOfArgument(nullptr).kind, Place::Kind::kUnused);
}

TEST(Places, TheStackFollowsTheRegisters) {
  const Ref storage =
      KnownMethod("jdk/internal/foreign/abi/x64/X86_64Architecture",
                  "stackStorage", "(SI)Ljdk/internal/foreign/abi/VMStorage;")
          .Call<Ref>(MainThread(), int16_t{8}, 16);
  EXPECT_EQ(PlaceOfArgument(storage).word, jni::kFirstStackWord + 2);
}

TEST(Places, TheStubsOwnLocationsHaveTheJdksNumbers) {
  constexpr char kLocations[] = "jdk/internal/foreign/abi/StubLocations";
  constexpr int8_t kPlaceholder = 4;
  const auto kind_of = [&](const char* name) {
    const Local location(MainThread(), StorageNamed(name, kLocations));
    return PlaceOfArgument(
               KnownMethod(kLocations, "storage",
                           "(B)Ljdk/internal/foreign/abi/VMStorage;")
                   .Call<Ref>(MainThread(), location, kPlaceholder))
        .kind;
  };
  EXPECT_EQ(kind_of("TARGET_ADDRESS"), Place::Kind::kTarget);
  EXPECT_EQ(kind_of("RETURN_BUFFER"), Place::Kind::kResultBuffer);
  EXPECT_EQ(kind_of("CAPTURED_STATE_BUFFER"), Place::Kind::kErrnoBuffer);
}

}  // namespace
}  // namespace tenon::vm::foreign
