#include "vm/boot/wiring.h"

#include "vm/agents/agents.h"
#include "vm/archiver/archiver.h"
#include "vm/core/events.h"
#include "vm/management/attach.h"
#include "vm/management/out_of_memory.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {
namespace {

void AddListeners() {
  events.class_freed.Listen(agents::FreeVersionsOf);
  events.metadata_is_short.Listen(agents::FreeOldVersions);
  events.out_of_memory.Listen(management::OnOutOfMemory);
  events.references_pending.Listen(StartDormantThreads);
  events.quit_signalled.Listen(management::AnswerQuit);
  events.exiting.Listen(management::StopListening);
  events.exiting.Listen(archive::AtExit);
  events.crashing.Listen(management::StopListening);
}

}  // namespace

void WireLayers() { AddListeners(); }

}  // namespace tenon::vm
