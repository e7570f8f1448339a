// The part of image.h that describes an archive in text.

#include <initializer_list>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "vm/archive/image.h"
#include "vm/compiler/archiving.h"
#include "vm/core/loader.h"

namespace tenon::vm::archive {
namespace {

void AddLine(std::string& listing, std::string_view kind,
             std::initializer_list<std::string_view> columns) {
  listing += kind;
  for (const std::string_view column : columns) {
    absl::StrAppend(
        &listing, "\t",
        absl::StrReplaceAll(column,
                            {{"\\", "\\\\"}, {"\t", "\\t"}, {"\n", "\\n"}}));
  }
  listing += '\n';
}

std::string_view NameOf(const Loader* loader) {
  if (loader->is_boot()) return "boot";
  return loader->is_privileged ? "platform" : "app";
}

std::string_view StateOf(const Class* klass) {
  if (!klass->is_jdk) {
    return klass->verification != nullptr ? "verified" : "parsed";
  }
  if (klass->is_initialized()) return "initialized";
  return klass->state == ClassState::kLoaded ? "loaded" : "linked";
}

void ListModules(std::string& listing) {
  std::vector<const modules::ModuleEntry*> all;
  for (const Loader* loader = universe->loaders; loader != nullptr;
       loader = loader->next) {
    loader->modules->ForEachPackage([&](const modules::PackageEntry& package) {
      const modules::ModuleEntry& module = package.module();
      if (module.is_named()) {
        AddLine(listing, "package",
                {classfile::ExternalName(package.name()->view()),
                 module.name()->view()});
      }
    });
    loader->modules->ForEachModule([&](const modules::ModuleEntry& module) {
      AddLine(listing, "module", {module.name()->view(), NameOf(loader)});
      all.push_back(&module);
    });
  }
  for (const modules::ModuleEntry* from : all) {
    for (const modules::ModuleEntry* to : all) {
      if (from != to && from->Reads(*to)) {
        AddLine(listing, "reads", {from->name()->view(), to->name()->view()});
      }
    }
  }
}

}  // namespace

std::string MakeListing(const Snapshot& snapshot, const Profile& profile,
                        std::string_view compiled_code) {
  std::string listing;
  AddLine(listing, "info",
          {"booted heap", snapshot.has_boot_layer ? "yes" : "no"});
  AddLine(listing, "info", {"generation", absl::StrCat(snapshot.generation)});
  AddLine(listing, "info",
          {"compiled code", compiler::DescribePackedCode(compiled_code)});
  AddLine(listing, "info", {"in the run before", profile.code_use});
  for (const Class* klass :
       std::span(class_table, universe->class_count.load())) {
    if (klass == nullptr || klass->file == nullptr) continue;
    AddLine(listing, "class",
            {klass->ExternalName(),
             klass->is_jdk ? NameOf(klass->loader) : "any", StateOf(klass)});
  }
  if (snapshot.has_boot_layer) ListModules(listing);
  return listing;
}

}  // namespace tenon::vm::archive
