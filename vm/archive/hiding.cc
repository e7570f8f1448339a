// The heap falls into a part that is *common*, which any run can reach, and
// parts that hang from one class or from one call site that Java linked. A
// class is *needed*, and counts as loaded from the start, if the common part
// has an instance or the mirror of it, or if its initialiser may have left a
// mark there. Those are the workings of method handles, and little else.
//
// The table of interned MethodTypes would make nearly every class needed. But
// only one who has all of a type's classes can look it up, so a type is common
// only once they are all needed.

#include "vm/archive/hiding.h"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "modules/module_entry.h"
#include "vm/archive/inert_classes.h"
#include "vm/classes/unseen_classes.h"
#include "vm/core/class_table.h"
#include "vm/core/linking_machinery.h"
#include "vm/core/loader.h"
#include "vm/core/reference_slots.h"
#include "vm/core/special_accesses.h"
#include "vm/core/symbols.h"
#include "vm/core/universe.h"
#include "vm/interpreter/prelinking.h"
#include "vm/objects/known.h"
#include "vm/objects/method_types.h"
#include "vm/objects/objects.h"

namespace tenon::vm::archive {
namespace {

using Classes = std::vector<Class*>;

Classes& ClassesOfBoot() {
  static auto* classes = new Classes;
  return *classes;
}

Classes LoadedClasses() {
  Classes classes;
  ForEachLoadedClass([&](Class* klass) { classes.push_back(klass); });
  return classes;
}

UnseenClasses& Notes() {
  if (universe->unseen == nullptr) {
    universe->unseen = universe->boot_loader->arena.New<UnseenClasses>();
    universe->unseen->package_location = Intern("jrt:/");
  }
  return *universe->unseen;
}

Ref ReferentOf(Ref reference) {
  return memory::Load(&reference.At<HeapSlot>(pinned::kReferent),
                      barriers::kWeakAccess);
}

// What an object shows of classes: its own, and the one that it mirrors.
template <typename Visit>
void ForEachClassShownBy(Ref object, const Visit& visit) {
  visit(object.klass()->bottom());
  if (known::klass.HasInstance(object)) visit(ClassOfMirror(object)->bottom());
}

class Analysis {
 public:
  explicit Analysis(const Classes& classes) {
    std::ranges::for_each(ClassesOfBoot(), [&](Class* k) { Need(k); });
    ReachUnownedRoots(classes);
    for (Class* klass : classes) {
      if (!klass->is_hidden && klass->is_initialized() &&
          !HasInertInitializer(*klass)) {
        Need(klass);
      }
    }
    Settle();
    for (Class* klass : classes) {
      if (klass->is_hidden || klass->is_array() || IsNeeded(klass)) continue;
      for (Class* shown : ShownBy(RootsOf(*klass))) {
        if (!klass->IsSubtypeOf(shown)) Need(shown);
      }
    }
    Settle();
  }

  bool IsNeeded(Class* klass) const {
    return needed_.contains(klass->bottom());
  }
  const std::vector<Ref>& interned_types() const { return interned_types_; }

  // The classes that the objects show, directly or not, outside the common
  // part. A hidden class has no name to be asked for by, so it goes with them.
  Classes ShownBy(std::vector<Ref> pending) const {
    Classes shown;
    std::unordered_set<uint64_t> visited;
    const auto show = [&](Class* klass) {
      if (std::ranges::count(shown, klass) != 0) return;
      shown.push_back(klass);
      if (!klass->is_hidden) return;
      std::ranges::copy(RootsOf(*klass), std::back_inserter(pending));
      pending.push_back(MirrorOf(klass->nest_host));
    };
    while (!pending.empty()) {
      const Ref object = pending.back();
      pending.pop_back();
      if (!object || common_.contains(object.bits()) ||
          !visited.insert(object.bits()).second) {
        continue;
      }
      ForEachClassShownBy(object, show);
      ForEachReferenceIn(object, [&](Ref next) { pending.push_back(next); });
    }
    return shown;
  }

 private:
  static std::vector<Ref> RootsOf(const Class& klass) {
    std::vector<Ref> roots;
    ForEachRootOf(klass, [&](Root* root) { roots.push_back(root->Get()); });
    return roots;
  }

  void ReachUnownedRoots(const Classes& classes) {
    std::unordered_set<const Ref*> owned;
    const auto own = [&](Root* root) {
      root->Visit([&](Ref* place) { owned.insert(place); });
    };
    for (const Class* klass : classes) {
      ForEachRootOf(*klass, own);
      ForEachSiteWithAppendix(*klass, [&](MethodCode& code, uint32_t bci) {
        own(code.SiteAt(bci).appendix);
      });
    }
    for (Loader* loader = universe->loaders; loader != nullptr;
         loader = loader->next) {
      loader->roots.Visit([&](Ref* place) {
        if (!owned.contains(place)) Reach(LoadRoot(*place));
      });
    }
  }

  void Need(Class* klass) {
    if (klass == nullptr || !needed_.insert(klass->bottom()).second) return;
    klass = klass->bottom();
    Need(klass->super);
    for (Class* interface : klass->interfaces) Need(interface);
    if (klass->is_hidden) Need(klass->nest_host);
    for (const Ref root : RootsOf(*klass)) Reach(root);
  }

  void Reach(Ref object) {
    if (object && common_.insert(object.bits()).second) {
      pending_.push_back(object);
    }
  }

  void Scan(Ref object) {
    ForEachClassShownBy(object, [this](Class* klass) { Need(klass); });
    const bool interns =
        object.klass()->shape.kind == Shape::Kind::kWeakReference &&
        IsMethodType(ReferentOf(object));
    if (interns) interned_types_.push_back(object);
    ForEachReferenceIn(object, [&](Ref next) {
      if (!interns || next != ReferentOf(object)) Reach(next);
    });
  }

