// No allocation of the VM's own is tagged. The parts that count their memory
// are asked for it, the kernel says which pages of stacks and tables are in
// memory, and what else the C library has handed out is "Internal".

#include "vm/management/native_memory.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/arena.h"
#include "base/flag_table.h"
#include "base/memory_tracking.h"
#include "base/mutex.h"
#include "vm/compiler/statistics.h"
#include "vm/core/universe.h"
#include "vm/management/census.h"
#include "vm/memory/memory.h"
#include "vm/objects/exceptions.h"
#include "vm/settings/flags.h"
#include "vm/settings/messages.h"
#include "vm/settings/text.h"

namespace tenon::vm::management {
namespace {

struct Use {
  void Add(Bytes more_reserved, Bytes more_committed) {
    reserved += static_cast<int64_t>(more_reserved.count());
    committed += static_cast<int64_t>(more_committed.count());
  }

  const char* name;
  const char* counted = nullptr;  // What `count` is of, if of anything.
  int64_t count = 0;
  int64_t reserved = 0;
  int64_t committed = 0;
};
using Uses = std::vector<Use>;

[[clang::no_destroy]] constinit std::string level;
constinit bool prints_at_exit = false;

constinit Mutex baseline_mutex;
[[clang::no_destroy]] constinit Uses baseline TENON_GUARDED_BY(baseline_mutex);

std::optional<std::string> ReadLevel(std::string_view value,
                                     std::vector<std::string>& unsupported) {
  if (value == "detail") {
    unsupported.emplace_back(
        "What -XX:NativeMemoryTracking=detail adds to the summary");
  } else if (value != "off" && value != "summary") {
    return absl::StrCat(
        "-XX:NativeMemoryTracking must be off, summary or "
        "detail, not '",
        value, "'");
  }
  MemoryTracking::is_on = value != "off";
  return std::nullopt;
}

// A range that is no longer mapped adds nothing.
void AddPages(Use& use, Address start, Address end) {
  start = start.AlignDown(kPageSize);
  const Bytes size = end.AlignUp(kPageSize) - start;
  std::vector<unsigned char> pages(size / kPageSize);
  if (mincore(start.As(), size.count(), pages.data()) != 0) return;
  use.Add(size, kPageSize * std::ranges::count_if(
                                pages, [](auto page) { return page & 1; }));
}

Use MeasureStacks() {
  Use use = {"Thread", "threads"};
  ForEachThread([&](const Thread& thread) {
    if (thread.stack_high.is_null()) return;
    ++use.count;
    AddPages(use, thread.overflow_limit - Thread::kStackSlack,
             thread.stack_high);
  });
  return use;
}

Use MeasureCode() {
  Use use = {"Code"};
  const Bytes used(compiler::statistics.code_bytes);
  const FlagTable::Flag* flag = AllFlags().Find("ReservedCodeCacheSize");
  Bytes* const* size = flag ? std::get_if<Bytes*>(&flag->target) : nullptr;
  use.Add(size != nullptr && used != Bytes(0) ? **size : used, used);
  return use;
}

// The mapped file that holds the boot metadata. Its objects count as heap.
Use MeasureArchive() {
  Use use = {"Shared class space"};
  std::FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return use;
  const Address metadata(universe);
  for (char line[PATH_MAX + 128]; std::fgets(line, sizeof(line), maps);) {
    uintptr_t start = 0;
    uintptr_t end = 0;
    uint64_t inode = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    std::sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %*s %*s %*s %" SCNu64, &start,
                &end, &inode);
    if (inode != 0 && Address(start) <= metadata && metadata < Address(end)) {
      use.Add(Bytes(end - start), Bytes(end - start));
    }
  }
  std::fclose(maps);
  return use;
}

// What the C library has handed out, and what it holds in reserve.
std::pair<Bytes, Bytes> MeasureCHeap() {
  // Since glibc 2.33. The older function's figures wrap around at 4 GB.
  struct WideInfo {
    size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks,
        fordblks, keepcost;
  };
  if (void* wide = dlsym(RTLD_DEFAULT, "mallinfo2")) {
    const WideInfo info = reinterpret_cast<WideInfo (*)()>(wide)();
    return {Bytes(info.uordblks + info.hblkhd), Bytes(info.fordblks)};
  }
  const struct mallinfo info = mallinfo();
  const auto size = [](int count) {
    return Bytes(static_cast<unsigned>(count));
  };
  return {size(info.uordblks) + size(info.hblkhd), size(info.fordblks)};
}

// The caller is running, or has stopped the world.
Uses Measure() {
  const memory::Usage usage = memory::CurrentUsage();
  Use heap = {"Java Heap"};
  heap.Add(usage.maximum, usage.committed);

  Use classes = {"Class", "classes", CountLoadedClasses()};
  const Bytes metadata = LastingMemory::size();
  classes.Add(metadata, metadata);
  Use tables = {"GC"};
  MemoryTracking::ForEachTable([&](Address start, Bytes size) {
    AddPages(start.As<Class*>() == class_table ? classes : tables, start,
             start + size);
  });

  Use other = {"Other", "blocks", MemoryTracking::block_count};
  const Bytes blocks(std::max<int64_t>(MemoryTracking::block_bytes, 0));
  other.Add(blocks, blocks);
  const auto [handed_out, spare] = MeasureCHeap();
  const Bytes rest = handed_out - std::min(handed_out, metadata + blocks);
  Use internal = {"Internal"};
  internal.Add(rest + spare, rest);
  return {heap,   classes,  MeasureStacks(), MeasureCode(),
          tables, internal, other,           MeasureArchive()};
}

struct Scale {
  // "12KB", and then any change, as " +3KB".
  std::string Show(int64_t bytes, int64_t earlier) const {
    const auto rounded = [this](int64_t size) {
      return (size + unit / 2) / unit;
    };
    const int64_t change = rounded(bytes) - rounded(earlier);
    return absl::StrCat(
        rounded(bytes), name,
        change != 0 ? Format(" %+" PRId64 "%s", change, name) : "");
  }
  std::string Show(const Use& now, const Use& earlier) const {
    return absl::StrCat("reserved=", Show(now.reserved, earlier.reserved),
                        ", committed=", Show(now.committed, earlier.committed));
  }

