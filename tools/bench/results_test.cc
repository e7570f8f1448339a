// What is computed from result sets, stored and shown.

#include "tools/bench/results.h"

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tools/bench/callgrind.h"
#include "tools/bench/counts.h"
#include "tools/bench/figures.h"
#include "tools/bench/files.h"
#include "tools/bench/report.h"
#include "tools/bench/statistics.h"
#include "tools/bench/store.h"

namespace tenon::bench {
namespace {

using Values = std::vector<double>;

#define EXPECT_HAS(text, part) \
  EXPECT_NE((text).find(part), std::string::npos) << (text)

std::string Formatted(const std::optional<Ratio>& ratio) {
  return ratio ? FormatRatio(*ratio) : "none";
}

TEST(Statistics, ARatioIsOfPairsAndShrugsOffAnOutlier) {
  const Values ratios =
      Quotients(Values{2, 20, 200, 2, 900}, Values{1, 10, 100, 1, 1});
  EXPECT_EQ(Formatted(EstimateRatio(ratios)), "2.00 (2.00–2.00)");
  // In units of ln 2, the standard error is sqrt(4 / 6); t is 4.303.
  EXPECT_EQ(Formatted(EstimateRatio(Values{1, 2, 4, 8, 16})),
            "4.00 (0.35–45.7)");
  EXPECT_EQ(Formatted(EstimateRatio(Values{1, 2, 4, 8})), "2.83");
  EXPECT_EQ(Formatted(EstimateRatio(Quotients(Values{1}, Values{0}))), "none");
}

TEST(Statistics, IntervalsHoldTheTruthNineteenTimesInTwenty) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed)
  std::mt19937 random(1);
  const auto sample = [&](size_t count, double centre) {
    std::lognormal_distribution<double> noise(std::log(centre), 0.1);
    Values values(count);
    for (double& value : values) value = noise(random);
    return values;
  };
  for (const size_t count : {5, 15, 30}) {
    int paired = 0, apart = 0;
    for (int i = 0; i < 2000; ++i) {
      const Ratio a = EstimateRatio(sample(count, 2)).value_or(Ratio());
      const Ratio b =
          EstimateChange(sample(count, 3), sample(count, 6)).value_or(Ratio());
      paired += a.low < 2 && 2 < a.high;
      apart += b.low < 2 && 2 < b.high;
    }
    EXPECT_NEAR(paired / 2000.0, 0.95, 0.025) << count;
    EXPECT_NEAR(apart / 2000.0, 0.96, 0.03) << count;
  }
}

Benchmark Race(const std::string& name, const Values& tenon,
               const Values& hotspot) {
  return {name,
          "What it does.",
          {{"Tenon", "tenon A", false, {"HotSpot"}, {{"time", "s", tenon}}},
           {"HotSpot", "java A", true, {}, {{"time", "s", hotspot}}}}};
}

// What testdata/format1.pb holds. It uses every field of that format.
ResultSet Sample() {
  ResultSet results = {1798237000,
                       {"06a81c7e5d", 1798236000, "Mend größe", true},
                       {"A processor", 2, int64_t{24} << 30, "6.1.0", "2.36"},
                       "25.0.2",
                       {Race("latency/Cache", {1, 2, 3}, {2, 4, 6})}};
  std::vector<Contender>& contenders = results.benchmarks[0].contenders;
  contenders[0].series.push_back(
      {"pauses under 1 ms", "%", {100, 100, 50}, Better::kHigher, {10, 8, 2}});
  contenders[0].series.push_back(
      {"99.9th percentile", "s", {.002, .003, .001}, Better::kLower, {}, 99.9});
  contenders.push_back({.name = "ZGC", .failure = "exit status 1"});
  return results;
}

TEST(Store, OpensTheFirstFormat) {
  EXPECT_EQ(Load("tools/bench/testdata/format1.pb"), Sample());
}

// The first release wrote these. Nothing is lost if they come out as they were.
TEST(Store, OpensReleasedSetsWhole) {
  for (const std::string name : {"released1.pb", "released2.pb"}) {
    const std::string path = "tools/bench/testdata/" + name;
    const ResultSet results = Load(path);
    EXPECT_EQ(results.commit.Abbreviation(), "9328c95");
    EXPECT_NE(results.Find("startup/Hello"), nullptr);
    Save(results, testing::TempDir() + name);
    EXPECT_EQ(ReadFile(testing::TempDir() + name), ReadFile(path));
  }
}

