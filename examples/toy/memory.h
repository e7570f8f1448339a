// Pairs in a heap of their own, under either collector.

#ifndef TENON_EXAMPLES_TOY_MEMORY_H_
#define TENON_EXAMPLES_TOY_MEMORY_H_

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <variant>

#include "barriers/access.h"
#include "barriers/card_barriers.h"
#include "barriers/load_reference_barriers.h"
#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/generational_collector.h"
#include "collectors/options.h"
#include "examples/toy/client.h"
#include "examples/toy/value.h"
#include "heap/heap.h"

namespace toy {

namespace barriers = tenon::barriers;
namespace collectors = tenon::collectors;

// A collector, with the client and the barriers that it needs.
struct Generational {
  Generational(heap::Heap& heap, const collectors::Options& options)
      : collector(heap, client, options), barriers(heap) {}

  void Join() {}
  void Poll() {}
  void Leave() {}

  Client client;
  collectors::GenerationalCollector<Client> collector;
  barriers::CardBarriers<Value> barriers;
};

struct Concurrent {
  Concurrent(heap::Heap& heap, const collectors::Options& options)
      : collector(heap, client, options),
        barriers(collector.barrier_support()) {}

  void Join() { client.Join(client.mutator); }
  void Poll() { client.Poll(); }
  void Leave() { client.Leave(client.mutator); }

  ConcurrentClient client;
  collectors::ConcurrentCollector<ConcurrentClient> collector;
  barriers::LoadReferenceBarriers<Value> barriers;
};

template <typename Parts>
class Memory {
 public:
  // Returns null after setting `error`.
  static std::unique_ptr<Memory> Create(collectors::Options options,
                                        std::string& error) {
    auto created = collectors::CreateHeap(options, Value::kReach);
    if (auto* heap = std::get_if<0>(&created)) {
      return std::make_unique<Memory>(std::move(*heap), options);
    }
    error = std::get<1>(created);
    return nullptr;
  }

  Memory(std::unique_ptr<heap::Heap> heap, const collectors::Options& options)
      : heap_(std::move(heap)), options_(options) {
    parts_.Join();
    parts_.collector.Attach(parts_.client.mutator);
    parts_.barriers.Attach(parts_.client.mutator);
  }
  ~Memory() {
    parts_.collector.Detach(parts_.client.mutator);
    parts_.Leave();
  }

  // Makes a pair of the last two values of `stack`, or returns nil if memory
  // has run out. This may move any pair, and updates only the values in
  // `stack`.
  Value Cons(std::span<Value> stack) {
    heap::Offset place(parts_.client.mutator.TryAllocate(Pair::kSize.count()));
    if (place.is_null()) [[unlikely]] {
      place = AllocateAtSafepoint(stack);
      if (place.is_null()) return {};
    }
    const heap::Object pair = heap_->At(place);
    pair.set_header(heap::Header::OfClass(Pair::kClassIndex));
    for (const Field field : {Field::kCar, Field::kCdr}) {
      parts_.barriers.Store(barriers::kInitializingAccess,
                            Pair::SlotOf(pair, field),
                            stack.last(2)[static_cast<int>(field)]);
    }
    return {pair.address().value()};
  }

  Value Get(Value pair, Field field) const {
    return parts_.barriers.Load(barriers::kHeapAccess, SlotOf(pair, field));
  }
  void Set(Value pair, Field field, Value value) const {
    parts_.barriers.Store(barriers::kHeapAccess, SlotOf(pair, field), value);
  }

  collectors::Usage usage() const { return parts_.collector.usage(); }

 private:
  static Value* SlotOf(Value pair, Field field) {
    return Pair::SlotOf(heap::Object(tenon::Address(pair.bits)), field);
  }

  // The only safepoint. With one thread, nothing is lost if a pause waits for
  // as long as that thread needs no memory.
  [[gnu::noinline]] heap::Offset AllocateAtSafepoint(std::span<Value> stack) {
    parts_.client.stack = stack;
    parts_.Poll();
    const heap::Offset place =
        parts_.collector.Allocate(parts_.client.mutator, Pair::kSize);
    parts_.client.stack = {};
    return place;
  }

  const std::unique_ptr<heap::Heap> heap_;
  const collectors::Options options_;
  Parts parts_{*heap_, options_};
};

}  // namespace toy

#endif  // TENON_EXAMPLES_TOY_MEMORY_H_