  const char* name;
  int64_t unit;
};
constexpr Scale kScales[] = {
    {"KB", 1 << 10}, {"MB", 1 << 20}, {"GB", 1 << 30}, {"B", 1}};

const Scale* FindScale(std::string_view word) {
  const std::string name = word == "1" ? "B" : absl::AsciiStrToUpper(word);
  const Scale* scale = std::ranges::find_if(kScales, [&](const Scale& each) {
    return std::string_view(each.name).starts_with(name);
  });
  return scale != std::end(kScales) ? scale : nullptr;
}

Use TotalOf(const Uses& uses) {
  Use total = {"Total"};
  for (const Use& use : uses) {
    total.Add(Bytes(use.reserved), Bytes(use.committed));
  }
  return total;
}

std::string Describe(const Uses& now, const Uses& earlier, const Scale& scale) {
  std::string text =
      absl::StrCat("\nNative Memory Tracking:\n\nTotal: ",
                   scale.Show(TotalOf(now), TotalOf(earlier)), "\n\n");
  for (size_t i = 0; i < now.size(); ++i) {
    const Use& use = now[i];
    text +=
        Format("-%26s (%s)\n", use.name, scale.Show(use, earlier[i]).c_str());
    if (use.counted != nullptr) {
      text += Format("%28s(%s #%s)\n", "", use.counted,
                     Scale{"", 1}.Show(use.count, earlier[i].count).c_str());
    }
    text += '\n';
  }
  return text;
}

std::string Refuse(Thread& thread, Throwable kind, const char* message) {
  Throw(thread, kind, message);
  return "";
}

}  // namespace

void AddNativeMemoryFlags(FlagTable& flags) {
  level = "off";
  flags.Add("NativeMemoryTracking", &level,
            "With summary, lets jcmd VM.native_memory say what memory is for.",
            ReadLevel);
  flags.Add("PrintNMTStatistics", &prints_at_exit,
            "Prints that summary as the VM ends.");
}

std::string ReportNativeMemory(Thread& thread, const Arguments& arguments) {
  if (!MemoryTracking::is_on) return "Native memory tracking is not enabled\n";
  if (arguments.IsOn("detail") || arguments.IsOn("detail.diff")) {
    return Refuse(thread, Throwable::kUnsupportedOperationException,
                  "Tenon does not support detail, only summary");
  }
  const Scale* scale = FindScale(arguments.Text("scale"));
  if (scale == nullptr) {
    return Refuse(thread, Throwable::kIllegalArgumentException,
                  "scale takes B, KB, MB or GB");
  }
  const bool remembers = arguments.IsOn("baseline");
  const bool compares = arguments.IsOn("summary.diff");
  if (remembers + compares + arguments.IsOn("summary") > 1) {
    return Refuse(thread, Throwable::kIllegalArgumentException,
                  "Give only one of summary, baseline and summary.diff");
  }
  const Uses now = Measure();
  const MutexLock lock(baseline_mutex);
  if (remembers) {
    baseline = now;
    return "Baseline taken\n";
  }
  if (compares && baseline.empty()) return "No baseline has been taken\n";
  return Describe(now, compares ? baseline : now, *scale);
}

void PrintNativeMemoryIfAsked() {
  if (!prints_at_exit) return;
  if (!MemoryTracking::is_on) {
    return Print(stderr,
                 "Tenon warning: -XX:+PrintNMTStatistics needs "
                 "-XX:NativeMemoryTracking=summary\n");
  }
  const Uses now = Measure();
  Print(stdout, "%s", Describe(now, now, kScales[0]).c_str());
}

}  // namespace tenon::vm::management
