// References that metadata and other long-lived native structures hold.

#ifndef TENON_VM_MEMORY_ROOT_H_
#define TENON_VM_MEMORY_ROOT_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/arena.h"
#include "base/function_ref.h"
#include "base/mutex.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// Is given each place that holds a reference, which may be null, and may
// rewrite it. Visiting a weak root may clear it.
using RootVisitor = FunctionRef<void(Ref*)>;

// One of several parts of a visit, which different threads may make at once. By
// default it is the whole.
struct Share {
  size_t index = 0;
  size_t count = 1;

  bool Has(size_t item) const { return item % count == index; }
  template <typename T>
  std::span<T> Of(std::span<T> all) const {
    const size_t first = all.size() * index / count;
    return all.subspan(first, all.size() * (index + 1) / count - first);
  }
};

// A reference outside the heap and outside any thread, behind the barriers.
// Whoever owns one lists it for the collector.
class Root {
 public:
  Ref Get() const;
  void Set(Ref value);
  // The same for a root that is listed as weak. Peek does not keep the object
  // alive, so its result may only be compared.
  Ref GetWeak() const;
  Ref PeekWeak() const;
  void SetWeak(Ref value);

  void Visit(RootVisitor visit) { visit(&value_); }
  Ref* place() { return &value_; }

 private:
  Ref value_;
};

// Strong roots that live as long as an arena, packed for a quick scan. They are
// noted roots: see young_roots.h.
class RootList {
 public:
  // Reaches no safepoint.
  Root* Add(Arena& arena, Ref value);
  void Visit(RootVisitor visit, Share share = {});

 private:
  struct Chunk {
    Chunk* previous;
    std::span<Root> roots;
    uint32_t used;
  };

  Mutex mutex_;
  Chunk* newest_ = nullptr;
};

}  // namespace tenon::vm

#endif  // TENON_VM_MEMORY_ROOT_H_
