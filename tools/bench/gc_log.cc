#include "tools/bench/gc_log.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "re2/re2.h"

namespace tenon::bench {
namespace {

// HotSpot prints the decimal mark of its locale.
double Number(std::string digits) {
  std::ranges::replace(digits, ',', '.');
  return std::strtod(digits.c_str(), nullptr);
}

double Seconds(const std::string& number, std::string_view unit) {
  return Number(number) / (unit == "ns" ? 1e9 : unit == "ms" ? 1e3 : 1);
}

double Size(const std::string& number_and_unit) {
  const size_t power = std::string_view("BKMG").find(number_and_unit.back());
  return Number(number_and_unit) * (1 << (10 * power));
}

// Thread names and a program's own output may be in any encoding.
RE2::Options AnyBytes() { return RE2::Latin1; }

struct Patterns {
  static const Patterns& Get() {
    static const auto* const patterns = new Patterns;
    return *patterns;
  }

  RE2 colour{R"(\x1b\[[\d;]*m)", AnyBytes()};
  RE2 message{R"(GC\(\d+\) |(?:Allocation|Relocation) Stall \(|)"
              R"(Using (?:G1|Parallel|Serial|Shenandoah|Generational|)"
              R"(Concurrent|The Z Garbage Collector)\s*$)",
              AnyBytes()};
  RE2 greeting{R"(^Using (The Z|\w+))", AnyBytes()};
  RE2 elapsed{R"(\[(\d+(?:[.,]\d+)?)(s|ms|ns) *\])", AnyBytes()};
  RE2 date{R"(\[(\d{4}-\d\d-\d\dT[\d:.]+[-+]\d{4}) *\])", AnyBytes()};
  // A time that ends a bracket is only a part: "(to safepoint 0.026ms)".
  RE2 duration{R"( (\d+[.,]\d+)(ms|s)(?:[^\w)]|$))", AnyBytes()};
  // ZGC says which generation pauses.
  RE2 pause{R"(^GC\(\d+\) (?:[YyO]: )?Pause ([A-Za-z][A-Za-z ]*?) [(\d])",
            AnyBytes()};
  RE2 stall{R"(^(?:GC\(\d+\) )?(\w+ Stall) \()", AnyBytes()};
  // 17M->16M(96M), or ZGC's 10M(10%)->18M(19%).
  RE2 sizes{R"( (\d+[BKMG])(?:\(\d+%\))?->(\d+[BKMG]))"
            R"((?:\((\d+[BKMG])\)|\(\d+%\))? \d)",
            AnyBytes()};
};

class Parser {
 public:
  void Read(std::string line) {
    // What a log picks up in a terminal, or on a web page.
    RE2::GlobalReplace(&line, patterns_.colour, "");
    absl::StrReplaceAll({{"\u00a0", " "}}, &line);
    // Whatever precedes the message holds the decorators. A line is searched,
    // not matched, as a program's unfinished line or a supervisor's prefix may
    // come first.
    re2::StringPiece found;
    if (!patterns_.message.Match(line, 0, line.size(), RE2::UNANCHORED, &found,
                                 1)) {
      return;
    }
    const auto start = static_cast<size_t>(found.data() - line.data());
    const std::string_view message = std::string_view(line).substr(start);
    std::string collector;
    if (RE2::PartialMatch(message, patterns_.greeting, &collector)) {
      BeginProcess();
      log().collector = collector == "The Z" ? "ZGC" : collector;
    }
    ReadClock(line.substr(0, start));
    ReadEvent(message);
  }

  std::vector<GcLog> Finish() && {
    std::erase_if(logs_, [](const GcLog& log) { return log.empty(); });
    for (GcLog& log : logs_) {
      // Concurrent collections overlap.
      std::ranges::stable_sort(log.used, {}, &GcLog::HeapSize::time);
    }
    return std::move(logs_);
  }

 private:
  GcLog& log() { return logs_.back(); }

  void BeginProcess() {
    logs_.emplace_back();
    origin_.reset();
    now_ = 0;
  }

  void ReadClock(std::string_view decorators) {
    std::string number, unit;
    absl::Time date;
    double reading = 0;
    if (RE2::PartialMatch(decorators, patterns_.elapsed, &number, &unit)) {
      reading = Seconds(number, unit);
    } else if (RE2::PartialMatch(decorators, patterns_.date, &number) &&
               absl::ParseTime("%Y-%m-%dT%H:%M:%E*S%z", number, &date,
                               nullptr)) {
      reading = absl::ToDoubleSeconds(date - absl::UnixEpoch());
    } else {
      return;
    }
    // Threads may log a little out of order; a longer step back is a restart.
    if (origin_ && reading - *origin_ < now_ - 1) BeginProcess();
    // Milliseconds and nanoseconds may count from the process's start, from the
    // machine's, or from 1970, and look the same.
    if (!origin_) origin_ = unit == "s" ? 0 : reading;
    now_ = reading - *origin_;
    log().has_clock = true;
  }

  void ReadEvent(std::string_view message) {
    std::string number, unit, kind, before, after, committed;
    if (!RE2::PartialMatch(message, patterns_.duration, &number, &unit)) return;
    const double seconds = Seconds(number, unit);
    const bool is_pause = RE2::PartialMatch(message, patterns_.pause, &kind);
    const bool is_stall =
        !is_pause && RE2::PartialMatch(message, patterns_.stall, &kind);
    const bool has_sizes = RE2::PartialMatch(message, patterns_.sizes, &before,
                                             &after, &committed);
    if (!is_pause && !is_stall && !has_sizes) return;

    if (!log().has_clock) ++now_;
    if (is_pause) log().pauses.push_back({now_, seconds, kind});
    if (is_stall) log().stalls.push_back({now_, seconds, kind});
    if (!has_sizes) return;
    const double began = log().has_clock ? std::max(0., now_ - seconds) : now_;
    log().used.push_back({began, Size(before)});
    log().used.push_back({now_, Size(after)});
    if (!committed.empty()) log().committed.push_back({now_, Size(committed)});
  }

  const Patterns& patterns_ = Patterns::Get();
  std::vector<GcLog> logs_ = std::vector<GcLog>(1);
  std::optional<double> origin_;
  double now_ = 0;
};

}  // namespace

std::vector<GcLog> ParseGcLogs(std::string_view text) {
  Parser parser;
  for (const std::string_view line :
       absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
    parser.Read(std::string(line));
  }
  return std::move(parser).Finish();
}

}  // namespace tenon::bench
