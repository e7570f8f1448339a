#include "vm/jvmti/traversal.h"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "base/check.h"
#include "vm/classes/unloading.h"
#include "vm/core/class_table.h"
#include "vm/core/known_field.h"
#include "vm/core/loader.h"
#include "vm/core/reference_slots.h"
#include "vm/core/special_accesses.h"
#include "vm/debugging/methods.h"
#include "vm/debugging/stacks.h"
#include "vm/jni/global_roots.h"
#include "vm/memory/statistics.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"
#include "vm/stacks/thread_roots.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::jvmti {
namespace {

constinit KnownField<Ref> class_loader("java/lang/Class", "classLoader");
constinit KnownField<Ref> class_signers("java/lang/Class", "signers");

Ref ReferenceAt(Ref object, size_t offset) {
  return memory::Load(&object.At<HeapSlot>(offset),
                      AccessTo(object, static_cast<int64_t>(offset)));
}

// Null unless it is a class or a string, and has been resolved.
Ref ConstantAt(const Class& klass, uint32_t index) {
  const classfile::Tag tag = klass.pool().TagAt(index);
  if (tag != classfile::Tag::kClass && tag != classfile::Tag::kString) {
    return nullptr;
  }
  const void* entry = klass.resolved[index];
  if (entry == nullptr) return nullptr;
  return tag == classfile::Tag::kClass
             ? MirrorOf(static_cast<const Class*>(entry))
             : static_cast<const Root*>(entry)->Get();
}

}  // namespace

const std::vector<FieldNumbers::Entry>& FieldNumbers::Of(const Class& klass) {
  const auto [known, is_new] = known_.try_emplace(&klass);
  if (!is_new || klass.file == nullptr) return known->second;
  jint index = 0;
  for (const Class* super :
       std::span(klass.secondary_supers, klass.secondary_count)) {
    if (super != &klass && super->is_interface()) {
      index += static_cast<jint>(super->fields.size());
    }
  }
  std::vector<const Class*> line;
  for (const Class* each = &klass; each != nullptr; each = each->super) {
    line.push_back(each);
  }
  for (; !line.empty(); line.pop_back()) {
    for (const Field& field : line.back()->fields) {
      known->second.push_back({&field, index++});
    }
  }
  return known->second;
}

Traversal::Traversal(OnReference on_reference, OnObject on_object, TagOf tag_of)
    : on_reference_(on_reference),
      on_object_(on_object),
      tag_of_(tag_of),
      marks_(VirtualMemory::Allocate(Bytes(memory::ReferenceLimit() / 8))) {
  if (!marks_) Fatal("out of address space for a walk of the heap");
}

void Traversal::Run(Ref start) {
  if (!start) {
    FollowRoots();
  } else if (Mark(start)) {
    pending_.push_back(start);
  }
  while (!pending_.empty() && !is_aborted_) {
    const Ref object = pending_.back();
    pending_.pop_back();
    Scan(object);
    is_aborted_ = is_aborted_ || (on_object_(object) & JVMTI_VISIT_ABORT) != 0;
  }
}

bool Traversal::Mark(Ref object) {
  uint8_t& byte = marks_.start().As<uint8_t>()[object.bits() / 8];
  const auto bit = static_cast<uint8_t>(1U << object.bits() % 8);
  return (std::exchange(byte, byte | bit) & bit) == 0;
}

void Traversal::Follow(const Reference& reference) {
  if (!reference.to || is_aborted_) return;
  const jint answer = on_reference_(reference);
  is_aborted_ = (answer & JVMTI_VISIT_ABORT) != 0;
  if ((answer & JVMTI_VISIT_OBJECTS) != 0 && Mark(reference.to)) {
    pending_.push_back(reference.to);
  }
}

// The callbacks are not called under the locks of those who list the roots.
void Traversal::FollowRoots() {
  std::vector<Reference> roots;
  std::unordered_set<uint64_t> listed;
  jni::VisitGlobalReferences([&](Ref* root) {
    roots.push_back(
        {JVMTI_HEAP_REFERENCE_JNI_GLOBAL, nullptr, nullptr, LoadRoot(*root)});
  });
  ForEachLoadedClass([&](Class* klass) {
    if (klass->group->is_unloadable) return;
    roots.push_back(
        {JVMTI_HEAP_REFERENCE_SYSTEM_CLASS, nullptr, nullptr, MirrorOf(klass)});
  });
  for (const Reference& root : roots) listed.insert(root.to.bits());
  VisitGlobalMarkingRoots([&](Ref* root) {
    const Ref object = LoadRoot(*root);
    if (listed.insert(object.bits()).second) {
      roots.push_back({JVMTI_HEAP_REFERENCE_OTHER, nullptr, nullptr, object});
    }
  });
  for (const Reference& root : roots) Follow(root);
  ForEachThread([this](Thread& thread) { FollowRootsOf(thread); });
}

