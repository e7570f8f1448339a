// A graph shaped like the JDK's: 64 modules of 16 packages.

#include <cstddef>
#include <string>
#include <vector>

#include "base/check.h"
#include "benchmark/benchmark.h"
#include "modules/access.h"
#include "modules/module_graph.h"

namespace tenon::modules {
namespace {

constexpr size_t kModules = 64;
constexpr size_t kPackagesEach = 16;

struct Names {
  Names() {
    for (size_t i = 0; i < kModules; ++i) {
      const std::string module = "m" + std::to_string(i);
      modules.push_back(symbols.Intern(module));
      for (size_t j = 0; j < kPackagesEach; ++j) {
        packages[i].push_back(
            symbols.Intern(module + "/p" + std::to_string(j)));
      }
    }
  }

  SymbolTable symbols;
  std::vector<const Symbol*> modules;
  std::vector<const Symbol*> packages[kModules];
};

// Each module reads those before it, and exports every other package.
struct Graph {
  explicit Graph(Names& names) {
    graph.NewBootTable(arena, names.symbols.Intern("java.base"));
    table = graph.NewTable(arena, LoaderKind::kOther);
    for (size_t i = 0; i < kModules; ++i) {
      TENON_CHECK(!graph.DefineModule(
          *table, {.name = names.modules[i], .packages = names.packages[i]}));
      ModuleEntry& module = *table->FindModule(names.modules[i]);
      for (size_t j = 0; j < i; ++j) {
        graph.AddReads(module, table->FindModule(names.modules[j]));
      }
      for (size_t j = 0; j < kPackagesEach; j += 2) {
        TENON_CHECK(!graph.AddExports(module, names.packages[i][j], nullptr));
      }
    }
  }

  Arena arena{Arena::Sharing::kManyThreads};
  ModuleGraph graph;
  ModuleTable* table;
};

void DefineGraph(benchmark::State& state) {
  Names names;
  for ([[maybe_unused]] auto iteration : state) {
    Graph graph(names);
    benchmark::DoNotOptimize(graph.table);
  }
}
BENCHMARK(DefineGraph);

// What the linker asks about a class: its package, and whether it may be used.
void CheckAccess(benchmark::State& state) {
  Names names;
  Graph graph(names);
  const ModuleEntry& user = *graph.table->FindModule(names.modules.back());
  size_t i = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const size_t module = i % (kModules - 1), package = i % kPackagesEach;
    const PackageEntry& entry =
        *graph.table->FindPackage(names.packages[module][package]);
    TENON_CHECK(CanAccess(user, entry) == (package % 2 == 0));
    ++i;
  }
}
BENCHMARK(CheckAccess);

}  // namespace
}  // namespace tenon::modules
