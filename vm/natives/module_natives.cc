// java.lang.Module and the boot loader's packages: Java's edits of the module
// graph, passed on to modules/.

#include <optional>
#include <string>
#include <vector>

#include "modules/module_graph.h"
#include "vm/classes/class_loading.h"
#include "vm/core/linking_machinery.h"
#include "vm/core/symbols.h"
#include "vm/natives/tables.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"

namespace tenon::vm {
namespace {

using modules::ModuleEntry;
using modules::ModuleError;
using modules::PackageEntry;

constinit KnownField<Ref> module_name("java/lang/Module", "name");
constinit KnownField<Ref> module_loader("java/lang/Module", "loader");

// Returns true if there was no error.
bool Report(Thread& thread, const std::optional<ModuleError>& error) {
  if (!error) return true;
  switch (error->kind) {
    case ModuleError::Kind::kIllegalArgumentException:
      return Throw(thread, Throwable::kIllegalArgumentException,
                   error->message);
    case ModuleError::Kind::kIllegalStateException:
      return Throw(thread, Throwable::kIllegalStateException, error->message);
    case ModuleError::Kind::kInternalError:
      return Throw(thread, Throwable::kInternalError, error->message);
  }
  TENON_UNREACHABLE();
}

HeldSymbol PackageSymbol(Ref string) { return Hold(InternalNameOf(string)); }

ModuleEntry*& EntryField(Ref module) {
  return module.At<ModuleEntry*>(pinned::kModuleEntry);
}

// Null if it throws. `role` names the argument in the message.
ModuleEntry* EntryOf(Thread& thread, Ref module, const char* role) {
  if (!module) {
    return ThrowFormatted(thread, Throwable::kNullPointerException,
                          "%s is null", role);
  }
  if (ModuleEntry* entry = EntryField(module)) return entry;
  if (module_name.Get(module)) {
    return ThrowFormatted(thread, Throwable::kIllegalArgumentException,
                          "%s is not valid", role);
  }
  return &LoaderOf(module_loader.Get(module))->modules->unnamed_module();
}

void DefineModule(Thread& thread, Ref module, bool is_open, Ref version,
                  Ref location, Ref package_names) {
  std::vector<HeldSymbol> held;
  const auto symbol_or_null = [&](Ref string) -> const Symbol* {
    if (!string) return nullptr;
    return held.emplace_back(Hold(ToUtf8(string)));
  };
  std::vector<const Symbol*> packages(package_names ? package_names.length()
                                                    : 0);
  for (size_t i = 0; i < packages.size(); ++i) {
    const Ref name = ElementAt(package_names, static_cast<int32_t>(i));
    if (!known::string.HasInstance(name)) {
      Throw(thread, Throwable::kIllegalArgumentException, "Bad package name");
      return;
    }
    packages[i] = held.emplace_back(PackageSymbol(name));
  }
  const Ref java_loader = module_loader.Get(module);
  Loader* loader = LoaderOf(java_loader);
  const std::string loader_class =
      java_loader ? java_loader.klass()->ExternalName() : "";
  Root* root = loader->Keep(module);
  const modules::ModuleDefinition definition = {
      .name = symbol_or_null(module_name.Get(module)),
      .version = symbol_or_null(version),
      .location = symbol_or_null(location),
      .is_open = is_open,
      .packages = packages,
      .vm_handle = Address(root).value(),
      .loader_class_name = loader_class,
  };
  modules::ModuleGraph& graph = TheModuleGraph();
  if (!Report(thread, graph.DefineModule(*loader->modules, definition))) {
    root->Set(nullptr);
    return;
  }
  for (HeldSymbol& symbol : held) loader->KeepSymbol(std::move(symbol));
  EntryField(module) = loader->modules->FindModule(definition.name);
  if (EntryField(module) == &graph.java_base()) AdoptJavaBase();
}

void AddReads(Thread& thread, Ref from, Ref to) {
  ModuleEntry* reader = EntryOf(thread, from, "from_module");
  if (reader == nullptr) return;
  const ModuleEntry* read = to ? EntryOf(thread, to, "to_module") : nullptr;
  if (!thread.has_exception()) TheModuleGraph().AddReads(*reader, read);
}

// A null `to` stands for every module.
void AddExports(Thread& thread, Ref from, Ref package, Ref to) {
  ModuleEntry* owner = EntryOf(thread, from, "from_module");
  if (owner == nullptr) return;
  const ModuleEntry* user = to ? EntryOf(thread, to, "to_module") : nullptr;
  if (thread.has_exception()) return;
  Report(thread,
         TheModuleGraph().AddExports(*owner, PackageSymbol(package), user));
}

void AddExportsToAll(Thread& thread, Ref from, Ref package) {
  AddExports(thread, from, package, nullptr);
}

void AddExportsToAllUnnamed(Thread& thread, Ref from, Ref package) {
  if (ModuleEntry* owner = EntryOf(thread, from, "module")) {
    Report(thread, TheModuleGraph().AddExportsToAllUnnamed(
                       *owner, PackageSymbol(package)));
  }
}

constexpr NativeEntry kModule[] = {
    {"defineModule0", kNative<DefineModule>},
    {"addReads0", kNative<AddReads>},
    {"addExports0", kNative<AddExports>},
    {"addExportsToAll0", kNative<AddExportsToAll>},
    {"addExportsToAllUnnamed0", kNative<AddExportsToAllUnnamed>},
};

void SetBootUnnamedModule(Thread& /*thread*/, Ref module) {
  Loader* boot = BootLoader();
  ModuleEntry& entry = boot->modules->unnamed_module();
  entry.set_vm_handle(Address(boot->Keep(module)).value());
  EntryField(module) = &entry;
}

// A package counts once the boot loader has defined a class in it.
bool IsDefined(const PackageEntry& package) {
  const std::string_view name = package.name()->view();
  return package.location() != nullptr
             ? !name.empty()
             : package.module().location() != nullptr &&
                   IsLinkingMachinery(name);
}

Ref GetSystemPackageNames(Thread& thread) {
  std::vector<std::string_view> names;
  BootLoader()->modules->ForEachPackage([&](PackageEntry& package) {
    if (IsDefined(package)) names.push_back(package.name()->view());
  });
  return NewStringArray(thread, names);
}

Ref GetSystemPackageLocation(Thread& thread, Ref java_name) {
  const PackageEntry* package =
      BootLoader()->modules->FindPackage(ToUtf8(java_name));
  if (package == nullptr || !IsDefined(*package)) return nullptr;
  const Symbol* of_module = package->module().location();
  return NewString(
      thread, (of_module != nullptr ? of_module : package->location())->view());
}

constexpr NativeEntry kBootLoader[] = {
    {"setBootLoaderUnnamedModule0", kNative<SetBootUnnamedModule>},
    {"getSystemPackageNames", kNative<GetSystemPackageNames>},
    {"getSystemPackageLocation", kNative<GetSystemPackageLocation>},
};

constexpr NativeClass kClasses[] = {
    {"java/lang/Module", kModule},
    {"jdk/internal/loader/BootLoader", kBootLoader},
};

}  // namespace

std::span<const NativeClass> ModuleNatives() { return kClasses; }

}  // namespace tenon::vm