  // Returns whether the type is common now.
  bool TryToReachType(Ref type) {
    const bool is_common = std::ranges::all_of(
        ClassesOfMethodType(type), [this](Class* k) { return IsNeeded(k); });
    if (is_common) Reach(type);
    return is_common;
  }

  // Whoever looks it up gets these too. To have a hidden class is to have what
  // goes with it.
  void NeedCachesOf(Ref type) {
    Classes own = ClassesOfMethodType(type);
    std::ranges::transform(own, own.begin(), &Class::bottom);
    std::vector<Ref> hidden;
    for (const Class* klass : own) {
      if (klass->is_hidden) hidden.push_back(MirrorOf(klass));
    }
    std::ranges::copy(ShownBy(hidden), std::back_inserter(own));
    for (Class* shown : ShownBy({type})) {
      if (std::ranges::count(own, shown) == 0) Need(shown);
    }
  }

  void Settle() {
    do {
      while (!pending_.empty()) {
        const Ref object = pending_.back();
        pending_.pop_back();
        Scan(object);
      }
      std::erase_if(interned_types_, [this](Ref reference) {
        return TryToReachType(ReferentOf(reference));
      });
      if (!pending_.empty()) continue;
      for (const Ref reference : interned_types_) {
        NeedCachesOf(ReferentOf(reference));
      }
    } while (!pending_.empty());
  }

  std::unordered_set<const Class*> needed_;  // No arrays.
  std::unordered_set<uint64_t> common_;
  std::vector<Ref> pending_;
  std::vector<Ref> interned_types_;  // The references to those not common.
};

// Only linking reads these, and it has kept what it needs.
void ForgetBootstrapArguments(Class& klass) {
  if (klass.file == nullptr || klass.is_hidden) return;
  for (uint32_t i = 1; i < klass.pool().size(); ++i) {
    const classfile::Tag tag = klass.pool().TagAt(i);
    if (tag != classfile::Tag::kMethodHandle &&
        tag != classfile::Tag::kMethodType) {
      continue;
    }
    if (void* root = klass.resolved[i].exchange(nullptr)) {
      static_cast<Root*>(root)->Set(nullptr);
    }
  }
}

void SetVisibilities(const Classes& classes, const Analysis& analysis) {
  for (const Class* klass : classes) {
    if (klass->package != nullptr) klass->package->set_location(nullptr);
  }
  for (const Class* klass : ClassesOfBoot()) {
    if (klass->package == nullptr) continue;
    klass->package->set_location(Notes().package_location);
  }
  const auto has_package = [](const Class* klass) {
    return klass->package == nullptr || klass->package->location() != nullptr ||
           IsLinkingMachinery(klass->package->name()->view());
  };
  for (Class* klass : classes) {
    klass->visibility = !analysis.IsNeeded(klass)      ? Visibility::kUnseen
                        : has_package(klass->bottom()) ? Visibility::kSeen
                                                       : Visibility::kUnasked;
  }
}

std::vector<SiteLinkedAhead> ListSites(const Classes& classes,
                                       const Analysis& analysis, Arena& arena) {
  std::vector<SiteLinkedAhead> sites;
  for (const Class* klass : classes) {
    ForEachSiteWithAppendix(*klass, [&](MethodCode& code, uint32_t bci) {
      const Site& site = code.SiteAt(bci);
      Classes shown = analysis.ShownBy(
          {site.appendix->Get(), MirrorOf(site.method->holder)});
      std::erase_if(shown, [](const Class* one) {
        return one->visibility == Visibility::kSeen;
      });
      if (shown.empty()) return;
      sites.push_back({&site, arena.Copy(std::span(shown))});
      Unquicken(&code, bci);
    });
  }
  std::ranges::sort(sites, {}, &SiteLinkedAhead::site);
  return sites;
}

}  // namespace

void NoteLoadedAheadOfBoot(uint32_t first_index) {
  Notes();
  ForEachLoadedClass(first_index, [](Class* klass) {
    klass->visibility = Visibility::kUnasked;
  });
}

void NoteEndOfBoot() {
  ForEachLoadedClass([](Class* klass) {
    if (klass->visibility == Visibility::kSeen) {
      ClassesOfBoot().push_back(klass);
    }
  });
}

void HideClassesAfterBoot(const std::set<std::string>& properties) {
  const Classes classes = LoadedClasses();
  for (Class* klass : classes) ForgetBootstrapArguments(*klass);
  const Analysis analysis(classes);
  SetVisibilities(classes, analysis);

  Loader& boot = *universe->boot_loader;
  std::vector<SiteLinkedAhead> sites = ListSites(classes, analysis, boot.arena);
  std::vector<Root*> types;
  for (const Ref type : analysis.interned_types()) {
    types.push_back(boot.Keep(type));
  }
  std::vector<std::string_view> keys;
  keys.reserve(properties.size());
  for (const std::string& key : properties) keys.push_back(Intern(key)->view());
  UnseenClasses& notes = Notes();
  notes.class_count = universe->class_count;
  notes.sites = boot.arena.Copy(std::span(sites));
  notes.interned_types = boot.arena.Copy(std::span(types));
  notes.properties = boot.arena.Copy(std::span(keys));

  for (Class* klass : classes) {
    const Class* host = klass->nest_host;
    if (host != nullptr && !klass->is_hidden && IsUnseen(host)) {
      klass->nest_host = nullptr;
    }
  }
}

}  // namespace tenon::vm::archive
