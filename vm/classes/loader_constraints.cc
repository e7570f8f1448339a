#include "vm/classes/loader_constraints.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/mutex.h"
#include "vm/classes/access.h"
#include "vm/classes/unseen_classes.h"
#include "vm/core/loader.h"
#include "vm/core/symbols.h"
#include "vm/objects/exceptions.h"

namespace tenon::vm {

// The loaders that must agree on a name form a ring, each through a link in its
// own arena, so that one can leave when it is unloaded. A link holds the name.
struct Agreement {
  explicit Agreement(Loader* loader) : loader(loader) {}

  Loader* loader;
  Agreement* next = this;
  Agreement* previous = this;
};

namespace {

// Guards the rings, and additions to each loader's classes.
constinit Mutex mutex;

Agreement* AgreementOf(Loader* loader, const Symbol* name) {
  Agreement* link = loader->agreements.Find(name);
  if (link == nullptr) {
    link = loader->spare_agreements;
    if (link != nullptr) {
      loader->spare_agreements = std::exchange(link->next, link);
    } else {
      link = loader->arena.New<Agreement>(loader);
    }
    loader->agreements.Insert(loader->arena, Hold(name->view()).Detach(), link);
  }
  return link;
}

// A loader that is alone in its ring is bound to nothing.
void DropIfAlone(Agreement* link, const Symbol* name) {
  if (link->next != link) return;
  Loader* loader = link->loader;
  loader->agreements.Erase(name);
  link->next = std::exchange(loader->spare_agreements, link);
  Symbols().Release(name);
}

Class* SeenClass(const Loader* loader, const Symbol* name) {
  Class* klass = loader->classes.Find(name);
  return klass != nullptr && !IsUnseen(klass) ? klass : nullptr;
}

// Null until a member of the ring has loaded it.
Class* AgreedClass(const Agreement* ring, const Symbol* name) {
  const Agreement* link = ring;
  do {
    if (Class* klass = SeenClass(link->loader, name)) return klass;
    link = link->next;
  } while (link != ring);
  return nullptr;
}

// Takes as long as the smaller ring.
bool AreInOneRing(const Agreement* first, const Agreement* second) {
  const Agreement* a = first;
  const Agreement* b = second;
  do {
    a = a->next;
    b = b->next;
    if (a == second || b == first) return true;
  } while (a != first && b != second);
  return false;
}

// Joins two rings, or cuts one in two.
void ExchangeSuccessors(Agreement* a, Agreement* b) {
  std::swap(a->next, b->next);
  a->next->previous = a;
  b->next->previous = b;
}

bool Constrain(const Symbol* name, Loader* first, Loader* second) {
  const Class* loaded = first->classes.Find(name);
  if (loaded != nullptr && loaded == second->classes.Find(name)) return true;

  MutexLock lock(mutex);
  Agreement* a = AgreementOf(first, name);
  Agreement* b = AgreementOf(second, name);
  if (AreInOneRing(a, b)) return true;
  const Class* of_a = AgreedClass(a, name);
  const Class* of_b = of_a != nullptr ? AgreedClass(b, name) : nullptr;
  if (of_b != nullptr && of_a != of_b) {
    DropIfAlone(a, name);
    DropIfAlone(b, name);
    return false;
  }
  ExchangeSuccessors(a, b);
  return true;
}

// The other class that the loader is bound to have by that name, if any.
Class* RivalOf(const Loader* loader, const Class* klass) {
  const Agreement* ring = loader->agreements.Find(klass->name);
  Class* agreed = ring != nullptr ? AgreedClass(ring, klass->name) : nullptr;
  return agreed != nullptr && agreed != klass && Revive(*agreed->group)
             ? agreed
             : nullptr;
}

// Returns the class that the loader has or must have.
Class* TryRecord(Loader* loader, Class* klass, FunctionRef<void()> complete,
                 bool& violates) {
  MutexLock lock(mutex);
  if (Class* earlier = loader->classes.Find(klass->name)) return earlier;
  if (Class* rival = RivalOf(loader, klass)) {
    violates = true;
    return rival;
  }
  complete();
  loader->DependOn(*klass->group);
  loader->classes.Insert(loader->arena, klass->name, klass);
  return klass;
}

// Returns what stands in the way, or null.
Class* TryAdmit(Class* klass) {
  MutexLock lock(mutex);
  Class* rival = klass->is_hidden ? nullptr : RivalOf(klass->loader, klass);
  for (; rival == nullptr && klass != nullptr; klass = klass->array_class) {
    klass->visibility = Visibility::kSeen;
  }
  return rival;
}

Thrown ThrowViolation(Thread& thread, const Loader* loader, const Class* klass,
                      Class* rival) {
  const char* kind = klass->is_interface() ? "interface" : "class";
  return Throw(thread, Throwable::kLinkageError,
               absl::StrCat("loader constraint violation: loader ",
                            loader->Describe(), " wants to load ", kind, " ",
                            klass->ExternalName(), ". A different ", kind,
                            " with the same name was previously loaded by ",
                            rival->loader->Describe(), ". (",
                            DescribePlace(rival), ")"));
}

// Only the JDK's two loaders may define a class in java.*, and the platform
// loader has no package under these. So there is one class by such a name.
bool IsUnique(std::string_view name) {
  return name.starts_with("java/lang/") || name.starts_with("java/util/") ||
         name.starts_with("java/io/");
}

// The first of the descriptor's classes that is not unique and `matches`.
template <typename Matches>
std::string_view FindAmbiguousClass(std::string_view descriptor,
                                    const Matches& matches) {
  for (size_t at = descriptor.find('L'); at != std::string_view::npos;
       at = descriptor.find('L', at)) {
    const size_t end = descriptor.find(';', at);
    const std::string_view name = descriptor.substr(at + 1, end - at - 1);
    at = end;
    if (!IsUnique(name) && matches(name)) return name;
  }
  return {};
}

}  // namespace

bool NeedsConstraints(std::string_view descriptor) {
  return !FindAmbiguousClass(descriptor, [](auto) { return true; }).empty();
}

std::string_view ConstrainLoaders(std::string_view descriptor, Loader* first,
                                  Loader* second) {
  if (first == second) return {};
  return FindAmbiguousClass(descriptor, [&](std::string_view name) {
    return !Constrain(Hold(name), first, second);
  });
}

void ForgetConstraints(Loader& loader) {
  MutexLock lock(mutex);
  loader.agreements.ForEach([](const Symbol* name, Agreement* link) {
    Agreement* rest = link->previous;
    ExchangeSuccessors(rest, link);
    if (rest != link) DropIfAlone(rest, name);
    Symbols().Release(name);
  });
}

Class* RecordLoadedClass(Thread& thread, Loader* loader, Class* klass,
                         FunctionRef<void()> complete) {
  const Class* archived = loader->classes.Find(klass->name);
  if (archived != nullptr && IsUnseen(archived)) {
    const GroupPin pin(*klass->group);
    DropUnseenClasses(thread);
  }
  bool violates = false;
  Class* recorded = TryRecord(loader, klass, complete, violates);
  if (violates) return ThrowViolation(thread, loader, klass, recorded);
  return recorded;
}

bool AdmitArchivedClass(Thread& thread, Class* klass) {
  Class* rival = TryAdmit(klass);
  return rival == nullptr ||
         ThrowViolation(thread, klass->loader, klass, rival);
}

void ForgetDroppedClasses() {
  MutexLock lock(mutex);
  for (Loader* loader = PermanentLoaders(); loader != nullptr;
       loader = loader->next) {
    loader->classes.EraseIf([loader](const Symbol* name) {
      return IsUnseen(loader->classes.Find(name));
    });
  }
}

}  // namespace tenon::vm
