// The owner of class metadata, and the unit in which it is unloaded.

#ifndef TENON_VM_CORE_CLASS_GROUP_H_
#define TENON_VM_CORE_CLASS_GROUP_H_

#include <atomic>
#include <cstdint>
#include <utility>

#include "base/arena.h"
#include "base/arena_map.h"
#include "base/function_ref.h"
#include "base/symbol.h"
#include "base/units.h"
#include "vm/memory/ref.h"
#include "vm/memory/root.h"

namespace tenon::vm {

struct Loader;
struct Method;

// Classes that die together: those of one loader, or one hidden class that is
// not tied to its loader, with their array classes.
//
// A group that can be unloaded lives exactly as long as its *anchor*, which is
// the ClassLoader or the hidden class's mirror. Marking goes from an instance
// or a frame to its class's anchor, and from an anchor to its group's roots.
// So metadata may point into another group only after DependOn, and C++ may
// hold a Class* across a safepoint only while something keeps the anchor: an
// instance or mirror in a handle, a frame, a class that resolved it, or a pin.
struct ClassGroup {
  explicit ClassGroup(ChunkSource source)
      : arena(Arena::Sharing::kManyThreads, source) {}

  // A root that lives as long as the group. It is not written again.
  Root* Keep(Ref value) { return roots.Add(arena, value); }
  // Likewise a symbol.
  const Symbol* KeepSymbol(HeldSymbol symbol);
  // Makes `other` live as long as this one. Reaches no safepoint.
  void DependOn(const ClassGroup& other);

  uint32_t hash() const {
    return static_cast<uint32_t>(Address(this).value() / sizeof(*this));
  }

  Arena arena;
  RootList roots;
  // One of the roots. Null in the boot loader, and until a mirror is made.
  std::atomic<Root*> anchor = nullptr;
  // Linked by Class::next_in_group.
  std::atomic<Class*> members = nullptr;
  Method* failed_selections = nullptr;    // See dispatch.cc.
  std::atomic<size_t> charged_bytes = 0;  // See metadata_size.h.
  // Not the built-in loaders, nor anything that an archive holds.
  bool is_unloadable = false;

  // The rest is for groups that are.
  Loader* as_loader = nullptr;  // Null for a hidden class.
  bool is_dropped = false;      // Dead, and soon to be freed.
  std::atomic<uint32_t> pins = 0;
  ArenaMap<ClassGroup, const ClassGroup> dependencies;
  std::atomic<size_t> counted_bytes = 0;  // Of the arena.
  std::atomic<bool> has_grown = false;    // See unloading.cc.
  struct KeptSymbol {
    const Symbol* symbol;
    KeptSymbol* next;
  };
  KeptSymbol* kept_symbols = nullptr;
  ClassGroup* next_unloadable = nullptr;
};

// Keeps a group from being unloaded. Only a running thread may make or destroy
// one that holds a group; any may move it. None of that reaches a safepoint.
class GroupPin {
 public:
  GroupPin() = default;
  // Something else must be keeping the group now.
  explicit GroupPin(ClassGroup& group);
  GroupPin(GroupPin&& other) noexcept
      : group_(std::exchange(other.group_, nullptr)) {}
  GroupPin& operator=(GroupPin&& other) noexcept {
    std::swap(group_, other.group_);
    return *this;
  }
  ~GroupPin();

  // Null if the group is permanent.
  ClassGroup* group() const { return group_; }

 private:
  ClassGroup* group_ = nullptr;
};

// For a group that was found by a path that does not keep it: whether it is
// still alive. If so, it stays so until the thread's next safepoint.
bool Revive(const ClassGroup& group);

// Whether a marking has found the anchor, or need not look for it.
using GroupTest = FunctionRef<bool(const ClassGroup&)>;

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_CLASS_GROUP_H_
