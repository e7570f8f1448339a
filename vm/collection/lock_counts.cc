#include "vm/collection/lock_counts.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cinttypes>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/mutex.h"
#include "vm/collection/events.h"
#include "vm/core/safepoints.h"
#include "vm/core/thread.h"

namespace tenon::vm::memory {

namespace {

struct Site {
  std::atomic<const void*> code = nullptr;
  std::atomic<uint64_t> count = 0;
};

struct Counts {
  const collectors::Options& options;
  // By threads that run Java code, but for the pauses that they lead.
  std::atomic<uint64_t> of_mutators = 0;
  std::atomic<uint64_t> of_others = 0;
  std::array<Site, 1024> sites = {};  // Of the former.
};
constinit Counts* counts = nullptr;

void Count(const void* code) {
  const Thread* thread = Thread::Current();
  if (thread == nullptr || !thread->carrier || IsHoldingOffPauses()) {
    ++counts->of_others;
    return;
  }
  ++counts->of_mutators;
  for (size_t i = 0; i < counts->sites.size(); ++i) {
    Site& site =
        counts->sites[(Address(code).value() + i) % counts->sites.size()];
    const void* seen = nullptr;
    if (site.code.compare_exchange_strong(seen, code) || seen == code) {
      ++site.count;
      return;
    }
  }
}

// By their offsets in the library, which addr2line takes.
std::string TakeBusiestSites() {
  constexpr size_t kShown = 3;
  std::vector<std::pair<uint64_t, const void*>> all;
  for (Site& site : counts->sites) {
    if (const uint64_t count = site.count.exchange(0)) {
      all.emplace_back(count, site.code.load());
    }
  }
  std::ranges::sort(all, std::ranges::greater());
  all.resize(std::min(all.size(), kShown));
  std::string text;
  for (const auto& [count, code] : all) {
    Dl_info library = {};
    dladdr(code, &library);
    absl::StrAppend(
        &text, ", ", count, " at 0x",
        absl::Hex((Address(code) - Address(library.dli_fbase)).count() - 1));
  }
  return text;
}

void Report(const collectors::Work& work) {
  if (work.style == collectors::Work::Style::kStep) return;
  counts->options.log.Info("gc",
                           "GC(%" PRIu64 ") Locks taken (%s): %" PRIu64
                           " by others, %" PRIu64 " by mutators%s",
                           work.id, work.cause, counts->of_others.exchange(0),
                           counts->of_mutators.exchange(0),
                           TakeBusiestSites().c_str());
}

}  // namespace

void StartCountingLocks(const collectors::Options& options) {
  counts = new Counts{.options = options};
  collection_events.work_ended.Listen(Report);
  Mutex::Observe(Count);
}

}  // namespace tenon::vm::memory
