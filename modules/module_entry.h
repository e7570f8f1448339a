// The nodes of the module graph. They are plain data in their loader's arena,
// and any thread may read them without a lock; ModuleGraph changes them.
#ifndef TENON_MODULES_MODULE_ENTRY_H_
#define TENON_MODULES_MODULE_ENTRY_H_

#include <atomic>
#include <cstdint>
#include <string_view>

#include "base/arena.h"
#include "base/arena_map.h"
#include "base/symbol.h"

namespace tenon::modules {

class ModuleEntry;
class ModuleTable;

using ModuleSet = ArenaMap<ModuleEntry, const ModuleEntry>;

class ModuleEntry {
 public:
  ModuleEntry(ModuleTable& table, const Symbol* name, uint32_t hash)
      : table_(&table), name_(name), hash_(hash) {}

  ModuleTable& table() const { return *table_; }
  bool is_named() const { return name_ != nullptr; }
  bool is_open() const { return is_open_; }
  // Each is null if the module has none.
  const Symbol* name() const { return name_; }
  const Symbol* version() const { return version_; }
  const Symbol* location() const { return location_; }
  uint32_t hash() const { return hash_; }

  // The VM's handle on the java.lang.Module; 0 until the VM sets it.
  uintptr_t vm_handle() const { return vm_handle_; }
  void set_vm_handle(uintptr_t handle) { vm_handle_ = handle; }

  bool Reads(const ModuleEntry& other) const;

 private:
  friend class ModuleGraph;

  ModuleTable* table_;
  const Symbol* name_;
  const Symbol* version_ = nullptr;
  const Symbol* location_ = nullptr;
  std::atomic<uintptr_t> vm_handle_ = 0;
  ModuleSet reads_;
  uint32_t hash_;
  bool is_open_ = false;
  bool is_java_base_ = false;
  std::atomic<bool> reads_all_unnamed_ = false;
};

// A run-time package: two classes share one only if they share this entry.
class PackageEntry {
 public:
  PackageEntry(const Symbol* name, ModuleEntry& module)
      : name_(name), module_(&module) {}

  // With slashes; empty for the unnamed package.
  const Symbol* name() const { return name_; }
  ModuleEntry& module() const { return *module_; }

  bool IsExportedTo(const ModuleEntry& other) const;

  // Where the boot loader found the package's first class; null before that.
  const Symbol* location() const { return location_; }
  void set_location(const Symbol* location) { location_ = location; }

 private:
  friend class ModuleGraph;

  const Symbol* name_;
  ModuleEntry* module_;
  std::atomic<const Symbol*> location_ = nullptr;
  ModuleSet exported_to_;
  std::atomic<bool> exported_to_all_ = false;
  std::atomic<bool> exported_to_all_unnamed_ = false;
};

// Only the boot and platform loaders may define packages under "java".
enum class LoaderKind : uint8_t { kBoot, kPlatform, kOther };

// The modules and packages of one class loader.
class ModuleTable {
 public:
  ModuleTable(Arena& arena, LoaderKind kind, uint32_t hash)
      : arena_(&arena), kind_(kind), unnamed_module_(*this, nullptr, hash) {}

  LoaderKind kind() const { return kind_; }
  ModuleEntry& unnamed_module() { return unnamed_module_; }

  // Null if there is none.
  ModuleEntry* FindModule(const Symbol* name) const {
    return modules_.Find(name);
  }
  PackageEntry* FindPackage(const Symbol* name) const {
    return packages_.Find(name);
  }
  PackageEntry* FindPackage(std::string_view name) const {
    return FindByText(packages_, name);
  }

  // Calls `visit(ModuleEntry&)` for the named ones, in no particular order.
  template <typename Visit>
  void ForEachModule(const Visit& visit) const {
    modules_.ForEach([&](const Symbol*, ModuleEntry* entry) { visit(*entry); });
  }

  // Calls `visit(PackageEntry&)`, in no particular order.
  template <typename Visit>
  void ForEachPackage(const Visit& visit) const {
    packages_.ForEach(
        [&](const Symbol*, PackageEntry* package) { visit(*package); });
  }

 private:
  friend class ModuleGraph;

  Arena* arena_;
  LoaderKind kind_;
  bool is_edge_target_ = false;  // Of another table's edges.
  bool is_retired_ = false;
  ModuleEntry unnamed_module_;
  ArenaMap<Symbol, ModuleEntry> modules_;
  ArenaMap<Symbol, PackageEntry> packages_;
};

}  // namespace tenon::modules

#endif  // TENON_MODULES_MODULE_ENTRY_H_
