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
  // Where a frame begins.
  struct Mark {
    uint32_t top;
    uint32_t first_hole;
    uint32_t pushed_frames;
  };

  jobject Add(Ref object) {
    if (!object) return nullptr;
    Ref* place = holes_.size() > first_hole_ ? TakeHole() : Push();
    *place = object;
    return reinterpret_cast<jobject>(place);
  }
  void Delete(jobject reference);

  // The frame of a native method. Leaving it also pops what the method pushed.
  Mark Enter() {
    const Mark mark = {top_, first_hole_,
                       static_cast<uint32_t>(pushed_.size())};
    first_hole_ = static_cast<uint32_t>(holes_.size());
    return mark;
  }
  void Leave(Mark mark) {
    if (pushed_.size() > mark.pushed_frames) PopTo(mark.pushed_frames);
    Restore(mark);
  }

  // PushLocalFrame and PopLocalFrame.
  void PushFrame() { pushed_.push_back(Enter()); }
  void PopFrame();

  void Visit(RootVisitor visit);

 private:
  static constexpr uint32_t kBlockLength = 64;
  using Block = std::array<Ref, kBlockLength>;

  Ref& At(uint32_t index) {
    return (*blocks_[index / kBlockLength])[index % kBlockLength];
  }
  Ref* Push() {
    if (top_ == blocks_.size() * kBlockLength) Grow();
    return &At(top_++);
  }
  Ref* TakeHole() {
    Ref* hole = holes_.back();
    holes_.pop_back();
    return hole;
  }
  void Restore(Mark mark) {
    holes_.erase(holes_.begin() + first_hole_, holes_.end());
    top_ = mark.top;
    first_hole_ = mark.first_hole;
  }
  void Grow();
  void PopTo(size_t pushed_frames);

  uint32_t top_ = 0;
  uint32_t first_hole_ = 0;  // The newest frame's.
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<Ref*> holes_;
  std::vector<Mark> pushed_;
};

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_REFERENCES_H_
