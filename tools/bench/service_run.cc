#include "tools/bench/service_run.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "tools/bench/family.h"
#include "tools/bench/files.h"

namespace tenon::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kTimeLimitSeconds = 600;
constexpr int kProfileSeconds = 5;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Asks ten times a second, and gives up after ten minutes.
bool Await(const std::function<bool()>& has_happened) {
  const Clock::time_point start = Clock::now();
  while (!has_happened()) {
    if (SecondsSince(start) > kTimeLimitSeconds) return false;
    usleep(100'000);
  }
  return true;
}

int FreePort() {
  sockaddr_in address = {.sin_family = AF_INET,
                         .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(probe, generic, size) != 0 ||
      getsockname(probe, generic, &size) != 0) {
    Fail("there is no free port on the loopback address");
  }
  close(probe);
  return ntohs(address.sin_port);
}

}  // namespace

// One life of a server. Once something has gone wrong, every further step does
// nothing. Generator.java explains the requests.
class ServiceRunner::Server {
 public:
  struct Load {
    double requests = 0;
    double seconds = 0;
    double p99_seconds = 0;
    Usage usage = {};  // The CPU time is that of this load.
  };

  Server(ServiceRunner& runner, const Home& home, std::string& failure)
      : runner_(runner), failure_(failure), port_(FreePort()) {
    Ask(absl::StrCat("port ", port_));
    if (!failure_.empty()) return;
    const Command command =
        runner.Script("serve.sh", home, {absl::StrCat("port=", port_)});
    const Clock::time_point start = Clock::now();
    family_ =
        std::make_unique<Family>(command, runner.setting_.scratch + "/server");
    for (std::string reply; (reply = Ask("greet")).starts_with("not yet");) {
      if (family_->OutcomeOfHead()) {
        Blame("it ended before it answered");
      } else if (SecondsSince(start) > kTimeLimitSeconds) {
        Blame("it did not answer in ten minutes: " + reply);
      }
    }
    seconds_to_answer_ = SecondsSince(start);
    const std::string difference = runner.Difference(Ask("converse"));
    if (!difference.empty()) Blame(difference);
  }

  double seconds_to_answer() const { return seconds_to_answer_; }

  // `kind` is "flood" or "pace".
  Load Bear(const char* kind, int seconds) {
    Load load;
    if (!family_) return load;
    const Usage before = family_->UsageUnderHead();
    const std::string reply = Ask(absl::StrCat(kind, " ", seconds));
    if (!RE2::FullMatch(reply, R"((\S+) requests in (\S+) s, p99 (\S+) s\n)",
                        &load.requests, &load.seconds, &load.p99_seconds)) {
      Blame("the load generator said: " + reply);
    }
    load.usage = family_->UsageUnderHead();
    load.usage.cpu_seconds -= before.cpu_seconds;
    return load;
  }

  void Profile(const std::string& path) {
    if (!family_ || !failure_.empty()) return;
    WriteFile(path, "");  // perf makes no folder.
    Child perf({{"perf", "record", "--quiet", "--no-buildid-cache", "--pid",
                 absl::StrCat(family_->head()), "--output", path, "--", "sleep",
                 absl::StrCat(kProfileSeconds)}});
    Bear("flood", kProfileSeconds);
    const std::string failure = perf.Finish().Failure();
    if (!failure.empty()) Blame("perf failed: " + failure);
  }

  // As a service manager would. It waits for the archive's writer too.
  void Stop() {
    Ask("leave");
    if (!family_ || !failure_.empty()) return;
    if (family_->OutcomeOfHead()) return Blame("it ended by itself");
    kill(family_->head(), SIGTERM);
    if (!Await([&] { return family_->HasEnded(); })) {
      return Blame("it did not stop in ten minutes");
    }
    const int status = family_->OutcomeOfHead().value_or(Outcome()).wait_status;
    if (status != 0 && status != W_EXITCODE(128 + SIGTERM, 0)) {
      Blame("it did not stop cleanly");
    }
  }

 private:
  std::string Ask(const std::string& request) {
    if (!failure_.empty()) return "";
    Child& generator = runner_.Generator();
    generator.Send(request);
    std::string reply;
    while (const std::optional<std::string> line = generator.Receive()) {
      if (*line == ".") return reply;
      reply += *line + '\n';
    }
    const std::string errors = generator.Finish().errors;
    runner_.generator_.reset();
    Blame(absl::StrCat("the load generator gave up at '", request, "':\n",
                       reply, Tail(errors)));
    return "";
  }

  void Blame(const std::string& cause) {
    if (!failure_.empty()) return;
    failure_ = cause;
    if (!family_) return;
    const std::optional<Outcome> outcome = family_->OutcomeOfHead();
    absl::StrAppend(&failure_, "\nThe server: ",
                    outcome && outcome->wait_status != 0
                        ? outcome->Failure()
                        : '\n' + family_->LastWords());
  }

  ServiceRunner& runner_;
  std::string& failure_;
  const int port_;
  std::unique_ptr<Family> family_;
  double seconds_to_answer_ = 0;
};

ServiceRunner::ServiceRunner(std::string folder, Words variables,
                             const Setting& setting)
    : folder_(std::move(folder)),
      variables_(std::move(variables)),
      setting_(setting) {}

bool ServiceRunner::is_server() const { return Exists(folder_ + "/serve.sh"); }

