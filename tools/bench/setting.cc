#include "tools/bench/setting.h"

#include <gnu/libc-version.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <utility>

#include "re2/re2.h"
#include "tools/bench/files.h"

namespace tenon::bench {
namespace {

Commit CheckedOutCommit(const std::string& root) {
  const auto git = [&](const Words& arguments) {
    return Execute({Words{"git", "--no-optional-locks"} + arguments, root})
        .output;
  };
  Commit commit;
  if (RE2::PartialMatch(git({"log", "-1", "--format=%H %ct %s"}),
                        R"((?m)^(\w+) (\d+) (.*))", &commit.id, &commit.time,
                        &commit.subject)) {
    commit.modified =
        !git({"status", "--porcelain", "--untracked-files=no"}).empty();
  }
  return commit;
}

Machine ThisMachine() {
  cpu_set_t usable;
  sched_getaffinity(0, sizeof usable, &usable);
  utsname system;
  uname(&system);
  Machine machine = {"", CPU_COUNT(&usable),
                     sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                     system.release, gnu_get_libc_version()};
  RE2::PartialMatch(ReadFile("/proc/cpuinfo"), R"(model name\s*: (.*\S))",
                    &machine.processor);
  return machine;
}

}  // namespace

std::string Setting::CommandOf(std::string_view runtime) const {
  const std::string name(runtime);
  if (runtime == kHotSpot) return jdk + "/bin/java";
  if (tenon.empty()) {
    return root + "/bazel-bin/runtimes/" + name + "/bin/" + name;
  }
  return name == "tenon" ? tenon : tenon.substr(0, tenon.rfind('/') + 1) + name;
}

void Setting::StageWorkloads() const {
  for (const char* name :
       {"/workloads.jar", "/agent.jar", "/module_jars", "/libcalls.so"}) {
    Copy(root + "/bazel-bin/benchmarks" + name, scratch + name);
  }
  Copy(root + "/benchmarks/startup/Modern.java", scratch + "/Modern.java");
}

Command Setting::Isolated(Words words, const std::string& cache) const {
  const char* path = std::getenv("PATH");
  return {std::move(words),
          scratch,
          {"PATH=" + std::string(path != nullptr ? path : "/usr/bin:/bin"),
           "JAVA_HOME=" + jdk, "XDG_CACHE_HOME=" + cache, "LC_ALL=C.UTF-8",
           "TZ=UTC"}};
}

ResultSet BeginResults(const Setting& setting) {
  ResultSet results = {std::time(nullptr),
                       CheckedOutCommit(setting.root),
                       ThisMachine(),
                       "",
                       {}};
  RE2::PartialMatch(ReadFile(setting.jdk + "/release"),
                    R"re(JAVA_VERSION="(.*)")re", &results.jdk);
  return results;
}

}  // namespace tenon::bench
