// An archive holds classes of the JDK that this run may never ask for. They are
// ready for use, but a program must not be able to tell that they are there. So
// each is *unseen* until the moment at which a cold run would load it.
//
// The invariant: no object that the program can reach is an instance or the
// mirror of an unseen class, and none of its code has run. The dumper makes
// that so (archive/hiding.h). It leaves every instruction that could be a
// class's first use resolved, but not quickened, so that its first execution
// comes here; and the compiler takes such an instruction for unlinked.
//
// So unseen classes can be dropped at any time, after which they are loaded
// like any others. That is the answer to whatever an archive cannot serve: an
// agent, a heap dump, another definition of the same name.

#ifndef TENON_VM_CLASSES_UNSEEN_CLASSES_H_
#define TENON_VM_CLASSES_UNSEEN_CLASSES_H_

#include <atomic>
#include <span>
#include <string_view>

#include "base/function_ref.h"
#include "vm/core/metadata.h"
#include "vm/core/method_code.h"

namespace tenon::vm {

// A call site that the dumper had Java link.
struct SiteLinkedAhead {
  const Site* site;
  // Those of its appendix's objects, which its first execution reveals.
  std::span<Class*> classes;
};

// The dumper's notes, in the archive.
struct UnseenClasses {
  uint32_t class_count = 0;                // Of the archive.
  std::span<const SiteLinkedAhead> sites;  // Sorted by address.
  // The weak references by which MethodTypes that name such classes are
  // interned.
  std::span<Root*> interned_types;
  // What linking the sites read of the system properties. They are linked
  // again if one is set.
  std::span<std::string_view> properties;
  const Symbol* package_location = nullptr;
};

[[nodiscard]] bool RevealSlowly(Thread& thread, Class* klass);
// The run has asked for the class. Returns false if it throws.
[[nodiscard]] inline bool Reveal(Thread& thread, Class* klass) {
  return klass->visibility.load(std::memory_order_acquire) ==
             Visibility::kSeen ||
         RevealSlowly(thread, klass);
}

// For a site of a method that is about to execute it. It may unlink the site.
// Returns false if it throws.
[[nodiscard]] bool RevealClassesOf(Thread& thread, const Site& site);

// Both stop the world, the first time that there is something to do. The first
// is all that a transformer needs, and takes half the time: the classes are
// dropped, but a walk from the roots would still come upon their objects.
void UnlinkUnseenClasses(Thread& thread);
void DropUnseenClasses(Thread& thread);
// Whether either has done so.
bool AreUnseenClassesGone();

// Its mirror's, and those of its constants.
void ForEachRootOf(const Class& klass, FunctionRef<void(Root*)> visit);
void ForEachSiteWithAppendix(
    const Class& klass, FunctionRef<void(MethodCode&, uint32_t bci)> visit);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_UNSEEN_CLASSES_H_
