// One run of a folder of benchmarks/services, which its README describes.

#ifndef TENON_TOOLS_BENCH_SERVICE_RUN_H_
#define TENON_TOOLS_BENCH_SERVICE_RUN_H_

#include <memory>
#include <string>

#include "tools/bench/process.h"
#include "tools/bench/setting.h"
#include "tools/bench/trial.h"

namespace tenon::bench {

// A VM, as a folder that can be JAVA_HOME.
struct Home {
  std::string name;
  std::string folder;
  Words flags = {};
  // Empty for HotSpot.
  std::string tenon_cds = {};
};

// How long a server is under each load, in seconds.
struct Effort {
  int warm_up;
  int timed;
};

class ServiceRunner {
 public:
  // `variables` are what preparing the folder has printed.
  ServiceRunner(std::string folder, Words variables, const Setting& setting);

  bool is_server() const;
  // Starts a server and has it answer, so that neither the load generator nor
  // the files are cold for the first VM that is timed. Returns what went wrong.
  std::string Rehearse(const Home& home);
  // The trial fails unless its result is the folder's `expected`.
  Trial Run(const Home& home, Effort effort, const Progress& progress);

 private:
  class Server;

  Command Script(const char* name, const Home& home, const Words& more) const;
  std::string EmptyCache(const Home& home) const;
  std::string Difference(const std::string& result) const;
  Trial RunJob(const Home& home);
  Trial RunServer(const Home& home, Effort effort, const Progress& progress);
  Child& Generator();

  const std::string folder_;
  const Words variables_;
  const Setting& setting_;
  std::unique_ptr<Child> generator_;
};

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_SERVICE_RUN_H_