void Traversal::FollowRootsOf(Thread& thread) {
  const Ref carrier = LoadRoot(thread.carrier);
  Follow({JVMTI_HEAP_REFERENCE_THREAD, nullptr, nullptr, carrier});
  std::unordered_set<const Ref*> listed = {&thread.carrier};
  const auto follow = [&](jvmtiHeapReferenceKind kind,
                          const jvmtiHeapReferenceInfo* info, Ref* root) {
    if (listed.insert(root).second) {
      Follow({kind, info, nullptr, LoadRoot(*root)});
    }
  };
  if (thread.current == thread.carrier) listed.insert(&thread.current);
  for (LockStack::Entry& lock :
       std::span(thread.locks.bottom, thread.locks.top)) {
    follow(JVMTI_HEAP_REFERENCE_MONITOR, nullptr, &lock.object);
  }
  const auto follow_frames = [&](const debugging::Stack& stack,
                                 Ref java_thread) {
    jvmtiHeapReferenceInfo info = {
        .stack_local = {.thread_tag = tag_of_(java_thread),
                        .thread_id = stack.key().id}};
    stack.ForEachActivation([&](const debugging::Activation& each) {
      info.stack_local.method = debugging::GiveId(*each.method);
      info.stack_local.location = each.location();
      // A frozen frame's objects are reached through its continuation.
      if (!each.is_frozen) {
        VisitRootsInFrame(thread, each.frame, [&](Ref* root) {
          const bool has_slots = each.frame.kind() == Frame::Kind::kInterpreted;
          info.stack_local.slot =
              has_slots ? static_cast<jint>(&each.frame.slot(0) -
                                            reinterpret_cast<Slot*>(root))
                        : -1;
          follow(JVMTI_HEAP_REFERENCE_STACK_LOCAL, &info, root);
        });
      }
      ++info.stack_local.depth;
      return true;
    });
  };
  if (carrier) {
    const Ref running = debugging::JavaThreadOn(thread);
    if (running != carrier) {
      follow_frames(debugging::Stack::RunningOn(thread), running);
    }
    follow_frames(debugging::Stack::OfCarrier(thread), carrier);
    const jvmtiHeapReferenceInfo info = {
        .jni_local = {.thread_tag = tag_of_(running),
                      .thread_id = IdOfThread(running)}};
    if (thread.extension != nullptr) {
      thread.extension->VisitRoots([&](Ref* root) {
        follow(JVMTI_HEAP_REFERENCE_JNI_LOCAL, &info, root);
      });
    }
  }
  VisitMarkingRoots(thread, [&](Ref* root) {
    follow(JVMTI_HEAP_REFERENCE_OTHER, nullptr, root);
  });
}

// What JVMTI has no word for, such as the VM's hidden fields, is "other".
void Traversal::Scan(Ref object) {
  Class& klass = *object.klass();
  jvmtiHeapReferenceInfo info = {};
  if (klass.shape.kind != Shape::Kind::kMirror) {
    Follow({JVMTI_HEAP_REFERENCE_CLASS, nullptr, object, MirrorOf(&klass)});
  }
  if (klass.shape.kind == Shape::Kind::kReferenceArray) {
    for (jint& i = info.array.index; i < object.length(); ++i) {
      Follow({JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, &info, object,
              ElementAt(object, i)});
    }
    return;
  }
  std::vector<size_t> done;
  if (klass.shape.kind == Shape::Kind::kMirror) {
    ScanClass(*ClassOfMirror(object), object);
    done = {known::class_domain.offset(), class_signers.offset(),
            class_loader.offset()};
    ScanFields(object, *ClassOfMirror(object), /*is_static=*/true, done);
  } else {
    ScanFields(object, klass, /*is_static=*/false, done);
  }
  ForEachSlotIn(object, [&](size_t offset) {
    if (std::ranges::count(done, offset) != 0) return;
    Follow({JVMTI_HEAP_REFERENCE_OTHER, nullptr, object,
            ReferenceAt(object, offset)});
  });
  if (!klass.shape.may_anchor) return;
  std::vector<Ref> anchored;
  VisitAnchoredRoots(object,
                     [&](Ref* root) { anchored.push_back(LoadRoot(*root)); });
  for (const Ref each : anchored) {
    if (each != object) {
      Follow({JVMTI_HEAP_REFERENCE_OTHER, nullptr, object, each});
    }
  }
}

void Traversal::ScanClass(Class& klass, Ref mirror) {
  Follow({JVMTI_HEAP_REFERENCE_CLASS_LOADER, nullptr, mirror,
          class_loader.Get(mirror)});
  Follow({JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, nullptr, mirror,
          known::class_domain.Get(mirror)});
  Follow({JVMTI_HEAP_REFERENCE_SIGNERS, nullptr, mirror,
          class_signers.Get(mirror)});
  if (klass.file == nullptr) return;
  if (klass.super != nullptr && klass.super->super != nullptr) {
    Follow({JVMTI_HEAP_REFERENCE_SUPERCLASS, nullptr, mirror,
            MirrorOf(klass.super)});
  }
  for (const Class* interface : klass.interfaces) {
    Follow(
        {JVMTI_HEAP_REFERENCE_INTERFACE, nullptr, mirror, MirrorOf(interface)});
  }
  for (uint32_t i = 1; i < klass.pool().size(); ++i) {
    const jvmtiHeapReferenceInfo info = {
        .constant_pool = {static_cast<jint>(i)}};
    Follow({JVMTI_HEAP_REFERENCE_CONSTANT_POOL, &info, mirror,
            ConstantAt(klass, i)});
  }
}

void Traversal::ScanFields(Ref object, const Class& klass, bool is_static,
                           std::vector<size_t>& done) {
  for (const auto [field, index] : numbers_.Of(klass)) {
    if (field->type != BasicType::kReference ||
        field->is_static() != is_static ||
        (is_static && field->holder != &klass)) {
      continue;
    }
    const jvmtiHeapReferenceInfo info = {.field = {index}};
    done.push_back(field->offset);
    Follow({is_static ? JVMTI_HEAP_REFERENCE_STATIC_FIELD
                      : JVMTI_HEAP_REFERENCE_FIELD,
            &info, object, ReferenceAt(object, field->offset)});
  }
}

}  // namespace tenon::vm::jvmti
