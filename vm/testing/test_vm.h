// A real VM inside a unit test's process, on the pinned JDK. It interprets, has
// no archive and never collects, so a Ref stays valid for the whole test.

#ifndef TENON_VM_TESTING_TEST_VM_H_
#define TENON_VM_TESTING_TEST_VM_H_

#include <functional>
#include <string>
#include <string_view>
#include <thread>

#include "classfile/testing/class_builder.h"
#include "vm/core/handle.h"
#include "vm/core/loader.h"
#include "vm/core/metadata.h"
#include "vm/core/thread.h"
#include "vm/locks/thread_status.h"

namespace tenon::vm {

// The thread that runs the tests, which is running. The first call boots the
// VM. The functions below act on this thread, and die if they fail.
Thread& MainThread();

// A class of the JDK, linked. It may be an array's.
Class* JdkClass(std::string_view name);
Method* MethodOf(const Class* holder, std::string_view name,
                 std::string_view descriptor);

// Its parent is the boot loader.
Loader* NewLoader();
// Null if it throws. The class is not linked.
Class* Define(const classfile::ClassBuilder& builder,
              Loader* loader = NewLoader());

Ref NewObject();

// Clears the pending exception, and returns "Class: message" with the class's
// simple name; or just that, if it has no message; or "" if there is none.
std::string TakeThrown(Thread& thread = MainThread());

// A Java thread beside the main one, which runs C++.
class Peer {
 public:
  // Returns once the thread is alive to Java.
  Peer(const char* name, std::function<void(Thread&)> body,
       bool is_daemon = false);
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() { Join(); }

  Ref java_thread() const { return java_thread_; }
  void AwaitStatus(ThreadStatus status) const;
  // As Thread.interrupt.
  void Interrupt() const;
  void Join();

 private:
  Ref java_thread_;
  std::thread os_thread_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_TESTING_TEST_VM_H_
