#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "vm/collection/java_client.h"
#include "vm/collection/soft_references.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm::memory {
namespace {

using Offsets = std::multiset<size_t>;

constexpr char kSoftReference[] = "java/lang/ref/SoftReference";

heap::Object ObjectOf(Ref ref) { return heap::Object(ref.address()); }
JavaShape ShapeOf(Ref ref) { return JavaClient::ShapeOf(ref.klass()->index); }
Ref New(const char* name) { return NewInstance(MainThread(), JdkClass(name)); }

Offsets TracedIn(Ref ref) {
  Offsets offsets;
  ShapeOf(ref).ForEachSlot(ObjectOf(ref), [&](JavaShape::Slot* slot) {
    offsets.insert((Address(slot) - ref.address()).count());
  });
  return offsets;
}

// Of the reference fields of the class and its superclasses.
Offsets DeclaredIn(const Class* klass) {
  Offsets offsets;
  for (; klass != nullptr; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (field.type == BasicType::kReference && !field.is_static()) {
        offsets.insert(field.offset);
      }
    }
  }
  return offsets;
}

TEST(JavaShape, TracesEachReferenceFieldOnce) {
  for (const char* name : {"java/lang/String", "java/util/LinkedHashMap",
                           "java/lang/invoke/DirectMethodHandle",
                           "java/util/concurrent/ForkJoinWorkerThread"}) {
    const Ref object = New(name);
    EXPECT_EQ(ShapeOf(object).kind(), heap::ObjectKind::kRecord) << name;
    EXPECT_EQ(TracedIn(object), DeclaredIn(object.klass())) << name;
  }
  EXPECT_EQ(ShapeOf(New("java/lang/Long")).kind(), heap::ObjectKind::kLeaf);
}

TEST(JavaShape, LeavesOutTheReferentOfEveryKindOfReference) {
  using enum heap::ReferenceKind;
  for (const auto [name, kind] :
       {std::pair("java/util/WeakHashMap$Entry", kWeak),
        std::pair("java/lang/ref/Finalizer", kFinal),
        std::pair("jdk/internal/ref/Cleaner", kPhantom)}) {
    const Ref object = New(name);
    Offsets strong = DeclaredIn(object.klass());
    strong.erase(pinned::kReferent);
    EXPECT_EQ(TracedIn(object), strong) << name;
    EXPECT_EQ(ShapeOf(object).kind(), heap::ObjectKind::kReference) << name;
    EXPECT_EQ(ShapeOf(object).ReferenceKindOf(ObjectOf(object)), kind) << name;
  }
}

TEST(JavaShape, AMirrorHasItsClassesStaticFieldsToo) {
  classfile::ClassBuilder builder;
  builder.AddField(classfile::kAccStatic, "number", "J");
  builder.AddField(classfile::kAccStatic, "array", "[J");
  const Class* klass = Define(builder);
  const Ref mirror = MirrorOf(klass);
  Offsets expected = DeclaredIn(mirror.klass());
  expected.insert(klass->fields[1].offset);
  EXPECT_EQ(TracedIn(mirror), expected);
  EXPECT_EQ(ShapeOf(mirror).SizeOf(ObjectOf(mirror)),
            Bytes(klass->fields[0].offset + 8));
}

TEST(JavaShape, AnArrayIsAsLargeAsTheRoomThatItWasGiven) {
  for (const char* name : {"[B", "[C", "[J", "[[J"}) {
    Class* klass = JdkClass(name);
    for (int32_t length = 0; length < 10; ++length) {
      const uint64_t before = MainThread().mutator.allocated_bytes();
      const Ref array = NewArray(MainThread(), klass, length);
      ASSERT_EQ(ShapeOf(array).SizeOf(ObjectOf(array)).count(),
                MainThread().mutator.allocated_bytes() - before);
    }
  }
}

TEST(JavaShape, AnInstanceKeepsItsLoaderAlive) {
  Class* klass = Define(classfile::ClassBuilder());
  const Ref object = NewInstance(MainThread(), klass);
  std::vector<Ref> kept;
  ShapeOf(object).ForEachDependentRoot(
      ObjectOf(object), [&](JavaShape::Slot* slot) {
        kept.push_back(*reinterpret_cast<Ref*>(slot));
      });
  EXPECT_EQ(kept, std::vector{klass->loader->java_object()});
}

TEST(SoftReferences, OneThatLagsTheClockCountsAsWeakOnlyIfRoomIsShort) {
  ASSERT_TRUE(KnownClass(kSoftReference).Initialize(MainThread()));
  const Ref soft = New(kSoftReference);
  KnownField<int64_t> clock(kSoftReference, "clock");
  KnownField<int64_t> stamp(kSoftReference, "timestamp");
  const auto kind_after = [&](Bytes free, int64_t lag) {
    AgeSoftReferences(free);
    stamp.Set(soft, clock.GetStatic() - lag);
    return ShapeOf(soft).ReferenceKindOf(ObjectOf(soft));
  };
  EXPECT_EQ(kind_after(KiB(1023), 0), heap::ReferenceKind::kSoft);
  EXPECT_EQ(kind_after(KiB(1023), 1), heap::ReferenceKind::kWeak);
  EXPECT_EQ(kind_after(MiB(1), 1), heap::ReferenceKind::kSoft);
}

}  // namespace
}  // namespace tenon::vm::memory
