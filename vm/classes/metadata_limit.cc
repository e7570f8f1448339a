#include "vm/classes/metadata_limit.h"

#include <algorithm>

#include "vm/classes/metadata_size.h"
#include "vm/classes/unloading.h"
#include "vm/core/events.h"
#include "vm/core/loader.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/pending_references.h"
#include "vm/settings/options.h"

namespace tenon::vm {
namespace {

// A limit is chosen for HotSpot, whose count leaves out all names and other
// text, and the JDK's classes in its default archive. Ours leaves out nothing.
Bytes WithWhatHotSpotOmits(Bytes limit) {
  constexpr Bytes kSharedClasses = MiB(8);
  constexpr Bytes kAsGoodAsNone = GiB(size_t{1} << 20);
  limit = std::min(limit, kAsGoodAsNone);
  const Bytes text = limit / 4;
  return limit + text + kSharedClasses;
}

}  // namespace

bool CheckMetadataLimit(Thread& thread, const Loader* loader) {
  const Bytes given = options().metadata_limit;
  // The JDK must be able to load what it needs to report the error.
  if (given == Bytes(0) || loader->is_boot()) return true;
  const Bytes limit = WithWhatHotSpotOmits(given);
  if (RecentMetadataSize() < limit) return true;
  const auto has_room = [&] { return MetadataSize() < limit; };
  events.metadata_is_short.Post(thread);
  CollectEverything(thread);
  if (has_room()) return true;
  // A concurrent collector needs a second cycle for what compiled code names.
  ++soft_reference_waivers;
  for (int i = 0; i < 2 && !has_room(); ++i) {
    CollectEverything(thread);
  }
  --soft_reference_waivers;
  if (has_room()) return true;
  events.out_of_memory.Post(thread, "Metaspace");
  return Throw(thread, Throwable::kOutOfMemoryError, "Metaspace");
}

}  // namespace tenon::vm
