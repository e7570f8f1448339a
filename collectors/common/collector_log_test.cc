#include "collectors/common/collector_log.h"

#include <memory>
#include <string>
#include <variant>

#include "base/log.h"
#include "base/units.h"
#include "collectors/options.h"
#include "gtest/gtest.h"
#include "heap/errands.h"
#include "heap/heap.h"

namespace tenon::collectors {
namespace {

// Records the log and what the observer is told, in one sequence.
class Logging : public testing::Test, LogSink, Observer {
 protected:
  // A time at the end of a line is measured, so it is left out.
  void Write(const char* /*tags*/, const char* text) override {
    const std::string line = text;
    told_ += line.substr(0, line.rfind(' ')) + "\n";
  }
  void OnBegin(const char* kind) override {
    told_ += std::string("begin ") + kind + "\n";
  }
  void OnEnd(const char* kind, const char* cause) override {
    told_ += std::string("end ") + kind + " " + cause + "\n";
  }

  static heap::PauseTimes Stop() {
    return {.stopped = 250'000, .resumed = 1'000'000};
  }

  std::string told_;
  Options options_{.max_heap_size = MiB(8), .log = Log(this), .observer = this};
  std::unique_ptr<heap::Heap> heap_ = std::get<0>(CreateHeap(options_, GiB(4)));
  CollectorLog log_{options_, *heap_};
};

TEST_F(Logging, NumbersPausesAndCyclesTogether) {
  LogEntry cycle = LogEntry::BeginCycle(log_, "Idle");
  cycle.Pause("Init Mark", [] { return Stop(); });
  LogEntry::BeginPause(log_, "Young", "Test").End(MiB(4), true);
  cycle.Pacing(3, 0);
  cycle.End(MiB(8));
  EXPECT_EQ(told_,
            "begin Cycle\n"
            "begin Pause\n"
            "end Pause Idle\n"
            "GC(0) Pause Init Mark (to safepoint 0.250ms)\n"
            "begin Young\n"
            "end Young Test\n"
            "GC(1) Pause Young (Test) (Evacuation Failure: Allocation) "
            "0M->0M(4M)\n"
            "GC(0) Pacing (3 steps)\n"
            "end Cycle Idle\n"
            "GC(0) Concurrent Cycle (Idle) 0M->0M(8M)\n");
  EXPECT_EQ(log_.collections(), 2U);
}

TEST_F(Logging, CountsOfACycleOnlyItsPauses) {
  LogEntry cycle = LogEntry::BeginCycle(log_, "Idle");
  cycle.Pause("Init Mark", [] { return Stop(); });
  cycle.End(MiB(8));
  log_.BarePause(log_.TakeId(), "Swap Cards", 7);
  EXPECT_EQ(log_.usage(MiB(8)).pause_nanoseconds, 1'000'007);
  EXPECT_EQ(log_.collections(), 1U);
}

}  // namespace
}  // namespace tenon::collectors
