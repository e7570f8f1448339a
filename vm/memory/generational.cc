// The memory of `tenon`.

#include "barriers/card_barriers.h"
#include "collectors/generational_collector.h"
#include "vm/memory/java_client.h"

namespace tenon::vm::memory {
using Collector = collectors::GenerationalCollector<JavaClient>;
using Barriers = barriers::CardBarriers<JavaClient::Slot>;
}  // namespace tenon::vm::memory

#include "vm/memory/bindings.h"
