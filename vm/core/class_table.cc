#include "vm/core/class_table.h"

#include <atomic>
#include <vector>

#include "base/mutex.h"
#include "heap/header.h"
#include "vm/core/universe.h"
#include "vm/settings/class_options.h"
#include "vm/settings/logs.h"

namespace tenon::vm {
namespace {

// While it is held, no class in the table is freed.
constinit Mutex mutex;
[[clang::no_destroy]] constinit std::vector<uint32_t> free_indices;
constinit std::atomic<uint64_t> unloaded_classes = 0;

bool IsComplete(const Class* klass) {
  return klass != nullptr && klass->mirror != nullptr &&
         !klass->group->is_dropped && klass->visibility != Visibility::kDropped;
}

void NoteUnloaded(const Class* klass) {
  ++unloaded_classes;
  if (const Log& log = logs.classes; log.enabled()) {
    log.Info("class,unload", "unloading class %s",
             klass->ExternalName().c_str());
  }
}

void FreeIndexOf(const Class& klass) {
  class_table[klass.index] = nullptr;
  free_indices.push_back(klass.index);
}

}  // namespace

bool EnterInClassTable(Class* klass) {
  MutexLock lock(mutex);
  if (!free_indices.empty()) {
    klass->index = free_indices.back();
    free_indices.pop_back();
  } else if (universe->class_count <= heap::Header::kMaxClassIndex) {
    klass->index = universe->class_count++;
  } else {
    return false;
  }
  class_table[klass->index] = klass;
  return true;
}

void LeaveClassTable(const Class& klass) {
  MutexLock lock(mutex);
  FreeIndexOf(klass);
}

Class* ReviveClassAt(uint32_t index) {
  MutexLock lock(mutex);
  Class* klass = class_table[index];
  return IsComplete(klass) && Revive(*klass->group) ? klass : nullptr;
}

void ForEachLoadedClass(uint32_t first_index, FunctionRef<void(Class*)> visit) {
  MutexLock lock(mutex);
  for (Class* klass : std::span(class_table, universe->class_count.load())
                          .subspan(first_index)) {
    if (IsComplete(klass) && !IsUnseen(klass)) visit(klass);
  }
}

uint32_t ClassIndexLimit() { return universe->class_count; }

Class* PrimitiveClass(BasicType type) {
  return universe->primitive_classes[static_cast<size_t>(type)];
}

Class* PrimitiveArrayClass(BasicType element) {
  return universe->primitive_array_classes[static_cast<size_t>(element)];
}

uint64_t UnloadedClassCount() { return unloaded_classes; }

void DropFromClassTable(std::span<ClassGroup* const> groups) {
  MutexLock lock(mutex);
  for (ClassGroup* group : groups) {
    for (const Class* klass = group->members; klass != nullptr;
         klass = klass->next_in_group) {
      if (IsComplete(klass) && !klass->is_array()) NoteUnloaded(klass);
    }
    group->is_dropped = true;
  }
}

void EraseFromClassTable(const ClassGroup& group) {
  MutexLock lock(mutex);
  for (const Class* klass = group.members; klass != nullptr;
       klass = klass->next_in_group) {
    FreeIndexOf(*klass);
  }
}

}  // namespace tenon::vm
