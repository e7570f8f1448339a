#include "vm/core/loader_constraints.h"

#include "absl/strings/str_cat.h"
#include "vm/core/access.h"
#include "vm/core/class_loading.h"
#include "vm/core/exceptions.h"
#include "vm/core/universe.h"

namespace tenon::vm {
namespace {

using Group = LoaderConstraints::Group;
using Member = LoaderConstraints::Member;

Group* FindGroup(const Symbol* name, const Loader* loader) {
  for (Group* group = universe->constraints->groups.Find(name);
       group != nullptr; group = group->next) {
    for (const Member* m = group->members; m != nullptr; m = m->next) {
      if (m->loader == loader) return group;
    }
  }
  return nullptr;
}

Group* GroupOf(const Symbol* name, Loader* loader) {
  if (Group* group = FindGroup(name, loader)) return group;
  Arena& arena = universe->boot_loader->arena;
  auto& groups = universe->constraints->groups;
  auto* group = arena.New<Group>(
      Group{loader->classes.Find(name),
            arena.New<Member>(Member{loader, nullptr}), groups.Find(name)});
  groups.Insert(arena, name, group);
  return group;
}

bool Constrain(const Symbol* name, Loader* first, Loader* second) {
  const Class* loaded = first->classes.Find(name);
  if (loaded != nullptr && loaded == second->classes.Find(name)) return true;

  MutexLock lock(universe->constraints->mutex);
  Group* kept = GroupOf(name, first);
  Group* merged = GroupOf(name, second);
  if (kept == merged) return true;
  if (kept->klass == nullptr) kept->klass = merged->klass;
  if (merged->klass != nullptr && merged->klass != kept->klass) return false;
  while (Member* member = merged->members) {
    merged->members = member->next;
    member->next = std::exchange(kept->members, member);
  }
  return true;
}

// Returns the class that the loader has or must have.
Class* TryRecord(Loader* loader, Class* klass, bool& violates) {
  MutexLock lock(universe->constraints->mutex);
  if (Class* earlier = loader->classes.Find(klass->name)) return earlier;
  if (Group* group = FindGroup(klass->name, loader)) {
    violates = group->klass != nullptr && group->klass != klass;
    if (violates) return group->klass;
    group->klass = klass;
  }
  loader->classes.Insert(loader->arena, klass->name, klass);
  return klass;
}

}  // namespace

std::string_view ConstrainLoaders(std::string_view descriptor, Loader* first,
                                  Loader* second) {
  if (first == second) return {};
  for (size_t at = descriptor.find('L'); at != std::string_view::npos;
       at = descriptor.find('L', at)) {
    const size_t end = descriptor.find(';', at);
    const std::string_view name = descriptor.substr(at + 1, end - at - 1);
    at = end;
    // Only the JDK's loaders may define these, each its own packages.
    if (name.starts_with("java/")) continue;
    if (!Constrain(Intern(name), first, second)) return name;
  }
  return {};
}

Class* RecordLoadedClass(Thread& thread, Loader* loader, Class* klass) {
  bool violates = false;
  Class* recorded = TryRecord(loader, klass, violates);
  if (!violates) return recorded;
  const char* kind = klass->is_interface() ? "interface" : "class";
  return Throw(thread, Throwable::kLinkageError,
               absl::StrCat("loader constraint violation: loader ",
                            loader->Describe(), " wants to load ", kind, " ",
                            klass->ExternalName(), ". A different ", kind,
                            " with the same name was previously loaded by ",
                            recorded->loader->Describe(), ". (",
                            DescribePlace(recorded), ")"));
}

}  // namespace tenon::vm
