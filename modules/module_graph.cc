#include "modules/module_graph.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "base/check.h"

namespace tenon::modules {
namespace {

using Kind = ModuleError::Kind;

std::string Text(const Symbol* symbol) { return std::string(symbol->view()); }

std::string NameOf(const ModuleEntry& module) {
  return module.is_named() ? Text(module.name()) : "unnamed module";
}

bool IsPackageName(std::string_view name) {
  char previous = '/';
  for (const char c : name) {
    if (c == '.' || c == ';' || c == '[') return false;
    if (c == '/' && previous == '/') return false;
    previous = c;
  }
  return previous != '/';
}

std::optional<ModuleError> CheckPackageName(const ModuleTable& table,
                                            const ModuleDefinition& definition,
                                            const Symbol* package) {
  const std::string_view name = package->view();
  if (!IsPackageName(name)) {
    return ModuleError{Kind::kIllegalArgumentException,
                       "Invalid package name: " + Text(package) +
                           " for module: " + Text(definition.name)};
  }
  if (table.kind() == LoaderKind::kOther &&
      (name == "java" || name.starts_with("java/"))) {
    std::string dotted(name);
    std::ranges::replace(dotted, '/', '.');
    return ModuleError{
        Kind::kIllegalArgumentException,
        "Class loader (instance of): " +
            std::string(definition.loader_class_name) +
            " tried to define prohibited package name: " + dotted};
  }
  return std::nullopt;
}

ModuleError PackageIsTaken(const PackageEntry& package, const Symbol* module) {
  const ModuleEntry& owner = package.module();
  const std::string place = owner.is_named()
                                ? "another module, " + NameOf(owner) + ","
                                : "the unnamed module";
  return {Kind::kIllegalStateException,
          "Package " + Text(package.name()) + " for module " + Text(module) +
              " is already in " + place + " defined to the class loader"};
}

// `role` is the name of the JVM_ function's parameter, which messages cite.
std::optional<ModuleError> CheckOwnsPackage(const ModuleEntry& module,
                                            const Symbol* name,
                                            const char* role) {
  const PackageEntry* package = module.table().FindPackage(name);
  if (package == nullptr) {
    return ModuleError{Kind::kIllegalArgumentException,
                       "Package " + Text(name) + " not found in " + role + " " +
                           NameOf(module)};
  }
  if (&package->module() != &module) {
    return ModuleError{Kind::kIllegalArgumentException,
                       "Package: " + Text(name) + " found in module " +
                           NameOf(package->module()) + ", not in " + role +
                           ": " + NameOf(module)};
  }
  return std::nullopt;
}

bool ExportsEverything(const ModuleEntry& module) {
  return !module.is_named() || module.is_open();
}

}  // namespace

ModuleTable* ModuleGraph::NewBootTable(Arena& arena,
                                       const Symbol* java_base_name) {
  TENON_CHECK(java_base_ == nullptr);
  ModuleTable* table = NewTable(arena, LoaderKind::kBoot);
  java_base_ =
      arena.New<ModuleEntry>(*table, java_base_name, java_base_name->hash());
  java_base_->is_java_base_ = true;
  table->modules_.Insert(arena, java_base_name, java_base_);
  return table;
}

ModuleTable* ModuleGraph::NewTable(Arena& arena, LoaderKind kind) {
  return arena.New<ModuleTable>(arena, kind, table_count_++);
}

PackageEntry& ModuleGraph::PackageFor(ModuleTable& table,
                                      const Symbol* package_name) {
  if (PackageEntry* package = table.FindPackage(package_name)) return *package;
  MutexLock lock(mutex_);
  if (PackageEntry* package = table.FindPackage(package_name)) return *package;
  const bool joins_java_base = table.kind() == LoaderKind::kBoot &&
                               !is_java_base_defined_ &&
                               !package_name->view().empty();
  return AddPackage(package_name,
                    joins_java_base ? *java_base_ : table.unnamed_module());
}

PackageEntry& ModuleGraph::AddPackage(const Symbol* name, ModuleEntry& module) {
  ModuleTable& table = module.table();
  auto* package = table.arena_->New<PackageEntry>(name, module);
  table.packages_.Insert(*table.arena_, name, package);
  return *package;
}

std::optional<ModuleError> ModuleGraph::CheckDefinition(
    const ModuleTable& table, const ModuleDefinition& definition) const {
  for (const Symbol* package : definition.packages) {
    if (auto error = CheckPackageName(table, definition, package)) return error;
  }
  if (definition.name == java_base_->name()) {
    if (table.kind() != LoaderKind::kBoot) {
      return ModuleError{Kind::kIllegalArgumentException,
                         "Class loader must be the boot class loader"};
    }
    if (is_java_base_defined_) {
      return ModuleError{Kind::kInternalError,
                         "Module java.base is already defined"};
    }
    return std::nullopt;
  }
  if (table.FindModule(definition.name) != nullptr) {
    return ModuleError{
        Kind::kIllegalStateException,
        "Module " + Text(definition.name) + " is already defined"};
  }
  for (const Symbol* name : definition.packages) {
    if (const PackageEntry* package = table.FindPackage(name)) {
      return PackageIsTaken(*package, definition.name);
    }
  }
  return std::nullopt;
}

std::optional<ModuleError> ModuleGraph::DefineModule(
    ModuleTable& table, const ModuleDefinition& definition) {
  MutexLock lock(mutex_);
  if (auto error = CheckDefinition(table, definition)) return error;
  const Symbol* name = definition.name;
  ModuleEntry* module =
      name == java_base_->name()
          ? java_base_
          : table.arena_->New<ModuleEntry>(table, name, name->hash());
  module->version_ = definition.version;
  module->location_ = definition.location;
  module->is_open_ = definition.is_open;
  module->vm_handle_ = definition.vm_handle;
  for (const Symbol* package : definition.packages) {
    if (table.FindPackage(package) == nullptr) AddPackage(package, *module);
  }
  table.modules_.Insert(*table.arena_, name, module);
  if (module == java_base_) is_java_base_defined_ = true;
  return std::nullopt;
}

void ModuleGraph::AddEdge(ModuleTable& owner, ModuleSet& edges,
                          const ModuleEntry& to) {
  MutexLock lock(mutex_);
  edges.Insert(*owner.arena_, &to, &to);
  if (&to.table() != &owner) to.table().is_edge_target_ = true;
}

void ModuleGraph::AddReads(ModuleEntry& from, const ModuleEntry* to) {
  if (to == nullptr) {
    from.reads_all_unnamed_ = true;
  } else if (!from.Reads(*to)) {
    AddEdge(from.table(), from.reads_, *to);
  }
}

std::optional<ModuleError> ModuleGraph::AddExports(ModuleEntry& from,
                                                   const Symbol* package_name,
                                                   const ModuleEntry* to) {
  if (ExportsEverything(from)) return std::nullopt;
  if (auto error = CheckOwnsPackage(from, package_name, "from_module")) {
    return error;
  }
  PackageEntry& package = *from.table().FindPackage(package_name);
  if (to == nullptr) {
    package.exported_to_all_ = true;
  } else if (!package.IsExportedTo(*to)) {
    AddEdge(from.table(), package.exported_to_, *to);
  }
  return std::nullopt;
}

std::optional<ModuleError> ModuleGraph::AddExportsToAllUnnamed(
    ModuleEntry& from, const Symbol* package_name) {
  if (ExportsEverything(from)) return std::nullopt;
  if (auto error = CheckOwnsPackage(from, package_name, "module")) return error;
  from.table().FindPackage(package_name)->exported_to_all_unnamed_ = true;
  return std::nullopt;
}

bool ModuleGraph::Retire(ModuleTable& table) {
  MutexLock lock(mutex_);
  table.is_retired_ = true;
  return table.is_edge_target_;
}

void ModuleGraph::EraseEdgesToRetired(ModuleTable& table) {
  const auto is_retired = [](const ModuleEntry* to) {
    return to->table().is_retired_;
  };
  MutexLock lock(mutex_);
  table.ForEachModule(
      [&](ModuleEntry& module) { module.reads_.EraseIf(is_retired); });
  table.ForEachPackage(
      [&](PackageEntry& package) { package.exported_to_.EraseIf(is_retired); });
}

}  // namespace tenon::modules
