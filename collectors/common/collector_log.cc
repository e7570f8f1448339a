#include "collectors/common/collector_log.h"

#include <sys/resource.h>

#include <algorithm>
#include <cinttypes>
#include <cstdarg>
#include <string>
#include <utility>

#include "base/log.h"
#include "base/mutex.h"

namespace tenon::collectors {

namespace {

void WriteNumbered(const Log& log, const char* tags, uint64_t id,
                   const char* format, va_list arguments) {
  if (!log.enabled()) return;
  const std::string numbered = "GC(" + std::to_string(id) + ") " + format;
  log.InfoFromList(tags, numbered.c_str(), arguments);
}

}  // namespace

Usage CollectorLog::usage(Bytes committed) const {
  const Bytes used = heap_.used();
  return {.used = used,
          .committed = std::max(used, committed),
          .max = heap_.capacity(),
          .collections = collections_,
          .pause_nanoseconds = pause_nanoseconds_};
}

void CollectorLog::Stall(Bytes size, int64_t nanoseconds) const {
  options_.log.Info("gc", "Allocation Stall (%zu bytes) %.3fms", size.count(),
                    Milliseconds(nanoseconds));
}

void CollectorLog::Line(uint64_t id, const char* format, ...) const {
  va_list arguments;
  va_start(arguments, format);
  WriteNumbered(options_.log, "gc", id, format, arguments);
  va_end(arguments);
}

void CollectorLog::DescribeHeap() const {
  const Log& log = options_.detail_log;
  if (!log.enabled()) return;
  const auto size = [&](const char* name, Bytes value) {
    const bool is_whole = value.AlignDown(MiB(1)) == value;
    log.Info("gc,init", "%s: %zu%c", name, value / (is_whole ? MiB(1) : KiB(1)),
             is_whole ? 'M' : 'K');
  };
  size("Heap Region Size", heap_.region_size());
  size("Heap Initial Capacity", options_.initial_heap_size);
  size("Heap Max Capacity", heap_.capacity());
  log.Info("gc,init", "Parallel Workers: %d", options_.ParallelWorkers());
  log.Info("gc,init", "Concurrent Workers: %d", options_.ConcurrentWorkers());
}

void CollectorLog::BarePause(uint64_t id, const char* name,
                             int64_t nanoseconds) {
  pause_nanoseconds_ += nanoseconds;
  Tell({Work::Style::kStep, id, name, "", nanoseconds});
  Line(id, "Pause %s %.3fms", name, Milliseconds(nanoseconds));
}

void CollectorLog::Tell(const Work& work) const {
  if (options_.observer != nullptr) options_.observer->OnWork(work);
}

LogEntry LogEntry::BeginPause(CollectorLog& log, const char* kind,
                              const char* cause, int64_t start) {
  return {log, Style::kPause, kind, cause, start};
}

LogEntry LogEntry::BeginCycle(CollectorLog& log, const char* cause) {
  return {log, Style::kCycle, "Cycle", cause, MonotonicNanoseconds()};
}

LogEntry::LogEntry(CollectorLog& log, Style style, const char* kind,
                   const char* cause, int64_t start)
    : log_(log),
      style_(style),
      id_(log.TakeId()),
      kind_(kind),
      cause_(cause),
      used_before_(log.heap_.used()),
      start_(start),
      phase_start_(start) {
  TellBegin(kind_);
  if (!is_detailed()) return;
  processor_time_ = ProcessorTime::Now();
  Detail("gc,start", "%s %s (%s)", title(), kind_, cause_);
}

int64_t LogEntry::elapsed_nanoseconds() const {
  return MonotonicNanoseconds() - start_;
}

void LogEntry::EndPhase(const char* name) {
  if (!is_detailed()) return;
  Detail("gc,phases", "  %s: %.2fms", name, EndPhaseInMilliseconds());
}

void LogEntry::EndPhase(const char* name, Bytes size) {
  if (!is_detailed()) return;
  Detail("gc,phases", "  %s %zuK %.3fms", name, size / KiB(1),
         EndPhaseInMilliseconds());
}

void LogEntry::End(Bytes committed, bool evacuation_failed) const {
  TellEnd(kind_);
  const int64_t elapsed = elapsed_nanoseconds();
  if (style_ == Style::kPause) log_.pause_nanoseconds_ += elapsed;
  log_.Tell(
      {style_ == Style::kPause ? Work::Style::kPause : Work::Style::kCycle, id_,
       kind_, cause_, elapsed, used_before_, log_.heap_.used(), committed,
       tenuring_age_});
  log_.Line(id_, "%s %s (%s)%s %zuM->%zuM(%zuM) %.3fms", title(), kind_, cause_,
            evacuation_failed ? " (Evacuation Failure: Allocation)" : "",
            used_before_ / MiB(1), log_.heap_.used() / MiB(1),
            committed / MiB(1), Milliseconds(elapsed));
  reporting_nanoseconds_ = elapsed_nanoseconds() - elapsed;
  ++log_.collections_;
  if (style_ != Style::kPause || !is_detailed()) return;
  const ProcessorTime now = ProcessorTime::Now();
  Detail("gc,cpu", "User=%.2fs Sys=%.2fs Real=%.2fs",
         now.user - processor_time_.user, now.system - processor_time_.system,
         Milliseconds(elapsed) / 1000);
}

void LogEntry::Workers(int count) const {
  if (!is_detailed()) return;
  Detail("gc,task", "Using %d workers of %d for evacuation", count,
         log_.options_.ParallelWorkers());
}

void LogEntry::Worker(int index, const evacuation::Outcome& outcome) const {
  if (!is_detailed()) return;
  if (outcome.began == 0) {
    return Detail("gc,task", "  Worker %d: came too late", index);
  }
  Detail(
      "gc,task",
      "  Worker %d: began after %.2fms, copied %zuK, scanned %zu dirty cards",
      index, Milliseconds(outcome.began - start_),
      outcome.total_copied() / KiB(1),
      outcome.dirty_cards / Bytes(heap::kCardSize));
}

void LogEntry::Regions(const char* name, Bytes before, Bytes after,
                       std::optional<Bytes> limit) const {
  const heap::Heap& heap = log_.heap_;
  const std::string tail =
      limit ? "(" + std::to_string(heap.RegionsFor(*limit)) + ")" : "";
  Detail("gc,heap", "%s regions: %zu->%zu%s", name, before / heap.region_size(),
         after / heap.region_size(), tail.c_str());
}

void LogEntry::Ages(const evacuation::Outcome::ByAge& copied,
                    uint32_t threshold) const {
  tenuring_age_ = threshold;
  if (!is_detailed()) return;
  Detail("gc,age", "Age table with threshold %u (max threshold %" PRId64 ")",
         threshold, log_.options_.max_tenuring_age);
  Bytes total;
  for (uint32_t age = 0; age < heap::Header::kMaxAge; ++age) {
    if (copied[age] == Bytes(0)) continue;
    total += copied[age];
    Detail("gc,age", "- age %3u: %10zu bytes, %10zu total", age + 1,
           copied[age].count(), total.count());
  }
}

void LogEntry::SerialWork(int64_t shared_nanoseconds) const {
  const int64_t elapsed = elapsed_nanoseconds() - reporting_nanoseconds_;
  log_.Line(id_, "Serial work %.3f of %.3f milliseconds",
            Milliseconds(elapsed - shared_nanoseconds), Milliseconds(elapsed));
}

void LogEntry::Duplicates(const evacuation::LeafTable::Totals& totals) const {
  Detail("gc,stringdedup", "Known: %zu, deduplicated: %zu (%zuK)",
         totals.entries, totals.duplicates, totals.duplicate_size / KiB(1));
}

void LogEntry::Pause(const char* name, FunctionRef<heap::PauseTimes()> pause) {
  TellBegin("Pause");
  const heap::PauseTimes times = pause();
  TellEnd("Pause");
  log_.pause_nanoseconds_ += times.resumed;
  log_.Tell({Work::Style::kStep, id_, name, cause_, times.resumed});
  log_.Line(id_, "Pause %s (to safepoint %.3fms) %.3fms", name,
            Milliseconds(times.stopped), Milliseconds(times.resumed));
}

void LogEntry::Pacing(int64_t steps, int64_t nanoseconds) const {
  if (steps == 0) return;
  log_.Line(id_, "Pacing (%" PRId64 " steps) %.3fms", steps,
            Milliseconds(nanoseconds));
}

LogEntry::ProcessorTime LogEntry::ProcessorTime::Now() {
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) +
           static_cast<double>(time.tv_usec) / 1e6;
  };
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return {seconds(usage.ru_utime), seconds(usage.ru_stime)};
}

void LogEntry::Detail(const char* tags, const char* format, ...) const {
  va_list arguments;
  va_start(arguments, format);
  WriteNumbered(log_.options_.detail_log, tags, id_, format, arguments);
  va_end(arguments);
}

const char* LogEntry::title() const {
  return style_ == Style::kPause ? "Pause" : "Concurrent";
}

double LogEntry::EndPhaseInMilliseconds() {
  const int64_t start = std::exchange(phase_start_, MonotonicNanoseconds());
  return Milliseconds(phase_start_ - start);
}

void LogEntry::TellBegin(const char* kind) const {
  if (Observer* observer = log_.options_.observer) observer->OnBegin(kind);
}

void LogEntry::TellEnd(const char* kind) const {
  if (Observer* observer = log_.options_.observer) {
    observer->OnEnd(kind, cause_);
  }
}

}  // namespace tenon::collectors
