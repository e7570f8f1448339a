// The memory of `tenon-mini`.

#include "barriers/no_barriers.h"
#include "collectors/no_collector.h"
#include "vm/memory/java_client.h"

namespace tenon::vm::memory {
using Collector = collectors::NoCollector<JavaClient>;
using Barriers = barriers::NoBarriers<JavaClient::Slot>;
}  // namespace tenon::vm::memory

#include "vm/memory/bindings.h"
