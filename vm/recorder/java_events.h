// The classes of Java's events, which vm/classes/event_classes.h has prepared.
//
// Such a class registers itself as it is initialised. That takes Java a tenth
// of a second for the first, so here none does until Java first asks about any
// event class; then all that are initialised catch up.

#ifndef TENON_VM_RECORDER_JAVA_EVENTS_H_
#define TENON_VM_RECORDER_JAVA_EVENTS_H_

#include <cstdint>

#include "vm/core/handle.h"
#include "vm/core/metadata.h"
#include "vm/core/thread.h"

namespace tenon::vm::recorder {

// These are the native methods.
Ref GetAllEventClasses(Thread& thread);
int64_t CountUnloadedEventClasses(Thread& thread);
bool IsExcludedClass(Thread& thread, Class* klass);
Ref GetConfiguration(Thread& thread, Class* klass);
bool SetConfiguration(Thread& thread, Class* klass, Ref configuration);
// Of an event, an annotation or a setting.
int64_t TypeIdOfClass(Thread& thread, Class* klass);
// Has Java write the code of each class, and redefines them with it.
void InstrumentClasses(Thread& thread, Handle classes);

void ForgetTypeId(const Class& klass);

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_JAVA_EVENTS_H_
