#include "vm/settings/log_output.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <climits>
#include <cstring>
#include <ctime>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/flag_table.h"
#include "base/mutex.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"

namespace tenon::vm {
namespace {

using Problem = std::optional<std::string>;

constexpr uint32_t kMostFilesKept = 1000;
constexpr int64_t kMillion = 1'000'000;

struct Moment {
  timespec wall;
  int64_t monotonic;
  int64_t uptime;
  const char* tags;
};

std::string Iso8601(const Moment& at,
                    std::tm* (*split)(const std::time_t*, std::tm*)) {
  std::tm parts;
  split(&at.wall.tv_sec, &parts);
  char text[64];
  std::strftime(text, sizeof(text),
                Format("%%FT%%T.%03ld%%z", at.wall.tv_nsec / kMillion).c_str(),
                &parts);
  return text;
}

// In the order in which they stand in a line. Numbers are printed as integers,
// because the JDK sets a locale that may have a decimal comma.
struct Decorator {
  std::string_view name;
  std::string_view short_name;
  std::string (*show)(const Moment& at);
};
constexpr Decorator kDecorators[] = {
    {"time", "t", [](const Moment& at) { return Iso8601(at, localtime_r); }},
    {"utctime", "utc", [](const Moment& at) { return Iso8601(at, gmtime_r); }},
    {"uptime", "u",
     [](const Moment& at) {
       return Format("%" PRId64 ".%03" PRId64 "s", at.uptime / kMillion / 1000,
                     at.uptime / kMillion % 1000);
     }},
    {"timemillis", "tm",
     [](const Moment& at) {
       return absl::StrCat(at.wall.tv_sec * 1000 + at.wall.tv_nsec / kMillion,
                           "ms");
     }},
    {"uptimemillis", "um",
     [](const Moment& at) { return absl::StrCat(at.uptime / kMillion, "ms"); }},
    {"timenanos", "tn",
     [](const Moment& at) { return absl::StrCat(at.monotonic, "ns"); }},
    {"uptimenanos", "un",
     [](const Moment& at) { return absl::StrCat(at.uptime, "ns"); }},
    {"hostname", "hn", [](const Moment& /*at*/) { return HostName(); }},
    {"pid", "p", [](const Moment& /*at*/) { return absl::StrCat(getpid()); }},
    {"tid", "ti",
     [](const Moment& /*at*/) { return absl::StrCat(syscall(SYS_gettid)); }},
    {"level", "l", [](const Moment& /*at*/) { return std::string("info"); }},
    {"tags", "tg", [](const Moment& at) { return std::string(at.tags); }},
};

}  // namespace

Problem LogOutput::SetDecorators(std::string_view list) {
  if (list.empty()) return std::nullopt;
  decorators_ = 0;
  if (list == "none") return std::nullopt;
  for (const std::string_view word : absl::StrSplit(list, ',')) {
    const auto* found =
        std::ranges::find_if(kDecorators, [word](const Decorator& each) {
          return word == each.name || word == each.short_name;
        });
    if (found == std::end(kDecorators)) {
      return absl::StrCat("Invalid decorator '", word, "'.");
    }
    decorators_ |= 1U << (found - kDecorators);
  }
  return std::nullopt;
}

Problem LogOutput::SetOptions(std::string_view list) {
  for (const std::string_view option :
       absl::StrSplit(list, ',', absl::SkipEmpty())) {
    std::string_view value = option;
    bool is_valid = option.starts_with("foldmultilines=");
    if (absl::ConsumePrefix(&value, "filecount=")) {
      is_valid = absl::SimpleAtoi(value, &files_kept_) &&
                 files_kept_ <= kMostFilesKept;
    } else if (absl::ConsumePrefix(&value, "filesize=")) {
      const std::optional<Bytes> size = ParseSize(value);
      size_limit_ = size.value_or(size_limit_);
      is_valid = size.has_value();
    }
    if (!is_valid) {
      return absl::StrCat("Invalid output option '", option,
                          "'. There are filecount=N, up to ", kMostFilesKept,
                          ", and filesize=SIZE.");
    }
  }
  return std::nullopt;
}

Problem LogOutput::Open() {
  if (stream_ != nullptr) return std::nullopt;
  if (name_ == "stdout" || name_ == "stderr") {
    stream_ = name_ == "stdout" ? stdout : stderr;
    return std::nullopt;
  }
  // A link may be one such as /dev/stdout.
  struct stat status;
  const bool exists = lstat(name_.c_str(), &status) == 0;
  const bool is_plain = !exists || S_ISREG(status.st_mode);
  rotates_ = files_kept_ > 0 && is_plain;
  if (exists && rotates_) PutAside();
  size_ = Bytes(0);
  // Appending leaves no hole when logrotate empties the file.
  stream_ = std::fopen(name_.c_str(), "ae");
  if (stream_ != nullptr) {
    if (is_plain) std::ignore = ftruncate(fileno(stream_), 0);
    return std::nullopt;
  }
  return absl::StrCat("Error opening log file '", name_,
                      "': ", std::strerror(errno));
}

// It takes the first number that is free, or else that of the oldest file.
void LogOutput::PutAside() const {
  const auto digits = static_cast<int>(std::to_string(files_kept_ - 1).size());
  std::string chosen;
  std::pair<int64_t, int64_t> oldest = {INT64_MAX, 0};
  for (uint32_t i = 0; i < files_kept_; ++i) {
    const std::string path = Format("%s.%0*u", name_.c_str(), digits, i);
    struct stat status = {};
    stat(path.c_str(), &status);
    const std::pair<int64_t, int64_t> time = {status.st_mtim.tv_sec,
                                              status.st_mtim.tv_nsec};
    if (time >= oldest) continue;
    oldest = time;
    chosen = path;
  }
  std::rename(name_.c_str(), chosen.c_str());
}

std::string LogOutput::Decorate(const char* tags) const {
  const int64_t now = MonotonicNanoseconds();
  Moment at = {{}, now, now - options().start_time, tags};
  clock_gettime(CLOCK_REALTIME, &at.wall);
  std::string text;
  for (size_t i = 0; i < std::size(kDecorators); ++i) {
    if ((decorators_ >> i & 1) != 0) {
      absl::StrAppend(&text, "[", kDecorators[i].show(at), "]");
    }
  }
  return text.empty() ? text : text + " ";
}

void LogOutput::Write(const char* tags, const char* text) {
  if (rotates_ && size_limit_ != Bytes(0) && size_ >= size_limit_) {
    std::fclose(std::exchange(stream_, nullptr));
    size_ = Bytes(0);
  }
  // If the file cannot be opened again now, the next line tries once more.
  if (Open()) return;
  const std::string line = Decorate(tags) + ToStandardUtf8(text) + "\n";
  size_ += Bytes(std::fwrite(line.data(), 1, line.size(), stream_));
  std::fflush(stream_);
}

}  // namespace tenon::vm
