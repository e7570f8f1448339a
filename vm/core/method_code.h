// What the interpreter runs, and what it learns while it does.

#ifndef TENON_VM_CORE_METHOD_CODE_H_
#define TENON_VM_CORE_METHOD_CODE_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "vm/core/metadata.h"

namespace tenon::classfile {
class ReferenceMap;
}  // namespace tenon::classfile

namespace tenon::vm {

// The state of one invocation, checkcast or instanceof instruction.
struct Site {
  enum class Kind : uint8_t {
    kUnlinked,
    kStatic,     // `method`. Its class may still be initialising.
    kDirect,     // `method`, on a receiver that must not be null.
    kVirtual,    // `method` is the resolved one; it has a vtable index.
    kInterface,  // `selector`.
    kDynamic,    // The static `method`, with `appendix` as a last argument.
    kHandle,     // As kDynamic, and the first argument must not be null.
    kType,       // `klass`.
  };

  union {
    Method* method = nullptr;
    Selector* selector;
    Class* klass;
  };
  union {
    Root* appendix = nullptr;  // Never null, but what it holds may be.
    // kVirtual, kInterface and kType: the indices of the first two classes
    // seen, or 0.
    std::array<uint32_t, 2> seen_classes;
  };
  // How often each of the two was seen, and any other. These saturate.
  std::array<uint16_t, 3> counts = {};
  uint16_t argument_slots = 0;  // Without the appendix.
  uint32_t vtable_offset = 0;   // kVirtual: from the Class to the entry.
  std::atomic<Kind> kind = Kind::kUnlinked;  // Written last.
};
static_assert(sizeof(Site) == 32);

// The code of a method that `is_replaced`.
struct ReplacementCode : classfile::Code {
  Arena* arena = nullptr;  // Its version's.
  classfile::Table<classfile::LocalVariable> variable_types;
};

// Whether frames keep the variables that only a debugger could still read. It
// is decided before any Java runs.
inline constinit bool frames_keep_variables = false;

// For what lives as long as the method's present bytecode does.
Arena& ArenaOf(const Method& method);

// Followed in memory by its sites.
//
// The profile has a byte for each byte of code. It is racy, and only a hint.
//   bci + 0  The flags below.
//   bci + 1  Conditional branches: how often it was taken,
//   bci + 2  and how often not. On overflow both are halved, but never to 0.
// A switch has a saturating count at the position of each of its jump offsets.
struct MethodCode {
  // The instruction threw an exception itself, or one passed through it.
  static constexpr uint8_t kThrew = 1;
  // checkcast and instanceof saw null.
  static constexpr uint8_t kSawNull = 2;
  // The interpreter leaves the other bits of the flags to the compiler.
  static constexpr uint8_t kFirstCompilerFlag = 4;

  Site* sites() { return reinterpret_cast<Site*>(this + 1); }
  // The instruction at `bci` is one that has a site.
  Site& SiteAt(uint32_t bci) {
    uint16_t index = 0;
    std::memcpy(&index, bytes + bci + 1, sizeof(index));
    return sites()[index];
  }
  uint8_t* profile() const { return bytes + profile_distance; }
  const classfile::ReferenceMap& References();

  Method* method = nullptr;
  uint8_t* bytes = nullptr;  // Quickened. See quick_opcodes.h.
  std::atomic<void*>* resolved_slots = nullptr;  // The holder's.
  int64_t profile_distance = 0;
  // Counted down at each call and each backward branch. When one turns negative
  // the compiler is told, and winds it up again.
  int32_t call_budget = 0;
  int32_t loop_budget = 0;
  uint32_t locals_size = 0;  // In bytes, as is
  uint32_t frame_size = 0;   // the most that a frame takes.
  // Synchronized, or has monitorenter or monitorexit.
  bool uses_locks = false;
  bool is_synchronized = false;
  uint8_t return_opcode = 0;  // What kReturnChecked goes on to.
  std::atomic<const classfile::ReferenceMap*> reference_map = nullptr;
  std::atomic<void*> compiler_data = nullptr;  // The compiler's own.
};

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_METHOD_CODE_H_