TEST(Store, KeepsEverythingInBothForms) {
  for (const char* name : {"a.pb", "a.txtpb"}) {
    Save(Sample(), testing::TempDir() + name);
    EXPECT_EQ(Load(testing::TempDir() + name), Sample());
  }
}

TEST(Store, SkipsUnknownFieldsAndRefusesWhatItWouldMisread) {
  const std::string bytes = ReadFile("tools/bench/testdata/format1.pb");
  const std::string path = testing::TempDir() + "b.pb";
  const auto load = [&](const std::string& content) {
    WriteFile(path, content);
    return Load(path);
  };
  EXPECT_EQ(load(bytes + "\x78\x07"), Sample());  // Field 15 is 7.
  const std::string without_format = bytes.substr(0, bytes.size() - 3);
  EXPECT_DEATH(load(without_format + "\xf8\x7f\x02"), "format 2, and needs");
  for (const std::string& bad : {without_format, bytes.substr(0, 99),
                                 std::string(), std::string("<html>")}) {
    EXPECT_DEATH(load(bad), "b.pb is not a result set, or is not whole");
  }
}

TEST(Figures, SharesArePooledAndFailuresShow) {
  const ResultSet results = Sample();
  EXPECT_EQ(
      ToMarkdown(GroupTable(LatestGroups({&results, 1}).at(0))),
      "| Benchmark | Measure | Tenon | HotSpot | ZGC | Tenon / HotSpot |\n"
      "|---|---|--:|--:|--:|--:|\n"
      "| Cache | time | 2.00 s | 4.00 s | failed | 0.50 |\n"
      "|  | pauses under 1 ms | 95% of 20 |  | failed |  |\n"
      "|  | 99.9th percentile | 2.00 ms |  | failed |  |\n");
}

TEST(Figures, AGeometricMeanNeedsEveryBenchmark) {
  ResultSet results;
  for (const double time : {1, 2, 4, 8, 16}) {
    results.benchmarks.push_back(
        Race("peak/" + std::to_string(time), {time}, {2}));
  }
  const auto mean = [&] {
    return GroupTable(LatestGroups({&results, 1}).at(0))
        .rows.back()
        .back()
        .text;
  };
  EXPECT_EQ(mean(), "2.00");
  results.benchmarks[4].contenders[0].Disqualify("it crashed");
  EXPECT_EQ(mean(), "");
}

TEST(Figures, AMeasureThatNoPeerHasGetsNoMean) {
  ResultSet results;
  for (const double time : {1, 2, 4, 8, 16}) {
    Benchmark race = Race("peak/" + std::to_string(time), {time}, {2});
    race.contenders[1].series[0].measure = "another";
    results.benchmarks.push_back(race);
  }
  EXPECT_NE(GroupTable(LatestGroups({&results, 1}).at(0)).rows.back()[0].text,
            "Geometric mean");
}

TEST(Figures, BenchmarksOfDifferentMeasuresGetNoMean) {
  ResultSet results;
  for (const double time : {1, 2, 4, 8, 16}) {
    results.benchmarks.push_back(
        Race("peak/" + std::to_string(time), {time}, {2}));
  }
  for (Contender& contender : results.benchmarks[4].contenders) {
    contender.series[0].measure = "another";
  }
  EXPECT_NE(GroupTable(LatestGroups({&results, 1}).at(0)).rows.back()[0].text,
            "Geometric mean");
}

TEST(Figures, ASlowerMachineIsNotASlowerCommit) {
  const auto conclusion = [](const Values& tenon, const Values& hotspot) {
    return ChangeTable({.benchmarks = {Race("a/b", {10, 11, 11, 12, 12},
                                            {20, 21, 22, 24, 24})}},
                       {.benchmarks = {Race("a/b", tenon, hotspot)}})
        .rows.at(0)
        .back()
        .text;
  };
  const Values doubled = {20, 22, 22, 24, 24};
  const Values hotspot = {20, 22, 23, 24, 25};
  EXPECT_EQ(conclusion(doubled, {40, 43, 44, 48, 48}), "");
  EXPECT_EQ(conclusion(doubled, hotspot), "WORSE");
  EXPECT_EQ(conclusion({5, 5.5, 5.5, 6, 6}, hotspot), "better");
}

