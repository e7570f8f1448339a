// Loading constraints (JVMS 5.3.4), and the recording of loaded classes, which
// must respect them.

#ifndef TENON_VM_CLASSES_LOADER_CONSTRAINTS_H_
#define TENON_VM_CLASSES_LOADER_CONSTRAINTS_H_

#include <string_view>

#include "base/function_ref.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

// Demands that the two loaders agree on each class in a field's or a method's
// descriptor. Returns the name of one on which they do not, or else empty.
// Reaches no safepoint.
std::string_view ConstrainLoaders(std::string_view descriptor, Loader* first,
                                  Loader* second);

// Frees all other loaders from having to agree with this one.
void ForgetConstraints(Loader& loader);

// Records that `loader` has initiated the loading of `klass`. Returns the class
// that it has under that name from now on, which is another if one came first;
// or null, if it throws LinkageError because a constraint forbids it.
// `complete` is called just before the class is recorded, if it is, under a
// lock.
Class* RecordLoadedClass(
    Thread& thread, Loader* loader, Class* klass,
    FunctionRef<void()> complete = [] {});

// Whether two loaders could differ about any of its classes.
bool NeedsConstraints(std::string_view descriptor);

// For unseen_classes.h. The first makes the class and its arrays seen, or else
// throws and returns false. The second takes classes out of loaders' tables.
[[nodiscard]] bool AdmitArchivedClass(Thread& thread, Class* klass);
void ForgetDroppedClasses();

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_LOADER_CONSTRAINTS_H_
