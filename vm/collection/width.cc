#include "vm/collection/width.h"

#include <cstdio>
#include <variant>

#include "heap/object.h"
#include "vm/memory/ref.h"
#include "vm/settings/flags.h"
#include "vm/settings/messages.h"

namespace tenon::vm::memory {
namespace {

constexpr char kFlag[] = "UseCompressedOops";
constinit bool is_narrow = true;

// As in HotSpot, the default heap of a large machine stays narrow unless a flag
// speaks of its memory.
bool FollowsMemory() {
  return WasFlagGiven("MaxRAMPercentage") || WasFlagGiven("MinRAMPercentage") ||
         WasFlagGiven("InitialRAMPercentage") || WasFlagGiven("MaxRAM");
}

void WarnOfIgnoredFlag() {
  if (!*std::get<bool*>(AllFlags().Find("PrintWarnings")->target)) return;
  Print(stderr,
        "Tenon warning: -XX:+%s is ignored, because the heap is over 32 GB\n",
        kFlag);
}

}  // namespace

void AddWidthFlags(FlagTable& flags) {
  flags.Add(kFlag, &is_narrow,
            "Keep references in four bytes, if the heap is at most 32 GB");
}

void ChooseWidth(const collectors::Options& options) {
  if (is_narrow && collectors::NeededReach(options, FollowsMemory()) >
                       heap::ScaledSlot::kReach) {
    is_narrow = false;
    if (WasFlagGiven(kFlag)) WarnOfIgnoredFlag();
  }
  heap_slot_size =
      is_narrow ? sizeof(heap::ScaledSlot) : sizeof(heap::WideSlot);
}

}  // namespace tenon::vm::memory
