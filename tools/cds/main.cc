// The tenon-cds command: inspects archives and looks after the user's cache.

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "base/function_ref.h"
#include "base/units.h"
#include "cds/archive.h"
#include "cds/cache.h"
#include "cds/claim.h"
#include "re2/re2.h"
#include "tools/cds/listing.h"

namespace tenon::cds {
namespace {

constexpr char kUsage[] =
    R"(usage: tenon-cds COMMAND [--filter=REGEX] [ARCHIVE...]

  info           describe archives
  list classes   list what archives hold; also `list modules`, `list packages`
  graph          print the module graph for Graphviz
  verify         check the whole checksum, the owner and the mode
  wait           wait for pending writes, and print the CPU time that writers
                 have used since the last `wait`
  clean          wait, then empty the cache

--filter keeps the names in which REGEX (RE2 syntax) is found, in `list` and `graph`.
With no ARCHIVE, a command takes the installed base archives and those in the cache,
$XDG_CACHE_HOME/tenon or else ~/.cache/tenon; `graph` takes the first of them.
)";

constexpr int kSuccess = 0;
constexpr int kFailure = 1;
constexpr int kMisuse = 2;

using Paths = std::vector<std::string>;

int Complain(int status, const std::string& message) {
  std::fprintf(stderr, "tenon-cds: %s\n", message.c_str());
  if (status == kMisuse) std::fputs("Try `tenon-cds help`.\n", stderr);
  return status;
}

Paths KnownArchives(const Cache& cache) {
  namespace fs = std::filesystem;
  std::error_code absent;
  const fs::path prefix =
      fs::read_symlink("/proc/self/exe", absent).parent_path().parent_path();
  Paths paths;
  for (const auto& runtime :
       fs::directory_iterator(prefix / "lib/tenon", absent)) {
    if (fs::exists(runtime.path() / "base.tsa", absent)) {
      paths.push_back(runtime.path() / "base.tsa");
    }
  }
  std::ranges::sort(paths);
  for (const Cache::Entry& entry : cache.Entries()) paths.push_back(entry.path);
  return paths;
}

// No stamp is trusted, and none is touched: looking is not a use.
int ForEachArchive(const Paths& paths,
                   FunctionRef<void(const std::string&, Archive&)> visit) {
  int status = kSuccess;
  for (const std::string& path : paths) {
    Archive archive;
    if (archive.Open(path, std::nullopt, Cache())) {
      visit(path, archive);
    } else {
      status = Complain(kFailure, Printable(path) + ' ' + archive.error());
    }
  }
  return status;
}

Listing ListingOf(Archive& archive) {
  return Listing(archive.Read("listing").value_or(""));
}

void Describe(const std::string& path, Archive& archive) {
  const auto print = [](std::string_view key, std::string_view value) {
    std::printf("  %-18s %s\n", Printable(key).c_str(),
                Printable(value).c_str());
  };
  const auto bytes = [](uint64_t n) { return std::to_string(n) + " bytes"; };
  std::puts(Printable(path).c_str());
  print("identity", archive.identity());
  print("size", bytes(archive.file_identity().size));
  std::printf("  %-18s %p\n", "address", archive.preferred_address().As());
  for (const SectionHeader& section : archive.sections()) {
    print(std::string("section ") + section.name.data(),
          bytes(section.bytes.size));
  }
  const Listing listing = ListingOf(archive);
  print("classes", std::to_string(listing.Records("class").size()));
  print("modules", std::to_string(listing.Records("module").size()));
  print("packages", std::to_string(listing.Records("package").size()));
  for (const Listing::Record& info : listing.Records("info")) {
    print(info.front(), info.back());
  }
}

void DescribeCache(const Cache& cache) {
  if (!cache) {
    std::printf("no cache: %s\n", cache.problem());
    return;
  }
  const std::vector<Cache::Entry> entries = cache.Entries();
  Bytes total;
  for (const Cache::Entry& entry : entries) total += entry.size;
  std::printf("cache %s: %zu archives, %zu bytes\n",
              Printable(cache.folder()).c_str(), entries.size(), total.count());
}

int Wait(const Cache& cache) {
  const WriterTotals totals = AwaitWriters(cache);
  std::printf("%" PRId64 " written, %" PRId64 " failed, %.3f s of CPU time\n",
              totals.written, totals.failed,
              static_cast<double>(totals.cpu_microseconds) / 1e6);
  return kSuccess;
}

int Clean(const Cache& cache) {
  if (!cache) {
    return Complain(kFailure, std::string("no cache: ") + cache.problem());
  }
  AwaitWriters(cache);
  const size_t count = cache.Entries().size();
  if (!cache.Clear()) {
    return Complain(kFailure, "cannot empty " + Printable(cache.folder()));
  }
  std::printf("%zu archives removed\n", count);
  return kSuccess;
}

int List(std::string_view kind, const Paths& paths,
         Listing::NameFilter accepts) {
  return ForEachArchive(paths, [&](const std::string& path, Archive& archive) {
    if (paths.size() > 1) std::printf("%s:\n", Printable(path).c_str());
    std::fputs(ListingOf(archive).Table(kind, accepts).c_str(), stdout);
  });
}

int Graph(const Paths& paths, Listing::NameFilter accepts) {
  if (paths.empty()) return Complain(kFailure, "there is no archive");
  return ForEachArchive(paths, [&](const std::string&, Archive& archive) {
    std::fputs(ListingOf(archive).ModuleGraph(accepts).c_str(), stdout);
  });
}

int Verify(const Paths& paths) {
  return ForEachArchive(paths, [](const std::string& path, Archive&) {
    std::printf("%s is intact\n", Printable(path).c_str());
  });
}

std::optional<std::string_view> RecordKindFor(std::string_view plural) {
  if (plural == "classes") return "class";
  if (plural == "modules") return "module";
  if (plural == "packages") return "package";
  return std::nullopt;
}

int Run(const std::string& command, Paths operands, const RE2& filter) {
  const auto accepts = [&](const std::string& name) {
    return RE2::PartialMatch(name, filter);
  };
  const Cache cache = Cache::ForUser();
  const auto archives = [&] {
    return operands.empty() ? KnownArchives(cache) : operands;
  };
  if (command == "list") {
    const auto kind = RecordKindFor(operands.empty() ? "" : operands[0]);
    if (!kind) return Complain(kMisuse, "list classes, modules or packages?");
    operands.erase(operands.begin());
    return List(*kind, archives(), accepts);
  }
  if (command == "graph") {
    Paths paths = archives();
    if (operands.empty() && !paths.empty()) paths.resize(1);
    return Graph(paths, accepts);
  }
  if (!filter.pattern().empty()) {
    return Complain(kMisuse, "only list and graph take a filter");
  }
  if (command == "info") {
    if (operands.empty()) DescribeCache(cache);
    return ForEachArchive(archives(),
                          [](const std::string& path, Archive& archive) {
                            Describe(path, archive);
                          });
  }
  if (command == "verify") return Verify(archives());
  if (command == "wait" || command == "clean") {
    if (!operands.empty()) return Complain(kMisuse, command + " takes no file");
    return command == "wait" ? Wait(cache) : Clean(cache);
  }
  return Complain(kMisuse, "unknown command: " + Printable(command));
}

int Main(std::span<char*> arguments) {
  constexpr std::string_view kFilterOption = "--filter=";
  std::string pattern;
  Paths words;
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(kFilterOption)) {
      pattern = argument.substr(kFilterOption.size());
    } else if (argument == "--help" || argument == "-h") {
      words.insert(words.begin(), "help");
    } else if (argument.starts_with('-')) {
      return Complain(kMisuse, "unknown option: " + Printable(argument));
    } else {
      words.emplace_back(argument);
    }
  }
  if (words.empty() || words[0] == "help") {
    std::fputs(kUsage, words.empty() ? stderr : stdout);
    return words.empty() ? kMisuse : kSuccess;
  }
  const RE2 filter(pattern, RE2::Quiet);
  if (!filter.ok()) return Complain(kMisuse, "bad filter: " + filter.error());
  const int status = Run(words[0], {words.begin() + 1, words.end()}, filter);
  const bool printed = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  return printed ? status : Complain(kFailure, "cannot write the output");
}

}  // namespace
}  // namespace tenon::cds

int main(int argc, char** argv) {
  return tenon::cds::Main({argv + 1, argv + argc});
}
