#include "vm/threads/thread_dump.h"

#include <cstdio>
#include <span>
#include <string>

#include "vm/core/objects.h"
#include "vm/natives/stack_trace.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {
namespace {

const char* StatusName(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::kNew:
      return "NEW";
    case ThreadStatus::kTerminated:
      return "TERMINATED";
    case ThreadStatus::kRunnable:
      return "RUNNABLE";
    case ThreadStatus::kSleeping:
      return "TIMED_WAITING (sleeping)";
    case ThreadStatus::kWaiting:
      return "WAITING (on object monitor)";
    case ThreadStatus::kTimedWaiting:
      return "TIMED_WAITING (on object monitor)";
    case ThreadStatus::kParked:
      return "WAITING (parking)";
    case ThreadStatus::kTimedParked:
      return "TIMED_WAITING (parking)";
    case ThreadStatus::kBlocked:
      return "BLOCKED (on object monitor)";
  }
  return "UNKNOWN";
}

std::string LockLine(const char* relation, Ref object) {
  char address[sizeof("0x") + 16];
  std::snprintf(address, sizeof(address), "0x%016zx", object.address().value());
  return std::string("\t- ") + relation + " <" + address + "> (a " +
         object.klass()->ExternalName() + ")\n";
}

std::string DescribeThread(Thread& target) {
  const ThreadStatus status = StatusOfThread(target.carrier);
  std::string text = "\"" + NameOfThread(target.carrier) + "\"";
  if (IsDaemon(target.carrier)) text += " daemon";
  text += "\n   java.lang.Thread.State: ";
  text += StatusName(status);
  text += '\n';
  for (const JavaFrame frame : VisibleFrames(target)) {
    text += "\tat " + DescribeActivation(frame) + "\n";
  }
  if (target.awaited) {
    text += LockLine(
        status == ThreadStatus::kBlocked ? "waiting to lock" : "waiting on",
        target.awaited);
  }
  for (const LockStack::Entry& lock :
       std::span(target.locks.bottom, target.locks.top)) {
    if (lock.recursive == 0 && lock.object != target.awaited) {
      text += LockLine("locked", lock.object);
    }
  }
  return text + "\n";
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
  return frame.method->holder->ExternalName() + "." +
         frame.method->name->c_str() + "(" + SourcePosition(frame) + ")";
}

std::string DescribeAllThreads(Thread& thread) {
  std::string threads;
  const StoppedWorld stopped(thread);
  ForEachThread([&](Thread& each) {
    if (each.carrier) threads.insert(0, DescribeThread(each));
  });
  return "Full thread dump Tenon:\n\n" + threads;
}

}  // namespace tenon::vm
