// The lock is a bit of the header, and each acquisition has an entry on the
// thread's lock stack: the object, and then whether it is recursive. See
// docs/execution.md.

#include <array>
#include <cstdint>

#include "heap/header.h"
#include "jit/builder/builder.h"
#include "jit/ir/graph.h"
#include "jit/lowering/rewriter.h"
#include "jit/runtime.h"

namespace tenon::jit::lowering {
namespace {

using heap::Header;

constexpr int64_t kEntrySize = 16;
constexpr int64_t kRecursiveOffset = 8;

// The lock stack is visited along with the thread's own, so needs no barrier.
Node* WithoutBarrier(Node* access) {
  access->flags &= ~kBarrier;
  return access;
}

Test HasBit(Rewriter& rewriter, Node* word, uint64_t bit) {
  Graph& graph = rewriter.graph();
  return {Condition::kNotEqual,
          rewriter.Append(Op::kAnd, Type::kInt,
                          {word, graph.Int(static_cast<int32_t>(bit))}),
          graph.Int(0)};
}

void SetTop(Rewriter& rewriter, Node* top) {
  rewriter.Store(
      {Cell::kLong, rewriter.graph().Thread(), rewriter.layout.thread.lock_top},
      top);
}

// Returns the path, which has the lock now.
Path Push(Rewriter& rewriter, Node* top, Node* object, bool is_recursive) {
  Graph& graph = rewriter.graph();
  WithoutBarrier(rewriter.Update(Op::kStore, Type::kVoid, {Cell::kRef, top},
                                 {&object, 1}));
  rewriter.Store({Cell::kInt, top, kRecursiveOffset},
                 graph.Int(is_recursive ? 1 : 0));
  SetTop(rewriter,
         rewriter.Append(Op::kAdd, Type::kLong, {top, graph.Long(kEntrySize)}));
  return {rewriter.Leave()};
}

}  // namespace

void LowerMonitorEnter(Rewriter& rewriter, const Node* node) {
  Graph& graph = rewriter.graph();
  Node* object = node->inputs[0];
  Node* top = rewriter.LoadFromThread(rewriter.layout.thread.lock_top);
  Block* is_full = rewriter.StepAsideIf(
      {Condition::kEqual, top,
       rewriter.LoadFromThread(rewriter.layout.thread.lock_end)});
  if (node->Has(kRecursive)) {
    const Path again = Push(rewriter, top, object, /*is_recursive=*/true);
    rewriter.Enter(is_full);
    rewriter.CallAside(Entry::kMonitorEnter, Type::kVoid, node->inputs,
                       node->state);
    rewriter.Join(std::array{again, Path{rewriter.Leave()}});
    return;
  }
  Access header = {
      .cell = Cell::kInt, .base = object, .ordering = Ordering::kOpaque};
  Node* seen = rewriter.Load(header);
  Block* is_held =
      rewriter.StepAsideIf(HasBit(rewriter, seen, Header::kLocked));
  header.ordering = Ordering::kAcquire;
  Node* locked =
      rewriter.Append(Op::kAdd, Type::kInt, {seen, graph.Int(Header::kLocked)});
  Block* has_lost =
      rewriter.StepAsideIf({Condition::kEqual,
                            rewriter.Update(Op::kCompareAndSet, Type::kInt,
                                            header, std::array{seen, locked}),
                            graph.Int(0)});
  const Path first = Push(rewriter, top, object, /*is_recursive=*/false);

  rewriter.Enter(is_held);
  Block* is_others = rewriter.StepAsideIf(
      {Condition::kEqual,
       rewriter.CallStub(Entry::kHasLockedLately, Type::kInt, {object}),
       graph.Int(0)});
  const Path again = Push(rewriter, top, object, /*is_recursive=*/true);

  rewriter.JoinAside({is_full, has_lost, is_others});
  rewriter.CallAside(Entry::kMonitorEnter, Type::kVoid, node->inputs,
                     node->state);
  rewriter.Join(std::array{first, again, Path{rewriter.Leave()}});
}

void LowerMonitorExit(Rewriter& rewriter, const Node* node) {
  Graph& graph = rewriter.graph();
  Node* top =
      rewriter.Append(Op::kAdd, Type::kLong,
                      {rewriter.LoadFromThread(rewriter.layout.thread.lock_top),
                       graph.Long(-kEntrySize)});
  SetTop(rewriter, top);
  if (node->Has(kRecursive)) return;
  Block* was_recursive = rewriter.StepAsideIf(
      {Condition::kNotEqual, rewriter.Load({Cell::kInt, top, kRecursiveOffset}),
       graph.Int(0)});

  // The bit is set, so taking it away borrows from no other.
  Node* object = WithoutBarrier(rewriter.Load({Cell::kRef, top}));
  Node* change = graph.Int(-static_cast<int32_t>(Header::kLocked));
  Node* seen = rewriter.Update(
      Op::kFetchAdd, Type::kInt,
      {.cell = Cell::kInt, .base = object, .ordering = Ordering::kVolatile},
      {&change, 1});
  Block* is_contended =
      rewriter.StepAsideIf(HasBit(rewriter, seen, Header::kContended));
  const Path released = {rewriter.Leave()};

  rewriter.Enter(is_contended);
  rewriter.CallAside(Entry::kWakeContender, Type::kVoid, {&object, 1}, nullptr);
  rewriter.Join(
      std::array{released, Path{was_recursive}, Path{rewriter.Leave()}});
}

Node* LoadNewestLock(Rewriter& rewriter) {
  return WithoutBarrier(rewriter.Load(
      {Cell::kRef, rewriter.LoadFromThread(rewriter.layout.thread.lock_top),
       -kEntrySize}));
}

}  // namespace tenon::jit::lowering
