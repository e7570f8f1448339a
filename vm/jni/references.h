// JNI's references. A jobject is null, or the address of a place that the
// collector keeps up to date, with the kind of reference in its two low bits.
// A local one points into LocalReferences or at a native method's argument.

#ifndef TENON_VM_JNI_REFERENCES_H_
#define TENON_VM_JNI_REFERENCES_H_

#include <jni.h>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "vm/core/ref.h"
#include "vm/core/roots.h"

namespace tenon::vm::jni {

// A borrowed one passes for a local one, and is a root that the VM owns.
enum class ReferenceKind : uint8_t { kLocal, kGlobal, kWeak, kBorrowed };

inline constexpr uintptr_t kReferenceKindMask = 3;

inline ReferenceKind KindOf(jobject reference) {
  return static_cast<ReferenceKind>(reinterpret_cast<uintptr_t>(reference) &
                                    kReferenceKindMask);
}

template <typename Place>
Place* PlaceOf(jobject reference) {
  return reinterpret_cast<Place*>(reinterpret_cast<uintptr_t>(reference) &
                                  ~kReferenceKindMask);
}

inline jobject BorrowRoot(Root* root) {
  return reinterpret_cast<jobject>(
      reinterpret_cast<uintptr_t>(root) |
      static_cast<uintptr_t>(ReferenceKind::kBorrowed));
}

// The thread is running for all that follows, and nothing reaches a safepoint.

inline Ref Resolve(jobject reference) {
  if (reference == nullptr) return nullptr;
  const ReferenceKind kind = KindOf(reference);
  if (kind == ReferenceKind::kLocal) return *PlaceOf<Ref>(reference);
  const Root* root = PlaceOf<Root>(reference);
  return kind == ReferenceKind::kWeak ? root->GetWeak() : root->Get();
}

// The same without keeping a weakly held object alive: only for comparing.
inline Ref Peek(jobject reference) {
  return KindOf(reference) == ReferenceKind::kWeak
             ? PlaceOf<Root>(reference)->PeekWeak()
             : Resolve(reference);
}

// Lists the global and weak references for the collector. Boot calls it once.
void InitializeGlobalReferences();
// `kind` is kGlobal or kWeak.
jobject NewGlobalReference(Ref object, ReferenceKind kind);
void DeleteGlobalReference(jobject reference);

// A thread's stack of local references.
//
// Deleting one leaves a hole, which the newest frame notes and fills first, so
// a loop that deletes what it makes runs in constant space. Whichever frame a
// hole is in outlives the newest frame, so a noted hole is never left dangling.
class LocalReferences {
 public:
  // How much of each stack is in use. A frame ends by going back to the one
  // with which it began.
  struct Mark {
    uint32_t references = 0;
    uint32_t holes = 0;
    uint32_t first_hole = 0;  // The newest frame's.
    uint32_t pushed_frames = 0;
  };

  jobject Add(Ref object) {
    if (!object) return nullptr;
    Ref* place = now_.holes > now_.first_hole ? holes_[--now_.holes] : Push();
    *place = object;
    return reinterpret_cast<jobject>(place);
  }
  void Delete(jobject reference);

  // The frame of a native method. Leaving it also pops what the method pushed.
  Mark Enter() {
    const Mark mark = now_;
    now_.first_hole = now_.holes;
    return mark;
  }
  void Leave(Mark mark) { now_ = mark; }

  // PushLocalFrame and PopLocalFrame.
  void PushFrame();
  void PopFrame();

  void Visit(RootVisitor visit);

 private:
  static constexpr uint32_t kBlockLength = 64;
  using Block = std::array<Ref, kBlockLength>;

  Ref& At(uint32_t index) {
    return (*blocks_[index / kBlockLength])[index % kBlockLength];
  }
  Ref* Push() {
    if (now_.references == blocks_.size() * kBlockLength) Grow();
    return &At(now_.references++);
  }
  void Grow();

  Mark now_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<Ref*> holes_;
  std::vector<Mark> pushed_;
};

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_REFERENCES_H_
