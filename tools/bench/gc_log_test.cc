#include "tools/bench/gc_log.h"

#include <cmath>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tools/bench/files.h"
#include "tools/bench/report.h"

namespace tenon::bench {
namespace {

std::string Whole(double number) {
  return std::to_string(std::llround(number));
}

// Times are in milliseconds, lengths in microseconds and sizes in megabytes.
std::string Digest(const std::string& text) {
  std::string digest;
  for (const GcLog& log : ParseGcLogs(text)) {
    digest += '[' + log.collector + ']';
    for (const auto* delays : {&log.pauses, &log.stalls}) {
      for (const GcLog::Delay& delay : *delays) {
        digest += ' ' + delay.kind + ' ' + Whole(delay.seconds * 1e6) + '@' +
                  Whole(delay.end * 1e3) + ',';
      }
    }
    for (const GcLog::HeapSize& size : log.used) {
      digest += ' ' + Whole(size.bytes / (1 << 20));
    }
  }
  return digest;
}

std::string DigestOfFile(const std::string& name) {
  return Digest(ReadFile("tools/bench/testdata/" + name));
}

TEST(GcLog, ReadsEachCollector) {
  EXPECT_EQ(DigestOfFile("tenon.log"),
            "[Generational] Young 9293@29, Young 7524@41, Full 19009@135, 16 "
            "16 43 27 60 18");
  EXPECT_EQ(DigestOfFile("lowpause.log"),
            "[Concurrent] Init Mark 127@127, Final Mark 1036@221, Full "
            "87349@834, Allocation Stall 89220@836, 98 131 508 310");
  EXPECT_EQ(DigestOfFile("g1.log"),
            "[G1] Young 28065@111, Young 29100@159, Full 24161@413, Remark "
            "1758@552, 17 16 41 31 95 19 71 58");
  EXPECT_EQ(DigestOfFile("parallel.log"),
            "[Parallel] Young 37793@123, Full 56868@329, 25 19 85 21");
  EXPECT_EQ(DigestOfFile("serial.log"), "[Serial] Young 76091@156, 26 18");
  EXPECT_EQ(DigestOfFile("shenandoah.log"),
            "[Shenandoah] Init Mark 87@139, Final Mark 469@218, 37 32");
  EXPECT_EQ(DigestOfFile("zgc.log"),
            "[ZGC] Mark Start 21@253, Mark End 32@330, Relocate Start 11@330, "
            "Allocation Stall 44639@414, 62 62 56 58");
}

// A process whose one pause ends 1.5 s after its greeting.
std::string Decorated(const std::string& first, const std::string& second) {
  return first + "Using G1\n" + second +
         "GC(0) Pause Full 9M->1M(9M) 2.000ms\n";
}

TEST(GcLog, ReadsEachClock) {
  const std::vector<std::pair<std::string, std::string>> decorations = {
      {"[0.000s] ", "[1.500s] "},
      {"[0,000s][info][gc   ] ", "[1,500s][info][gc   ] "},
      {"[7ms   ] ", "[1507ms] "},
      {"[1798237000000ms][77] ", "[1798237001500ms][77] "},
      {"[5000000000ns] ", "[6500000000ns] "},
      {"[2026-12-31T23:59:59.000+0100][host] ",
       "[2027-01-01T00:00:00.500+0100][host] "},
      {"[2026-01-01T10:00:00.000-0500][0.000s][3ms] ",
       "[2026-01-01T10:00:09.000-0500][1.500s][1503ms] "},
      {"app-1  | [0.000s] ", "app-1  | unfinished \xff[1.500s] "}};
  for (const auto& [first, second] : decorations) {
    EXPECT_EQ(Digest(Decorated(first, second)), "[G1] Full 2000@1500, 9 1")
        << second;
  }
}

TEST(GcLog, NumbersTheEventsOfALogWithNoClock) {
  const std::vector<GcLog> logs = ParseGcLogs(Decorated("", "[gc] "));
  ASSERT_EQ(logs.size(), 1);
  EXPECT_FALSE(logs[0].has_clock);
  EXPECT_EQ(logs[0].pauses.at(0).end, 1);
}

TEST(GcLog, SkipsWhatIsNotAWholeEvent) {
  EXPECT_EQ(
      Digest("\xef\xbb\xbf[0.000s] Using G1\r\n\r\n"
             "Using Parallel streams\r\n"
             "Pause for thought 5.000ms\r\n"
             "[1.500s] GC(0) \x1b[1mPause\u00a0Full 9M->1M(9M) 2.000ms \r\n"
             "[1.600s] GC(1) Pause Full 9M->1M(9M) 2.0"),
      "[G1] Full 2000@1500, 9 1");
  EXPECT_EQ(Digest("[0.000s] Using G1\n"), "");
}

TEST(GcLog, KeepsProcessesApart) {
  const std::string one = Decorated("[0.000s] ", "[1.500s] ");
  EXPECT_EQ(Digest(one + one), Digest(one) + Digest(one));
  EXPECT_EQ(Digest(one + "[0.100s] GC(0) Pause Remark 1.000ms"),
            Digest(one) + "[] Remark 1000@100,");
}

TEST(GcReport, IsSmallForALongLogAndKeepsItsOnePeak) {
  GcLog log = {.has_clock = true};
  for (int i = 0; i < 30'000; ++i) {
    const double time = 72'000 + i * 0.24;
    log.pauses.push_back({time, i == 777 ? 3 : 0.01, "Young"});
    log.used.push_back({time, 1e6 * (1 + i % 2)});
  }
  const NamedGcLog named = {"<i>.log", log};
  const std::string html = GcReport({&named, 1});
  EXPECT_LT(html.size(), 100'000);
  EXPECT_NE(html.find("<title>Young: 3.00 s"), std::string::npos);
  EXPECT_NE(html.find(">20 h 00<"), std::string::npos);
  EXPECT_EQ(html.find(">0 h 00<"), std::string::npos);
  EXPECT_NE(html.find("&lt;i&gt;.log"), std::string::npos);
}

}  // namespace
}  // namespace tenon::bench
