// The whole-runtime workloads. docs/benchmarks.md lists their groups.

#include <string>
#include <utility>
#include <vector>

#include "tools/bench/files.h"
#include "tools/bench/workload.h"

namespace tenon::bench {
namespace {

using Workloads = std::vector<Workload>;
using enum Measure;

constexpr char kPreTouch[] = "-XX:+AlwaysPreTouch";
constexpr char kLogPauses[] = "-Xlog:gc:file=gc.log";

Words Program(const Words& words) {
  return Words{"-cp", "workloads.jar"} + words;
}

std::vector<Entrant> TenonBesideHotSpot() {
  return {{"Tenon", "tenon", {}, {"HotSpot"}}, {"HotSpot", kHotSpot}};
}

void AddStartUp(Workloads& all) {
  const auto add = [&](const char* name, int rounds, Words arguments) {
    all.push_back(
        {std::string("startup/") + name,
         "The whole process, after three earlier runs. HotSpot has its "
         "defaults, or an ahead-of-time cache trained on the same launch.",
         rounds,
         std::move(arguments),
         {{"Tenon", "tenon", {}, {"HotSpot", "AOT"}, Memory::kEarlierRuns},
          {"HotSpot", kHotSpot},
          {"AOT", kHotSpot, {}, {}, Memory::kAotCache}},
         {kWallTime, kPeakMemory}});
  };
  add("Hello", 30, Program({"Hello"}));
  add("Modern", 15, Program({"Modern"}));
  add("modular", 15,
      {"--add-opens", "java.base/java.lang=greeter.app", "-p", "module_jars",
       "-m", "greeter.app/greeter.app.Main"});
  add("javac", 5,
      {"-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", "classes",
       "Modern.java"});
  all.back().product = "classes/Modern.class";
  add("agent", 15, Program({"-javaagent:agent.jar", "Hello"}));
  // HotSpot trains no cache under an agent.
  all.back().entrants.pop_back();
  all.back().entrants.front().beside = {"HotSpot"};
}

void AddArchives(Workloads& all) {
  for (const std::string program : {"Hello", "Modern"}) {
    all.push_back(
        {"first-run/" + program,
         "A program's first run, which leaves a process to write its archive, "
         "beside a run with the cache off.",
         10,
         Program({program}),
         {{"Tenon", "tenon", {}, {"cache off"}, Memory::kEmptyCache},
          {"cache off", "tenon"},
          {"HotSpot", kHotSpot}},
         {kWallTime, kWriterTime}});
  }
  for (const std::string program : {"Hello", "Modern"}) {
    all.push_back({"cold/" + program,
                   "The whole process, with no archive on either VM.",
                   10,
                   Program({"-Xshare:off", program}),
                   TenonBesideHotSpot(),
                   {kWallTime}});
  }
  all.push_back({"archive/version",
                 "What each part of the base archive gains for -version.",
                 15,
                 {"-version"},
                 {{"no archive", "tenon", {"-Xshare:off"}},
                  {"classes only", "tenon", {"-XX:-ArchiveBootedHeap"}},
                  {"Tenon", "tenon", {}, {"HotSpot"}},
                  {"HotSpot", kHotSpot}},
                 {kWallTime}});
}

void AddKernels(Workloads& all) {
  const Words names = {"bigNumbers", "dispatch", "editDistance", "locks",
                       "maps",       "matrix",   "orbit",        "sort",
                       "streams",    "text"};
  const Words heap = {"-Xms256m", "-Xmx256m", kPreTouch};
  for (const std::string& name : names) {
    all.push_back({"peak/" + name,
                   "Warmed-up code: a kernel's fastest repetition in a second.",
                   3,
                   heap + Program({"Kernels", "1000", name}),
                   {{"Tenon", "tenon", {}, {"HotSpot"}},
                    {"HotSpot", kHotSpot},
                    {"lowpause", "tenon-lowpause", {}, {"Tenon"}}}});
  }
  for (const std::string& name : names) {
    all.push_back(
        {.name = "interpreter/" + name,
         .description = "A kernel's fastest repetition, with -Xint on both.",
         .rounds = 3,
         .arguments = heap + Program({"-Xint", "Kernels", "300", name}),
         .entrants = TenonBesideHotSpot(),
         .is_long = true});
  }
}

void AddCalls(Workloads& all) {
  for (const std::string name :
       {"jni", "jniMixed", "jniObjects", "jniSynchronized", "jniCallback",
        "downcall", "downcallMixed", "downcallCritical", "upcall",
        "virtualThread", "virtualThreadDeep"}) {
    all.push_back(
        {"calls/" + name,
         "One crossing between Java and C, or between virtual threads.", 3,
         Program({"--enable-native-access=ALL-UNNAMED",
                  "-Djdk.virtualThreadScheduler.parallelism=1", "Calls", "700",
                  name, "libcalls.so"}),
         TenonBesideHotSpot()});
  }
  all.push_back({.name = "parked/million",
                 .description =
                     "A million parked virtual threads: starting each, "
                     "and the mean pause while they wait.",
                 .rounds = 3,
                 .arguments = Program({"-Xmx4g", "Parked", "1000000"}),
                 .entrants = TenonBesideHotSpot(),
                 .measures = {kPeakMemory},
                 .is_long = true});
}

void AddCollection(Workloads& all) {
  const Words programs = {"Trees", "WideArrays"};
  for (const std::string& program : programs) {
    all.push_back(
        {"throughput/" + program,
         "Programs that mostly allocate: the whole process, with "
         "-Xmx1g.",
         3,
         Program({"-Xmx1g", program}),
         {{"Tenon", "tenon", {}, {"G1"}}, {"G1", kHotSpot, {"-XX:+UseG1GC"}}},
         {kWallTime, kPeakMemory}});
  }
  all.push_back({.name = "old/Churn",
                 .description = "A table of 380 MB whose entries all grow old "
                                "and are replaced, with -Xmx1g.",
                 .rounds = 3,
                 .arguments = Program({"-Xmx1g", kLogPauses, "Churn", "4"}),
                 .entrants = {{"Tenon", "tenon", {}, {"G1"}},
                              {"G1", kHotSpot, {"-XX:+UseG1GC"}}},
                 .measures = {kWallTime, kPeakMemory, kTotalPause},
                 .is_long = true});
  const char* kTwoWorkers = "-XX:ParallelGCThreads=2";
  for (const std::string& program : programs) {
    all.push_back(
        {"pauses/" + program,
         "The sum of the logged pauses, in a fixed heap of 1 GB with 256 MB "
         "young. Tenon and G1 have two workers.",
         3,
         Program({"-Xms1g", "-Xmx1g", "-Xmn256m", kPreTouch,
                  "-XX:+UseTransparentHugePages", kLogPauses, program}),
         {{"Tenon", "tenon", {kTwoWorkers}, {"G1"}},
          {"G1", kHotSpot, {"-XX:+UseG1GC", kTwoWorkers}},
          {"one worker", "tenon", {"-XX:ParallelGCThreads=1"}, {"Tenon"}}},
         {kTotalPause}});
  }
}

void AddManyCores(Workloads& all) {
  for (const std::string chore : {"objects", "arrays", "interning",
                                  "references", "monitors", "globals"}) {
    all.push_back(
        {.name = "cores/" + chore,
         .description = "What many processors would wait for, counted: the "
                        "locks that 16 allocating threads take, and the part "
                        "of the young pauses that workers cannot share.",
         .rounds = 3,
         .arguments = Program({"-Xms2g", "-Xmx2g", "-Xmn256m", kPreTouch,
                               "--enable-native-access=ALL-UNNAMED", "Crowd",
                               chore, "24000000", "libcalls.so"}),
         .entrants =
             {{"Tenon", "tenon", {kLogPauses, "-XX:+LogSerialWork"}, {"G1"}},
              {"G1", kHotSpot, {"-XX:+UseG1GC"}}},
         .measures = {kWallTime, kSharing},
         .is_long = true});
  }
}

void AddResponseTime(Workloads& all) {
  const Words heap = {"-Xms2g", "-Xmx2g", kPreTouch};
  const Entrant shenandoah = {
      "Shenandoah",
      kHotSpot,
      {"-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational",
       kLogPauses}};
  const Entrant zgc = {
      "ZGC", kHotSpot, {"-XX:+UseZGC", "-Xlog:gc,gc+phases:file=gc.log"}};
  const Entrant lowpause = {
      "lowpause", "tenon-lowpause", {kLogPauses}, {"Shenandoah", "ZGC"}};
  const auto add = [&](const char* name, const char* description, int rounds,
                       const Words& arguments) {
    all.push_back({.name = name,
                   .description = description,
                   .rounds = rounds,
                   .arguments = Program(arguments),
                   .entrants = {lowpause, shenandoah, zgc},
                   .measures = {kShortPauses},
                   .is_long = true});
  };
  add("latency/Cache",
      "A cache of a million entries in a heap of 2 GB, at 12,000 requests a "
      "second for 12 seconds.",
      5, heap + Words{"Cache", "1000000", "12000", "12"});
  add("tight-heap/Cache",
      "A cache of a million entries in a heap of 512 MB, at 12,000 requests a "
      "second for 12 seconds.",
      5,
      {"-Xms512m", "-Xmx512m", kPreTouch, "Cache", "1000000", "12000", "12"});
  add("busy-heap/Cache",
      "A cache of a million entries in 480 MB, one and a half times its size, "
      "at 30,000 requests a second for 8 seconds.",
      3, {"-Xms480m", "-Xmx480m", kPreTouch, "Cache", "1000000", "30000", "8"});
  add("threads/Throng",
      "The pauses while 10,000 platform threads with 500 frames each, and a "
      "million virtual ones, start, wait and end.",
      3, {"-Xmx4g", "Throng", "10000", "500", "1000000"});
  all.back().measures = {kWallTime, kShortPauses};
  add("large-heap/Cache",
      "A cache of ten million entries with -Xmx12g, at 12,000 requests a "
      "second for 12 seconds.",
      1, {"-Xmx12g", "Cache", "10000000", "12000", "12"});
  all.push_back({.name = "rate/Cache",
                 .description =
                     "The most requests a second at which the 99.9th "
                     "percentile of response time stays under 10 ms.",
                 .rounds = 1,
                 .arguments = heap + Program({"Cache", "1000000"}),
                 .entrants = {lowpause, shenandoah, zgc},
                 .is_long = true,
                 .driver = Driver::kRateSearch});
}

void AddCorpus(Workloads& all, const std::string& folder, const char* group,
               Memory memory, const char* description) {
  for (const std::string& name : NamesIn(folder)) {
    const std::string application = folder + name;
    if (!Exists(application + "/steps.sh") ||
        Exists(application + "/untimed")) {
      continue;
    }
    all.push_back({.name = group + name,
                   .description = description,
                   .rounds = 3,
                   .arguments = {name},
                   .entrants = {{"Tenon", "tenon", {}, {"HotSpot"}, memory},
                                {"HotSpot", kHotSpot}},
                   .measures = {kWallTime, kPeakMemory},
                   .is_long = true,
                   .driver = Driver::kCorpus});
  }
}

}  // namespace

std::vector<Workload> AllWorkloads(const Setting& setting) {
  Workloads all;
  AddStartUp(all);
  AddArchives(all);
  AddKernels(all);
  AddCalls(all);
  AddCollection(all);
  AddManyCores(all);
  AddResponseTime(all);
  const std::string corpus = setting.root + "/tests/corpus/";
  AddCorpus(all, corpus, "corpus/", Memory::kAsShipped,
            "Real applications, on VMs that have only the archives that they "
            "ship with: the sum of the processes' times, and their highest "
            "peak.");
  AddCorpus(all, corpus, "rerun/", Memory::kEarlierRuns,
            "Real applications, after three earlier runs on Tenon.");
  return all;
}

}  // namespace tenon::bench
