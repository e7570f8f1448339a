// The roots that may refer to young objects, so that a young collection need
// not visit every class, JNI reference, constant of code and interned string.
//
// Those are the *noted* roots, and their owners keep two rules: Note a root
// after storing an object in it, and Forget before any of them is moved or
// freed. While a list is *complete* it holds every noted root that refers to a
// young object, and perhaps others, or one twice. Forgetting makes it
// incomplete, and so does growing longer than a visit of all would be. The next
// collection then visits all, and lists those that it finds young.
//
// A list starts out incomplete, so a run pays nothing before its first young
// collection. Each thread adds to a chunk of its own, without a lock.

#ifndef TENON_VM_MEMORY_YOUNG_ROOTS_H_
#define TENON_VM_MEMORY_YOUNG_ROOTS_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "vm/memory/ref.h"
#include "vm/memory/root.h"

namespace tenon::vm {

class YoungRoots {
 public:
  // Each thread has a chunk in hand for each of so many lists.
  enum class Strength : uint8_t { kStrong, kWeak };
  // Deals with a root that is not null, and returns whether it is young now.
  using Judge = FunctionRef<bool(Ref*)>;

  constexpr explicit YoungRoots(Strength strength) : strength_(strength) {}

  // These two are for a running thread or the collector.
  void Note(Ref* root) {
    if (is_complete_.load(std::memory_order_relaxed)) NoteWithinLimit(root);
  }
  void Forget() { is_complete_.store(false, std::memory_order_relaxed); }

  // The rest is for a pause, which begins a new list by one of the next two.
  bool is_complete() const { return is_complete_; }
  size_t population() const { return population_; }
  // Returns the number of chunks. Each is then given to VisitChunk, on any
  // thread.
  size_t BeginWithListed();
  // All noted roots are then given to Relist, in any number of calls.
  void BeginWithAll();

  void VisitChunk(size_t index, Judge judge);
  void Relist(FunctionRef<void(RootVisitor)> roots, Judge judge);

 private:
  struct Chunk {
    static constexpr size_t kSize = 254;

    Chunk* next = nullptr;
    size_t used = 0;
    std::array<Ref*, kSize> roots;
  };
  // Is void unless `round` is the list's.
  struct Hand {
    Chunk* chunk = nullptr;
    uint64_t round = 0;
  };

  Hand& OwnHand() const;
  void NoteWithinLimit(Ref* root);
  void Add(Ref* root);

  const Strength strength_;
  std::atomic<bool> is_complete_ = false;
  uint64_t round_ = 1;
  // Chunks are only pushed, but for a pause, which takes them all.
  std::atomic<Chunk*> newest_ = nullptr;
  std::atomic<size_t> chunks_ = 0;
  // How many roots there were when all were last visited.
  std::atomic<size_t> population_ = 0;
  std::vector<Chunk*> to_visit_;
};

[[clang::no_destroy]] constinit inline YoungRoots young_roots(
    YoungRoots::Strength::kStrong);
[[clang::no_destroy]] constinit inline YoungRoots young_weak_roots(
    YoungRoots::Strength::kWeak);

}  // namespace tenon::vm

#endif  // TENON_VM_MEMORY_YOUNG_ROOTS_H_
