#include "vm/archive/stand_ins.h"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/loader_constraints.h"
#include "vm/core/loader.h"
#include "vm/core/reference_slots.h"
#include "vm/core/universe.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"

namespace tenon::vm::archive {
namespace {

constinit KnownMethod new_loader(
    "jdk/internal/loader/BuiltinClassLoader", "<init>",
    "(Ljava/lang/String;Ljdk/internal/loader/BuiltinClassLoader;"
    "Ljdk/internal/loader/URLClassPath;)V");

std::unordered_set<const Loader*>& StandIns() {
  static auto* loaders = new std::unordered_set<const Loader*>;
  return *loaders;
}

// A mirror or a module leads to its loader by a field.
bool IsOfStandIn(Ref object) {
  static constinit KnownClass class_loader("java/lang/ClassLoader");
  return StandIns().contains(class_loader.HasInstance(object)
                                 ? object.At<Loader*>(pinned::kLoaderRecord)
                                 : object.klass()->loader);
}

class Pruner {
 public:
  // Keeps all that `start` holds strongly, unless something of a stand-in is
  // among that; then it returns the holder of that, and keeps nothing.
  Ref TryToKeep(Ref start) {
    if (!start || !kept_.insert(start.bits()).second) return nullptr;
    std::vector<Ref> found = {start};
    Ref culprit = IsOfStandIn(start) ? start : nullptr;
    for (size_t i = 0; i < found.size() && !culprit; ++i) {
      const Ref object = found[i];
      ForEachSlotIn(object, [&](size_t slot) {
        if (IsReference(object) && slot == pinned::kReferent) return;
        const Ref next = memory::Load(&object.At<HeapSlot>(slot));
        if (!next || !kept_.insert(next.bits()).second) return;
        found.push_back(next);
        if (IsOfStandIn(next)) culprit = object;
      });
    }
    for (const Ref object : found) {
      if (culprit) {
        kept_.erase(object.bits());
      } else if (IsReference(object)) {
        references_.push_back(object);
      }
    }
    return culprit;
  }

  void KeepOrClearReferents() {
    while (!references_.empty()) {
      HeapSlot* referent = &references_.back().At<HeapSlot>(pinned::kReferent);
      references_.pop_back();
      if (TryToKeep(memory::Load(referent, barriers::kWeakAccess))) {
        memory::Store(referent, nullptr);
      }
    }
  }

 private:
  static bool IsReference(Ref object) {
    return object.klass()->shape.kind >= Shape::Kind::kSoftReference;
  }

  std::unordered_set<uint64_t> kept_;
  std::vector<Ref> references_;
};

// A stand-in mixes classes that the run kept apart. So it may have bound one of
// the JDK's loaders to an application's own copy of a class of the JDK.
void Unlist(Loader& loader) {
  ForgetConstraints(loader);
  for (Class* klass = loader.members; klass != nullptr;
       klass = klass->next_in_group) {
    klass->visibility = Visibility::kDropped;
  }
}

}  // namespace

Loader* NewStandInLoader(Thread& thread, const Loader* parent) {
  const Local above(thread, parent != nullptr
                                ? parent->java_object()
                                : known::platform_loader.GetStatic());
  const Ref object = new_loader.New(thread, nullptr, above, nullptr);
  if (!object) return nullptr;
  Loader* loader = LoaderOf(object);
  StandIns().insert(loader);
  return loader;
}

void DropStandIns(std::string& objections) {
  Loader* rest = nullptr;
  Loader** end = &rest;
  for (Loader* loader = universe->loaders; loader != nullptr;
       loader = loader->next) {
    if (StandIns().contains(loader)) {
      Unlist(*loader);
    } else {
      *std::exchange(end, &loader->next) = loader;
    }
  }
  *end = nullptr;
  universe->loaders = rest;

  Pruner pruner;
  for (Loader* loader = rest; loader != nullptr; loader = loader->next) {
    loader->roots.Visit([&](Ref* root) {
      if (const Ref holder = pruner.TryToKeep(LoadRoot(*root))) {
        absl::StrAppend(&objections, "\nAn application's class is held by a ",
                        holder.klass()->ExternalName());
      }
    });
  }
  pruner.KeepOrClearReferents();
}

}  // namespace tenon::vm::archive
