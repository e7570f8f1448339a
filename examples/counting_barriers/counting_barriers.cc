#include "counting_barriers.h"

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <string_view>

#include "barriers/assembler.h"
#include "barriers/card_emitter.h"
#include "barriers/emitter.h"

namespace counting {
namespace {

using tenon::barriers::Assembler;
using tenon::barriers::CardEmitter;
using tenon::barriers::Condition;
using tenon::barriers::Memory;
using tenon::barriers::Register;
using tenon::barriers::Temporaries;

std::atomic<uint64_t> stores = 0;

// The program that generates the interpreter links this too, and counts none.
[[gnu::destructor]] void Report() {
  if (stores == 0) return;
  std::fprintf(stderr, "%" PRIu64 " reference stores\n", stores.load());
}

class CountingEmitter final : public CardEmitter {
 public:
  std::string_view name() const override { return "counting"; }

  void Store(Assembler& assembler, Access access, Memory slot, Register value,
             Temporaries temporaries) const override {
    Count(assembler, access, slot);
    CardEmitter::Store(assembler, access, slot, value, temporaries);
  }

  void StoreNull(Assembler& assembler, Access access, Memory slot,
                 Temporaries temporaries) const override {
    Count(assembler, access, slot);
    CardEmitter::StoreNull(assembler, access, slot, temporaries);
  }

 private:
  static void Count(Assembler& assembler, Access access, Memory slot) {
    if (!IsCounted(access)) return;
    assembler.CallSlowPath(Condition::kAlways, kCountSlowPath, slot,
                           Register::kNone);
  }
};

}  // namespace

TENON_SLOW_PATH uint64_t CountStore(MutatorState*, uintptr_t) {
  return stores.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace counting

const tenon::barriers::Emitter& tenon::barriers::LinkedEmitter() {
  static constexpr counting::CountingEmitter kEmitter;
  return kEmitter;
}
