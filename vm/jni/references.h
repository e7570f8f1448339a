// JNI's references. A jobject is null, or the address of a place that the
// collector keeps up to date, with the kind of reference in its two low bits.
// A local one points into LocalReferences or at a native method's argument.

#ifndef TENON_VM_JNI_REFERENCES_H_
#define TENON_VM_JNI_REFERENCES_H_

#include <jni.h>

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "vm/memory/ref.h"
#include "vm/memory/root.h"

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
// Deleting one only clears it. Each time that the newest frame is about to
// double, it looks for such holes, and fills them if there are many; so a loop
// that deletes what it makes runs in constant space. As in HotSpot, a place is
// not used again at once, and libraries get away with deleting one twice.
class LocalReferences {
 public:
  // How much of each stack is in use. A frame ends by going back to the one
  // with which it began.
  struct Mark {
    uint32_t references = 0;
    uint32_t first_reference : 31 = 0;  // The newest frame's.
    bool is_pushed : 1 = false;  // The newest frame is not a native method's.
    uint32_t holes = 0;
    uint32_t pushed_frames = 0;
  };

  jobject Add(Ref object) {
    if (!object) return nullptr;
    const uint32_t size = now_.references - now_.first_reference;
    Ref* place =
        size >= kSmallFrame && std::has_single_bit(size) ? FillHole() : Push();
    *place = object;
    return reinterpret_cast<jobject>(place);
  }
  static void Delete(jobject reference) {
    if (reference != nullptr && KindOf(reference) == ReferenceKind::kLocal) {
      *PlaceOf<Ref>(reference) = nullptr;
    }
  }

  // The frame of a native method. Leaving it also pops what the method pushed.
  Mark Enter() {
    const Mark mark = now_;
    now_.first_reference = now_.references;
    now_.is_pushed = false;
    return mark;
  }
  void Leave(Mark mark) { now_ = mark; }
  // A stub does both in place.
  const Mark& now() const { return now_; }

  // PushLocalFrame and PopLocalFrame.
  void PushFrame();
  void PopFrame();

  // Whether the place is in a frame that has not ended.
  bool Holds(const Ref* place) const;

  void Visit(RootVisitor visit);

 private:
  static constexpr uint32_t kSmallFrame = 32;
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
  Ref* FillHole();

  Mark now_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<uint32_t> holes_;  // Indices, with the newest frame's last.
  std::vector<Mark> pushed_;
};

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_REFERENCES_H_
