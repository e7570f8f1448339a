// The VM's side of jdk.jfr.internal.event.EventWriter, through which Java's
// events come. Each OS thread has one, with a buffer for one event.

#ifndef TENON_VM_RECORDER_JAVA_WRITER_H_
#define TENON_VM_RECORDER_JAVA_WRITER_H_

#include <cstdint>

#include "vm/core/handle.h"
#include "vm/core/thread.h"

namespace tenon::vm::recorder {

// These are the native methods. Java asks for the writer before each attempt at
// an event, and makes one if there is none.
Ref GetEventWriter(Thread& thread);
Ref NewEventWriter(Thread& thread);
void GrowEventBuffer(Thread& thread, Ref writer, int32_t used, int32_t wanted);
// Returns 0, or else the buffer's start if Java is to write the event again.
int64_t CommitEvent(Thread& thread, int64_t end);

void FreeEventWriter(Thread& thread);

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_JAVA_WRITER_H_