// The script gets a new working folder, and the cache as it is.
Command ServiceRunner::Script(const char* name, const Home& home,
                              const Words& more) const {
  const std::string work = setting_.scratch + "/service";
  Remove(work);
  Command command =
      setting_.Isolated({setting_.root + "/tools/bench/service.sh", "run",
                         folder_, name, home.folder, work},
                        setting_.scratch + "/service-cache");
  command.environment = command.environment + variables_ + more +
                        Words{"tenon_cds=" + home.tenon_cds};
  if (!home.flags.empty()) {
    command.environment.push_back("JAVA_TOOL_OPTIONS=" +
                                  absl::StrJoin(home.flags, " "));
  }
  return command;
}

// Tenon then checks its base archive and notes that in the cache, as it does
// once after it is installed. Returns what went wrong.
std::string ServiceRunner::EmptyCache(const Home& home) const {
  const std::string cache = setting_.scratch + "/service-cache";
  Remove(cache);
  Family version(setting_.Isolated({home.folder + "/bin/java",
                                    "-XX:-AutoCreateSharedArchive", "-version"},
                                   cache),
                 setting_.scratch + "/version");
  if (!Await([&] { return version.HasEnded(); })) return "-version hangs";
  return version.OutcomeOfHead().value_or(Outcome()).Failure();
}

std::string ServiceRunner::Difference(const std::string& result) const {
  const Words lines = absl::StrSplit(result, '\n');
  const Words expected = absl::StrSplit(ReadFile(folder_ + "/expected"), '\n');
  const auto [line, wanted] = std::ranges::mismatch(lines, expected);
  if (line == lines.end() && wanted == expected.end()) return "";
  WriteFile(setting_.results + "/unexpected", result);
  return absl::StrCat("its result, which is in ", setting_.results,
                      "/unexpected, is wrong at line ",
                      line - lines.begin() + 1, ":\n  it has    ",
                      line == lines.end() ? "" : *line, "\n  expected  ",
                      wanted == expected.end() ? "" : *wanted);
}

Child& ServiceRunner::Generator() {
  if (!generator_) {
    Command command = setting_.Isolated(
        {setting_.root + "/tools/bench/service.sh", "load"}, "/dev/null");
    command.environment = command.environment + variables_;
    generator_ = std::make_unique<Child>(command);
  }
  return *generator_;
}

std::string ServiceRunner::Rehearse(const Home& home) {
  std::string failure;
  Server server(*this, home, failure);
  server.Bear("flood", 2);
  server.Stop();
  return failure;
}

Trial ServiceRunner::Run(const Home& home, Effort effort,
                         const Progress& progress) {
  if (std::string failure = EmptyCache(home); !failure.empty()) {
    return {std::move(failure)};
  }
  return is_server() ? RunServer(home, effort, progress) : RunJob(home);
}

Trial ServiceRunner::RunJob(const Home& home) {
  const std::string figures = setting_.scratch + "/figures";
  WriteFile(figures, "");
  const Family job(Script("steps.sh", home, {"figures=" + figures}),
                   setting_.scratch + "/job");
  std::optional<Outcome> outcome;
  double peak = 0;
  Await([&] {
    peak = std::max(peak, job.UsageOfAll().resident_bytes);
    outcome = job.OutcomeOfHead();
    return outcome.has_value();
  });
  if (!outcome) return {"it took over ten minutes\n" + job.LastWords()};
  if (outcome->wait_status != 0) return {outcome->Failure()};
  Trial trial = {Difference(outcome->output)};
  const std::string text = ReadFile(figures);
  re2::StringPiece rest(text);
  double value = 0;
  for (std::string unit, name;
       RE2::Consume(&rest, R"((\d+) (us|kB) (.+)\n)", &value, &unit, &name);) {
    trial.figures.push_back(unit == "us" ? Series{name, "s", {value / 1e6}}
                                         : Series{name, "B", {value * 1024}});
  }
  trial.figures.push_back({"peak memory", "B", {peak}});
  return trial;
}

Trial ServiceRunner::RunServer(const Home& home, Effort effort,
                               const Progress& progress) {
  Trial trial;
  progress("starting");
  Server first(*this, home, trial.failure);
  progress("warming up");
  first.Bear("flood", effort.warm_up);
  progress("under load");
  const Server::Load flood = first.Bear("flood", effort.timed);
  const Server::Load paced = first.Bear("pace", effort.timed);
  if (setting_.profiles) {
    first.Profile(absl::StrCat(setting_.results, "/services",
                               folder_.substr(folder_.rfind('/')), "/",
                               home.name, ".perf"));
  }
  first.Stop();
  progress("starting again");
  Server second(*this, home, trial.failure);
  second.Bear("flood", 1);
  second.Stop();
  if (!trial.failure.empty()) return trial;
  trial.figures = {
      {"first answer", "s", {first.seconds_to_answer()}},
      {"first answer, restarted", "s", {second.seconds_to_answer()}},
      {"throughput", "/s", {flood.requests / flood.seconds}, Better::kHigher},
      {"CPU for a request", "s", {flood.usage.cpu_seconds / flood.requests}},
      {.measure = "99th percentile",
       .unit = "s",
       .values = {paced.p99_seconds},
       .percentile = 99},
      {"resident memory",
       "B",
       {std::max(flood.usage.resident_bytes, paced.usage.resident_bytes)}}};
  return trial;
}

}  // namespace tenon::bench
