// Builds and edits the module graph, with the checks and the errors that the
// JDK expects of JVM_DefineModule and its kin.
#ifndef TENON_MODULES_MODULE_GRAPH_H_
#define TENON_MODULES_MODULE_GRAPH_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/mutex.h"
#include "base/symbol.h"
#include "modules/module_entry.h"

namespace tenon::modules {

struct ModuleError {
  enum class Kind : uint8_t {
    kIllegalArgumentException,
    kIllegalStateException,
    kInternalError,
  };
  Kind kind;
  std::string message;
};

struct ModuleDefinition {
  const Symbol* name = nullptr;
  const Symbol* version = nullptr;   // May be null.
  const Symbol* location = nullptr;  // May be null.
  bool is_open = false;
  std::span<const Symbol* const> packages;  // With slashes.
  uintptr_t vm_handle = 0;
  std::string_view loader_class_name;  // For messages.
};

// Thread-safe. Its one lock is a leaf, held only while an edit is made. Arenas
// that other code allocates from too must be Arena::Sharing::kManyThreads.
class ModuleGraph {
 public:
  constexpr ModuleGraph() = default;

  // Call it first, and once. Classes of java.base are loaded long before Java
  // defines that module, so its entry exists from here on, and until it is
  // defined every package of the boot loader joins it.
  ModuleTable* NewBootTable(Arena& arena, const Symbol* java_base_name);
  ModuleTable* NewTable(Arena& arena, LoaderKind kind);

  ModuleEntry& java_base() const { return *java_base_; }
  bool is_java_base_defined() const { return is_java_base_defined_; }

  // The package for a class that `table`'s loader is defining. One that no
  // module has claimed joins the loader's unnamed module.
  PackageEntry& PackageFor(ModuleTable& table, const Symbol* package_name);

  // Changes nothing if it fails. Afterwards `table.FindModule` has the entry.
  [[nodiscard]] std::optional<ModuleError> DefineModule(
      ModuleTable& table, const ModuleDefinition& definition);

  // A null `to` stands for all unnamed modules.
  void AddReads(ModuleEntry& from, const ModuleEntry* to);

  // A null `to` stands for all modules.
  [[nodiscard]] std::optional<ModuleError> AddExports(
      ModuleEntry& from, const Symbol* package_name, const ModuleEntry* to);
  [[nodiscard]] std::optional<ModuleError> AddExportsToAllUnnamed(
      ModuleEntry& from, const Symbol* package_name);

  // For a loader that is being unloaded. If this returns true, other tables
  // have edges to this one: call EraseEdgesToRetired on each that stays, before
  // the retired one is freed.
  [[nodiscard]] bool Retire(ModuleTable& table);
  void EraseEdgesToRetired(ModuleTable& table);

 private:
  void AddEdge(ModuleTable& owner, ModuleSet& edges, const ModuleEntry& to);
  std::optional<ModuleError> CheckDefinition(
      const ModuleTable& table, const ModuleDefinition& definition) const;
  static PackageEntry& AddPackage(const Symbol* name, ModuleEntry& module);

  Mutex mutex_;
  std::atomic<uint32_t> table_count_ = 0;
  std::atomic<bool> is_java_base_defined_ = false;
  ModuleEntry* java_base_ = nullptr;
};

}  // namespace tenon::modules

#endif  // TENON_MODULES_MODULE_GRAPH_H_
