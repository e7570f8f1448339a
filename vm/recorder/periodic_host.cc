#include <link.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/os_thread.h"
#include "vm/recorder/periodic.h"
#include "vm/recorder/record.h"

namespace tenon::vm::recorder {
namespace {

// Empty if it cannot be read.
std::string ReadFile(const char* path) {
  std::string text;
  std::FILE* file = std::fopen(path, "re");
  if (file == nullptr) return text;
  std::array<char, 4096> piece;
  while (const size_t size = std::fread(piece.data(), 1, piece.size(), file)) {
    text.append(piece.data(), size);
  }
  std::fclose(file);
  return text;
}

// What follows the key, and any colon, on each line that begins with it.
std::vector<std::string> ValuesOf(std::string_view text, std::string_view key) {
  std::vector<std::string> values;
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    if (!line.starts_with(key)) continue;
    line = absl::StripLeadingAsciiWhitespace(line.substr(key.size()));
    if (line.starts_with(':')) line.remove_prefix(1);
    values.emplace_back(absl::StripAsciiWhitespace(line));
  }
  return values;
}

std::string ValueOf(std::string_view text, std::string_view key) {
  const std::vector<std::string> values = ValuesOf(text, key);
  return values.empty() ? "" : values.front();
}

int64_t NumberOf(std::string_view text, std::string_view key) {
  return std::strtoll(ValueOf(text, key).c_str(), nullptr, 10);
}

Bytes KilobytesOf(std::string_view text, std::string_view key) {
  return KiB(NumberOf(text, key));
}

void RecordSystem() {
  utsname names = {};
  uname(&names);
  Record(Kind::kOSInformation, {},
         {absl::StrCat(ReadFile("/etc/os-release"), "uname: ", names.sysname,
                       " ", names.release, " ", names.version, " ",
                       names.machine, "\n")});
}

void RecordProcessors() {
  const std::string text = ReadFile("/proc/cpuinfo");
  const std::vector<std::string> ids = ValuesOf(text, "physical id");
  const auto sockets = static_cast<int64_t>(
      std::max<size_t>(std::set(ids.begin(), ids.end()).size(), 1));
  const std::string model = ValueOf(text, "model name");
  Record(Kind::kCPUInformation, {},
         {model, absl::StrCat(model, "\nFeatures: ", ValueOf(text, "flags")),
          sockets, sockets * NumberOf(text, "cpu cores"),
          ValuesOf(text, "processor").size()});
}

// In seconds. The machine's are sums over its processors.
struct Times {
  static Times Now() {
    constexpr size_t kIdle = 3;
    constexpr size_t kAwaitingIo = 4;
    constexpr size_t kColumns = 8;  // Those of guests count twice.
    const auto seconds = [](timeval time) {
      return static_cast<double>(time.tv_sec) +
             static_cast<double>(time.tv_usec) / 1e6;
    };
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    Times now = {.user = seconds(usage.ru_utime),
                 .system = seconds(usage.ru_stime)};
    std::string columns = ValueOf(ReadFile("/proc/stat"), "cpu ");
    char* at = columns.data();
    for (size_t i = 0; i < kColumns; ++i) {
      const double time =
          std::strtod(at, &at) / static_cast<double>(sysconf(_SC_CLK_TCK));
      now.machine += time;
      if (i != kIdle && i != kAwaitingIo) now.busy += time;
    }
    return now;
  }

  double user = 0;
  double system = 0;
  double busy = 0;
  double machine = 0;
};

// Since the last time, so the first records nothing.
void RecordLoad() {
  static constinit Times last;
  const Times now = Times::Now();
  const double whole = now.machine - last.machine;
  if (whole <= 0) return;
  const Times before = std::exchange(last, now);
  if (before.machine == 0) return;
  const auto share = [whole](double time) {
    return static_cast<float>(std::clamp(time / whole, 0.0, 1.0));
  };
  const double user = now.user - before.user;
  const double system = now.system - before.system;
  Record(Kind::kCPULoad, {},
         {share(user), share(system),
          share(std::max(now.busy - before.busy, user + system))});
}

void RecordSwitches() {
  static constinit std::pair<int64_t, int64_t> last;
  const std::pair now(MonotonicNanoseconds(),
                      NumberOf(ReadFile("/proc/stat"), "ctxt"));
  const auto [time, count] = std::exchange(last, now);
  if (time == 0 || time == now.first) return;
  Record(Kind::kThreadContextSwitchRate, {},
         {static_cast<float>(now.second - count) * 1e9F /
          static_cast<float>(now.first - time)});
}

void RecordEnvironment() {
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::pair<std::string, std::string> variable =
        absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    Record(Kind::kInitialEnvironmentVariable, {},
           {variable.first, variable.second});
  }
}

int RecordLibrary(dl_phdr_info* library, size_t /*size*/, void* /*unused*/) {
  uintptr_t end = 0;
  for (const auto& segment :
       std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    end = std::max(end, segment.p_vaddr + segment.p_memsz);
  }
  if (*library->dlpi_name != '\0') {
    Record(Kind::kNativeLibrary, {},
           {library->dlpi_name, library->dlpi_addr, library->dlpi_addr + end});
  }
  return 0;
}

}  // namespace

void RecordStateOfHost(Thread& thread, Kind kind) {
  const SafeScope safe(thread);
  switch (kind) {
    case Kind::kOSInformation:
      return RecordSystem();
    case Kind::kCPUInformation:
      return RecordProcessors();
    case Kind::kCPULoad:
      return RecordLoad();
    case Kind::kThreadContextSwitchRate:
      return RecordSwitches();
    case Kind::kInitialEnvironmentVariable:
      return RecordEnvironment();
    case Kind::kNativeLibrary:
      dl_iterate_phdr(RecordLibrary, nullptr);
      return;
    case Kind::kPhysicalMemory: {
      const std::string text = ReadFile("/proc/meminfo");
      const Bytes total = KilobytesOf(text, "MemTotal");
      return Record(kind, {},
                    {total, total - KilobytesOf(text, "MemAvailable")});
    }
    case Kind::kSwapSpace: {
      const std::string text = ReadFile("/proc/meminfo");
      return Record(
          kind, {},
          {KilobytesOf(text, "SwapTotal"), KilobytesOf(text, "SwapFree")});
    }
    case Kind::kResidentSetSize: {
      const std::string text = ReadFile("/proc/self/status");
      return Record(kind, {},
                    {KilobytesOf(text, "VmRSS"), KilobytesOf(text, "VmHWM")});
    }
    default:
      return;
  }
}

}  // namespace tenon::vm::recorder
