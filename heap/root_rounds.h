// Optional parts of the client contract, for a client with many roots or
// references: all workers share them, and a young collection skips the roots
// that refer to old objects.

#ifndef TENON_HEAP_ROOT_ROUNDS_H_
#define TENON_HEAP_ROOT_ROUNDS_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/function_ref.h"
#include "heap/client.h"

namespace tenon::heap {

enum class RootScope : uint8_t {
  // Those that are listed: written since the last round, or found young by it.
  kYoung,
  // All, and the list is made anew. For when old objects move or become young.
  kRelisting,
  // All, and the list stays as it is. Only for weak roots.
  kAll,
};

// What a collector has found of a root's object. Only a weak root's may be
// dead, and the client then clears the root. For kAll, young and old are alike.
enum class Verdict : uint8_t { kDead, kYoung, kOld };

// A visit of the strong or the weak roots by the workers of a pause.
struct RootRound {
  bool is_weak;
  RootScope scope;
};

// BeginRound returns the number of partitions, each of which is then visited
// once. Those of kYoung may hold more than what is listed, and a root twice.
template <typename C>
concept RunsRootRounds =
    requires(C client, RootRound round, size_t partition,
             FunctionRef<Verdict(typename C::Slot*)> judge) {
      { client.BeginRound(round) } -> std::same_as<size_t>;
      client.VisitRound(round, partition, judge);
    };

// Any other client has all its roots visited, and the weak ones by one worker.
template <Client C>
size_t BeginRound(C& client, RootRound round) {
  if constexpr (RunsRootRounds<C>) {
    return client.BeginRound(round);
  } else {
    return round.is_weak ? 1 : client.CountRootPartitions();
  }
}

template <Client C>
void VisitRound(C& client, RootRound round, size_t partition,
                FunctionRef<Verdict(typename C::Slot*)> judge) {
  using Slot = C::Slot;
  if constexpr (RunsRootRounds<C>) {
    client.VisitRound(round, partition, judge);
  } else if (round.is_weak) {
    client.VisitWeakRoots(
        [judge](Slot* root) { return judge(root) != Verdict::kDead; });
  } else {
    client.VisitRoots(partition, [judge](Slot* root) { judge(root); });
  }
}

// Client::Enqueue in two steps, of which workers share the first. The
// references form one sequence, and Link is given each batch of it with the
// reference that comes before, or null.
template <typename C>
concept LinksInBatches =
    requires(C client, std::span<const Object> batch, const Object* before,
             Object first, Object last) {
      client.Link(batch, before);
      client.EnqueueLinked(first, last);
    };

}  // namespace tenon::heap

#endif  // TENON_HEAP_ROOT_ROUNDS_H_