TEST(Figures, OnlyMarkedTablesAreReplaced) {
  const ResultSet results = {.benchmarks = {Race("a/x|<y>", {1}, {2})}};
  std::vector<std::string> replaced;
  const std::string other = "\r\n<!-- figures: b -->\n| kept |";
  const std::string page =
      ReplaceTables("<!-- figures: a -->\r\n| old |\r\n|---|\r\n" + other,
                    LatestGroups({&results, 1}), replaced);
  EXPECT_EQ(replaced, std::vector<std::string>{"a"});
  EXPECT_EQ(page.find("old"), std::string::npos);
  EXPECT_TRUE(page.ends_with(R"(| x\|\<y> | time | 1.00 s | 2.00 s | 0.50 |)"
                             "\n" +
                             other))
      << page;
}

TEST(Report, HasRatiosTrendsAndCurves) {
  std::vector<ResultSet> history = {Sample(), Sample()};
  history[0].commit.id = "1234567890";
  const std::string html = ResultsReport(history);
  EXPECT_HAS(html, "<b>0.50</b>");
  EXPECT_HAS(html, ">1234567+</text>");
  EXPECT_HAS(html, "<title>Tenon, 99.9th percentile: 2.00 ms</title>");
  EXPECT_HAS(html, "ZGC: exit status 1");
  EXPECT_EQ(html.find("nan"), std::string::npos);
}

TEST(Report, NamesStayText) {
  const std::string name = "\"><xmp>&";
  const Series series = {name, name, {1, 2}, Better::kLower, {}, 99};
  const ResultSet results = {1,
                             {name, 1, name},
                             {name, 1, 1, name, name},
                             name,
                             {{name + '/' + name,
                               name,
                               {{name, name, false, {name}, {series}},
                                {.name = name + "2", .failure = name}}}}};
  const std::string html = ResultsReport(std::vector{results, results});
  EXPECT_EQ(html.find("<xmp"), std::string::npos);
  EXPECT_HAS(html, "&quot;&gt;&lt;xmp&gt;&amp;");
}

ResultSet Counted(double instructions, double faults, double seconds = 1) {
  const Contender tenon = {.name = "Tenon",
                           .series = {{"instructions", "", {instructions}},
                                      {"page faults", "", {faults}}}};
  return {.benchmarks = {{"count/Hello", "", {tenon}},
                         Race("startup/Hello", {seconds}, {1})}};
}

TEST(Counts, OnlyGrowthBeyondTheToleranceFails) {
  const ResultSet baseline = Counted(1000, 100);
  EXPECT_TRUE(Judge(Counted(1049, 109, 50), baseline).passes);
  EXPECT_TRUE(Judge(Counted(500, 50), baseline).passes);
  EXPECT_FALSE(Judge(Counted(1051, 100), baseline).passes);
  EXPECT_FALSE(Judge(Counted(1000, 111), baseline).passes);
  EXPECT_FALSE(Judge(baseline, {}).passes);
}

TEST(Counts, FaultsAreNotJudgedUnderAnotherKernel) {
  ResultSet baseline = Counted(1000, 100);
  baseline.machine.kernel = "5.4.0";
  EXPECT_TRUE(Judge(Counted(1000, 200), baseline).passes);
  EXPECT_FALSE(Judge(Counted(2000, 100), baseline).passes);
}

TEST(Counts, InstructionsAreTenonsOwnAndCountedOnce) {
  EXPECT_EQ(
      OwnInstructions("summary: 5000\n"
                      "ob=/a b/libjvm.so\nfn=f\n12 1\n+3 2\n"
                      "cob=/lib/libc.so.6\ncfn=g\ncalls=9 0\n* 900\n-1 4\n"
                      "ob=/lib/libc.so.6\nfn=g\n0 900\n"
                      "ob=???\nfn=0x1000\n0 8\n"
                      "totals: 5000\n"),
      15);
}

}  // namespace
}  // namespace tenon::bench
