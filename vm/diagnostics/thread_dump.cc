#include "vm/diagnostics/thread_dump.h"

#include <algorithm>
#include <cinttypes>
#include <ctime>
#include <string>

#include "modules/module_entry.h"
#include "vm/diagnostics/thread_snapshot.h"
#include "vm/objects/objects.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {
namespace {

struct StatusWords {
  const char* activity;
  const char* state;
  const char* relation_to_blocker = "";
};

StatusWords WordsFor(ThreadStatus status) {
  constexpr const char* kCondition = "waiting on condition";
  constexpr const char* kInWait = "in Object.wait()";
  constexpr const char* kParking = "parking to wait for ";
  switch (status) {
    case ThreadStatus::kSleeping:
      return {kCondition, "TIMED_WAITING (sleeping)"};
    case ThreadStatus::kWaiting:
      return {kInWait, "WAITING (on object monitor)", "waiting on"};
    case ThreadStatus::kTimedWaiting:
      return {kInWait, "TIMED_WAITING (on object monitor)", "waiting on"};
    case ThreadStatus::kParked:
      return {kCondition, "WAITING (parking)", kParking};
    case ThreadStatus::kTimedParked:
      return {kCondition, "TIMED_WAITING (parking)", kParking};
    case ThreadStatus::kBlocked:
      return {"waiting for monitor entry", "BLOCKED (on object monitor)",
              "waiting to lock"};
    default:
      return {"runnable", "RUNNABLE", "waiting to lock"};
  }
}

std::string DescribeLock(Ref object) {
  std::string type = object.klass()->ExternalName();
  if (object.klass()->shape.kind == Shape::Kind::kMirror) {
    type += " for " + ClassOfMirror(object)->ExternalName();
  }
  return Format("<0x%016zx> (a %s)", object.address().value(), type.c_str());
}

std::string QuotedName(const ThreadSnapshot& snapshot) {
  return "\"" + NameOfThread(*snapshot.java_thread) + "\"";
}

std::string DescribeStack(const ThreadSnapshot& snapshot) {
  std::string text;
  auto monitor = snapshot.monitors.begin();
  for (int32_t depth = 0; const JavaFrame frame : snapshot.frames) {
    text += "\tat " + DescribeActivation(frame) + "\n";
    if (depth == 0 && snapshot.blocker) {
      text +=
          Format("\t- %s %s\n", WordsFor(snapshot.status).relation_to_blocker,
                 DescribeLock(*snapshot.blocker).c_str());
    }
    for (; monitor != snapshot.monitors.end() && monitor->depth == depth;
         ++monitor) {
      text += "\t- locked " + DescribeLock(*monitor->object) + "\n";
    }
    ++depth;
  }
  for (; monitor != snapshot.monitors.end(); ++monitor) {
    text += "\t- locked " + DescribeLock(*monitor->object) + "\n";
  }
  return text;
}

std::string DescribeThread(const ThreadSnapshot& snapshot) {
  const Ref java_thread = *snapshot.java_thread;
  const StatusWords words = WordsFor(snapshot.status);
  const int64_t microseconds =
      std::max<int64_t>(CpuTimeOf(snapshot.os_id, CpuTime::kAll), 0) / 1000;
  return QuotedName(snapshot) +
         Format(" #%" PRId64 " [%d] %sprio=%d os_prio=0 cpu=%" PRId64
                ".%02" PRId64 "ms tid=0x%016" PRIx64
                " nid=%d %s\n   java.lang.Thread.State: %s\n",
                snapshot.id, snapshot.os_id,
                IsDaemon(java_thread) ? "daemon " : "", PriorityOf(java_thread),
                microseconds / 1000, microseconds % 1000 / 10, snapshot.id,
                snapshot.os_id, words.activity, words.state) +
         DescribeStack(snapshot) + "\n";
}

std::string DescribeSynchronizers(const ThreadSnapshot& snapshot) {
  std::string text = "   Locked ownable synchronizers:\n";
  for (const Handle synchronizer : snapshot.synchronizers) {
    text += "\t- " + DescribeLock(*synchronizer) + "\n";
  }
  return text + (snapshot.synchronizers.empty() ? "\t- None\n\n" : "\n");
}

std::string DescribeDeadlock(const ThreadSnapshots::Cycle& cycle) {
  std::string text =
      "Found one Java-level deadlock:\n=============================\n";
  for (const ThreadSnapshot* waiter : cycle) {
    text += QuotedName(*waiter) + ":\n  waiting " +
            (waiter->is_parked() ? "for ownable synchronizer "
                                 : "to lock monitor ") +
            DescribeLock(*waiter->blocker) + ",\n  which is held by \"" +
            NameOfThread(*waiter->blocker_owner) + "\"\n\n";
  }
  text += "Java stack information for the threads listed above:\n";
  text += "===================================================\n";
  for (const ThreadSnapshot* waiter : cycle) {
    text += QuotedName(*waiter) + ":\n" + DescribeStack(*waiter);
  }
  return text + "\n";
}

std::string ModuleOf(const Class* klass) {
  const modules::ModuleEntry* module = klass->module();
  if (module == nullptr || module->name() == nullptr) return "";
  std::string text = module->name()->c_str();
  if (module->version() != nullptr) {
    text.append("@").append(module->version()->view());
  }
  return text + "/";
}

std::string SourcePosition(JavaFrame frame) {
  if (frame.method->Is(classfile::kAccNative)) return "Native Method";
  const classfile::ClassFile* file = frame.method->holder->file;
  const classfile::Code* code = frame.method->info->code;
  if (file->source_file().empty() || code == nullptr) return "Unknown Source";
  const int line = code->LineAt(frame.bci);
  std::string text(file->source_file());
  return line < 0 ? text : text + ":" + std::to_string(line);
}

}  // namespace

std::string DescribeActivation(JavaFrame frame) {
  const Class* holder = frame.method->holder;
  return holder->ExternalName() + "." + frame.method->name->c_str() + "(" +
         ModuleOf(holder) + SourcePosition(frame) + ")";
}

std::string DescribeAllThreads(Thread& thread, bool with_synchronizers) {
  const ThreadSnapshots snapshots(thread,
                                  {.synchronizers = with_synchronizers});
  std::string text = LocalTime(std::time(nullptr), "%F %T") +
                     Format("\nFull thread dump Tenon (%s %s):\n\n",
                            options().Property("java.vm.version")->c_str(),
                            options().Property("java.vm.info")->c_str());
  for (const ThreadSnapshot& snapshot : snapshots.all()) {
    text += DescribeThread(snapshot);
    if (with_synchronizers) text += DescribeSynchronizers(snapshot);
  }
  const auto deadlocks = snapshots.Deadlocks(/*with_synchronizers=*/true);
  for (const auto& cycle : deadlocks) text += DescribeDeadlock(cycle);
  if (!deadlocks.empty()) {
    text += Format("Found %zu deadlock%s.\n\n", deadlocks.size(),
                   deadlocks.size() == 1 ? "" : "s");
  }
  return ToStandardUtf8(text);
}

}  // namespace tenon::vm
