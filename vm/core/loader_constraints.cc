#include "vm/core/loader_constraints.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/mutex.h"
#include "vm/core/access.h"
#include "vm/core/class_loading.h"
#include "vm/core/exceptions.h"
#include "vm/core/universe.h"

namespace tenon::vm {

// The loaders that must agree on a name form a ring, each through a link in its
// own arena, so that one can leave when it is unloaded.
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
    link = loader->arena.New<Agreement>(loader);
    loader->agreements.Insert(loader->arena, name, link);
  }
  return link;
}

// Null until a member of the ring has loaded it.
Class* AgreedClass(const Agreement* ring, const Symbol* name) {
  const Agreement* link = ring;
  do {
    if (Class* klass = link->loader->classes.Find(name)) return klass;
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
  if (of_b != nullptr && of_a != of_b) return false;
  ExchangeSuccessors(a, b);
  return true;
}

// Returns the class that the loader has or must have.
Class* TryRecord(Loader* loader, Class* klass, bool& violates) {
  MutexLock lock(mutex);
  if (Class* earlier = loader->classes.Find(klass->name)) return earlier;
  if (const Agreement* ring = loader->agreements.Find(klass->name)) {
    Class* agreed = AgreedClass(ring, klass->name);
    violates = agreed != nullptr && agreed != klass && Revive(*agreed->group);
    if (violates) return agreed;
  }
  loader->DependOn(*klass->group);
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

void ForgetConstraints(Loader& loader) {
  MutexLock lock(mutex);
  loader.agreements.ForEach([](const Symbol* /*name*/, Agreement* link) {
    ExchangeSuccessors(link->previous, link);
  });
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
