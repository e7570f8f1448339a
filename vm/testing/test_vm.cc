#include "vm/testing/test_vm.h"

#include <jni.h>

#include <latch>
#include <memory>
#include <utility>
#include <vector>

#include "base/check.h"
#include "classfile/testing/jdk.h"
#include "vm/boot/assembly.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/initialization.h"
#include "vm/core/symbols.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {

const char kAssembly[] = "The runtime of the unit tests\n";

namespace {

constinit KnownMethod new_loader("java/security/SecureClassLoader", "<init>",
                                 "(Ljava/lang/ClassLoader;)V");
constinit KnownMethod interrupt("java/lang/Thread", "interrupt", "()V");
constinit KnownField<Ref> message("java/lang/Throwable", "detailMessage");

Thread& BootVm() {
  std::string home = "-Djava.home=" + classfile::JdkHome();
  std::string heap = "-Xmx256m";
  JavaVMOption options[] = {{home.data(), nullptr}, {heap.data(), nullptr}};
  JavaVMInitArgs arguments = {JNI_VERSION_24, std::size(options), options,
                              JNI_FALSE};
  JavaVM* vm = nullptr;
  void* env = nullptr;
  TENON_CHECK(JNI_CreateJavaVM(&vm, &env, &arguments) == JNI_OK);
  Thread::Current()->BecomeRunning();
  return *Thread::Current();
}

}  // namespace

Thread& MainThread() {
  static Thread& thread = BootVm();
  return thread;
}

Class* JdkClass(std::string_view name) {
  Thread& thread = MainThread();
  Class* klass = LoadClass(thread, BootLoader(), name);
  if (klass == nullptr || !LinkClass(thread, klass)) {
    Fatal("%s", TakeThrown().c_str());
  }
  return klass;
}

Method* MethodOf(const Class* holder, std::string_view name,
                 std::string_view descriptor) {
  Method* method = holder->DeclaredMethod(Intern(name), Intern(descriptor));
  TENON_CHECK(method != nullptr);
  return method;
}

Loader* NewLoader() {
  const Ref loader = new_loader.New(MainThread(), nullptr);
  TENON_CHECK(loader);
  return LoaderOf(loader);
}

Class* Define(const classfile::ClassBuilder& builder, Loader* loader) {
  const std::vector<uint8_t> bytes = builder.Build();
  ClassDefinition definition;
  definition.loader = loader;
  definition.bytes = bytes;
  return DefineClass(MainThread(), definition);
}

Ref NewObject() {
  Class* klass = JdkClass("java/lang/Object");
  const Ref object = NewInstance(MainThread(), klass);
  TENON_CHECK(object);
  return object;
}

std::string TakeThrown(Thread& thread) {
  const Ref exception = thread.TakeException();
  if (!exception) return "";
  const std::string_view name = exception.klass()->name->view();
  const std::string simple_name(name.substr(name.rfind('/') + 1));
  const Ref text = message.Get(exception);
  return text ? simple_name + ": " + ToUtf8(text) : simple_name;
}

Peer::Peer(const char* name, std::function<void(Thread&)> body,
           bool is_daemon) {
  const SafeScope safe(MainThread());
  // The new thread may still be inside count_down when this one goes on.
  const auto alive = std::make_shared<std::latch>(1);
  os_thread_ = std::thread([=, this, body = std::move(body)] {
    Thread& thread = AttachOsThread();
    TENON_CHECK(
        BecomeJavaThread(thread, {.name = name, .is_daemon = is_daemon}));
    java_thread_ = thread.carrier;
    alive->count_down();
    body(thread);
    EndJavaThread(thread);
    ReleaseThread(thread);
  });
  alive->wait();
}

void Peer::AwaitStatus(ThreadStatus status) const {
  while (StatusOfThread(java_thread_) != status) {
    const SafeScope safe(MainThread());
    std::this_thread::yield();
  }
}

void Peer::Interrupt() const {
  interrupt.Call(MainThread(), Handle(&java_thread_));
}

void Peer::Join() {
  const SafeScope safe(MainThread());
  if (os_thread_.joinable()) os_thread_.join();
}

}  // namespace tenon::vm
