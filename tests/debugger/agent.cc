// A native agent that uses what libjdwp does not of JVMTI, for AgentHost.java
// and Races.java. It prints only what is the same on every VM.

#include <jvmti.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <set>
#include <string>
#include <string_view>

namespace {

jvmtiEnv* jvmti;
jrawMonitorID monitor;
jmethodID passing_method;

// Java reads them by their index.
enum Counter : uint8_t {
  kPausesBegun,
  kPausesEnded,
  kFreed,
  kSampledBytes,
  kCompiled,
  kGenerated,
  kReflected
};
std::array<std::atomic<jlong>, kReflected + 1> counters;

constexpr jint kSamplingInterval = 16 * 1024;

void Say(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

std::string Take(char* text) {
  std::string copy = text != nullptr ? text : "";
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(text));
  return copy;
}

std::string NameOf(jvmtiError error) {
  char* name = nullptr;
  jvmti->GetErrorName(error, &name);
  return Take(name);
}

std::string NameOf(jclass klass) {
  char* name = nullptr;
  jvmti->GetClassSignature(klass, &name, nullptr);
  return Take(name);
}

std::string NameOf(jmethodID method) {
  char* name = nullptr;
  const jvmtiError error =
      jvmti->GetMethodName(method, &name, nullptr, nullptr);
  return error == JVMTI_ERROR_NONE ? Take(name) : NameOf(error);
}

void SayOfThread(const char* what, jthread thread) {
  jvmtiThreadInfo info = {};
  jvmti->GetThreadInfo(thread, &info);
  if (const std::string name = Take(info.name); name.starts_with("watched")) {
    Say(what + name);
  }
}

void SayOfClass(const char* what, jclass klass) {
  if (NameOf(klass) == "LAgentHost$Sample;") Say(what + NameOf(klass));
}

jvmtiEventCallbacks Callbacks() {
  jvmtiEventCallbacks on = {};
  on.VMStart = [](auto...) { Say("VMStart"); };
  on.VMInit = [](auto...) { Say("VMInit"); };
  on.VMDeath = [](auto...) { Say("VMDeath"); };
  on.DataDumpRequest = [](auto...) { Say("DataDumpRequest"); };
  on.ThreadStart = [](auto, auto, jthread it) { SayOfThread("start ", it); };
  on.ThreadEnd = [](auto, auto, jthread it) { SayOfThread("end ", it); };
  on.VirtualThreadStart = on.ThreadStart;
  on.VirtualThreadEnd = on.ThreadEnd;
  on.ClassLoad = [](auto, auto, auto, jclass it) { SayOfClass("load ", it); };
  on.ClassPrepare = [](auto, auto, auto, jclass it) {
    SayOfClass("prepare ", it);
  };
  on.GarbageCollectionStart = [](auto...) { ++counters[kPausesBegun]; };
  on.GarbageCollectionFinish = [](auto...) { ++counters[kPausesEnded]; };
  on.ObjectFree = [](auto, jlong tag) { counters[kFreed] += tag; };
  on.DynamicCodeGenerated = [](auto...) { ++counters[kGenerated]; };
  on.CompiledMethodLoad = [](auto, jmethodID method, jint size, auto...) {
    if (size > 0 && NameOf(method) == "churn") ++counters[kCompiled];
  };
  on.SampledObjectAlloc = [](auto, auto, auto, auto, jclass klass, auto) {
    if (NameOf(klass) == "[S") counters[kSampledBytes] += kSamplingInterval;
  };
  on.VMObjectAlloc = [](auto, auto, auto, auto, jclass klass, auto) {
    if (NameOf(klass) == "[LAgentHost;") ++counters[kReflected];
  };
  on.ResourceExhausted = [](auto, auto, jint flags, auto, const char* text) {
    Say("exhausted " + std::to_string(flags) + " " + text);
  };
  on.FieldModification = [](auto, auto, auto, jmethodID method, auto, auto,
                            auto, auto, char type, jvalue value) {
    Say(NameOf(method) + " stores " + type + std::to_string(value.i));
  };
  return on;
}

void Connect(JavaVM* vm) {
  vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION);
}

void Listen() {
  const jvmtiEventCallbacks on = Callbacks();
  jvmti->SetEventCallbacks(&on, sizeof(on));
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr);
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_DATA_DUMP_REQUEST,
                                  nullptr);
}

using Lines = std::set<std::string>;

// It stays among the objects that have tags.
jint NoteReference(jvmtiHeapReferenceKind kind,
                   const jvmtiHeapReferenceInfo* info, jlong /*class_tag*/,
                   jlong /*referrer_class_tag*/, jlong /*size*/, jlong* tag,
                   jlong* referrer_tag, jint length, void* lines) {
  if (*tag == 0) return 0;
  static_cast<Lines*>(lines)->insert(
      std::to_string(*referrer_tag) + " to " + std::to_string(*tag) +
      " by kind " + std::to_string(kind) + ", index " +
      std::to_string(info->field.index) + ", length " + std::to_string(length));
  return JVMTI_VISIT_OBJECTS;
}

jvmtiHeapCallbacks HeapCallbacks() {
  jvmtiHeapCallbacks on = {};
  on.heap_reference_callback = NoteReference;
  on.primitive_field_callback = [](auto, const jvmtiHeapReferenceInfo* info,
                                   auto, jlong* tag, jvalue value,
                                   jvmtiPrimitiveType type, void* lines) {
    if (*tag == 1) {
      static_cast<Lines*>(lines)->insert(
          "field " + std::to_string(info->field.index) + " " +
          static_cast<char>(type) + std::to_string(value.i));
    }
    return 0;
  };
  on.array_primitive_value_callback = [](auto, auto, auto, jint count, auto,
                                         const void* elements, void* lines) {
    static_cast<Lines*>(lines)->insert(
        "last element " +
        std::to_string(static_cast<const jint*>(elements)[count - 1]));
    return 0;
  };
  on.string_primitive_value_callback = [](auto, auto, auto, const jchar* text,
                                          jint length, void* lines) {
    static_cast<Lines*>(lines)->insert("string " +
                                       std::string(text, text + length));
    return 0;
  };
  return on;
}

}  // namespace

extern "C" {

JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  const std::string given = options != nullptr ? options : "nothing";
  Say("OnLoad with " + given);
  Connect(vm);
  jvmtiCapabilities can = {};
  can.can_generate_early_vmstart = given == "early";
  can.can_tag_objects = can.can_generate_object_free_events = 1;
  can.can_generate_garbage_collection_events = 1;
  can.can_generate_compiled_method_load_events = 1;
  can.can_generate_sampled_object_alloc_events = 1;
  can.can_generate_vm_object_alloc_events = 1;
  can.can_generate_resource_exhaustion_heap_events = 1;
  can.can_generate_field_modification_events = 1;
  can.can_support_virtual_threads = 1;
  if (jvmti->AddCapabilities(&can) != JVMTI_ERROR_NONE) return JNI_ERR;
  jint count = 0;
  jthread* threads = nullptr;
  Say(NameOf(jvmti->GetAllThreads(&count, &threads)));
  jvmti->CreateRawMonitor("agent", &monitor);
  jvmti->SetHeapSamplingInterval(kSamplingInterval);
  Listen();
  for (const jvmtiEvent event :
       {JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_THREAD_START,
        JVMTI_EVENT_THREAD_END, JVMTI_EVENT_VIRTUAL_THREAD_START,
        JVMTI_EVENT_VIRTUAL_THREAD_END, JVMTI_EVENT_CLASS_LOAD,
        JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_GARBAGE_COLLECTION_START,
        JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, JVMTI_EVENT_OBJECT_FREE,
        JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
        JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, JVMTI_EVENT_RESOURCE_EXHAUSTED,
        JVMTI_EVENT_FIELD_MODIFICATION}) {
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
  return JNI_OK;
}

JNIEXPORT jint Agent_OnAttach(JavaVM* vm, char* options, void* /*reserved*/) {
  Say(std::string("OnAttach with ") + options);
  if (std::string_view(options) == "fail") return JNI_ERR;
  Connect(vm);
  jvmtiCapabilities can = {};
  can.can_access_local_variables = 1;
  Say(NameOf(jvmti->AddCapabilities(&can)));
  Listen();
  return JNI_OK;
}

JNIEXPORT void Agent_OnUnload(JavaVM* /*vm*/) { Say("OnUnload"); }

JNIEXPORT jlong Java_AgentHost_counter(JNIEnv* /*env*/, jclass /*host*/,
                                       jint index) {
  if (index == kGenerated) {
    jvmti->GenerateEvents(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
  }
  return counters[index];
}

JNIEXPORT void Java_AgentHost_seeVmAllocations(JNIEnv* /*env*/, jclass /*host*/,
                                               jboolean is_on) {
  jvmti->SetEventNotificationMode(is_on ? JVMTI_ENABLE : JVMTI_DISABLE,
                                  JVMTI_EVENT_VM_OBJECT_ALLOC, nullptr);
}

JNIEXPORT void Java_AgentHost_collect(JNIEnv* /*env*/, jclass /*host*/) {
  jvmti->ForceGarbageCollection();
}

JNIEXPORT void Java_AgentHost_tag(JNIEnv* /*env*/, jclass /*host*/,
                                  jobject object, jlong tag) {
  jvmti->SetTag(object, tag);
}

JNIEXPORT jobject Java_AgentHost_tagged(JNIEnv* /*env*/, jclass /*host*/,
                                        jlong tag) {
  jint count = 0;
  jobject* objects = nullptr;
  jvmti->GetObjectsWithTags(1, &tag, &count, &objects, nullptr);
  return count == 1 ? objects[0] : nullptr;
}

JNIEXPORT void Java_AgentHost_walk(JNIEnv* /*env*/, jclass /*host*/,
                                   jobject start) {
  const jvmtiHeapCallbacks on = HeapCallbacks();
  Lines lines;
  if (start != nullptr) {
    jvmti->FollowReferences(0, nullptr, start, &on, &lines);
  } else {
    jvmti->IterateThroughHeap(JVMTI_HEAP_FILTER_UNTAGGED, nullptr, &on, &lines);
  }
  for (const std::string& line : lines) Say(line);
}

JNIEXPORT void Java_AgentHost_stacks(JNIEnv* /*env*/, jclass /*host*/,
                                     jthread other) {
  std::array<jvmtiFrameInfo, 2> frames = {};
  for (const jint start : {0, -2, 3, -4}) {
    jint count = 0;
    std::string line = NameOf(jvmti->GetStackTrace(
        nullptr, start, frames.size(), frames.data(), &count));
    for (jint i = 0; i < count; ++i) {
      line += " " + NameOf(frames[i].method) + "@" +
              std::to_string(frames[i].location);
    }
    Say(line);
  }
  jvmtiStackInfo* info = nullptr;
  jvmti->GetThreadListStackTraces(1, &other, 1, &info);
  Say("state " + std::to_string(info->state) + " in " +
      NameOf(info->frame_buffer->method));
}

JNIEXPORT void Java_AgentHost_errors(JNIEnv* env, jclass host) {
  jint number = 0;
  for (const jvmtiError error :
       {jvmti->SuspendThread(nullptr), jvmti->GetClassStatus(nullptr, &number),
        jvmti->GetClassStatus(host, nullptr),
        jvmti->GetThreadState(host, &number),
        jvmti->GetMethodModifiers(nullptr, &number),
        jvmti->RawMonitorExit(monitor),
        jvmti->GetMaxLocals(env->GetStaticMethodID(host, "errors", "()V"),
                            &number),
        jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_SINGLE_STEP,
                                        nullptr),
        jvmti->SetSystemProperty("java.class.path", "")}) {
    Say(NameOf(error));
  }
}

JNIEXPORT void Java_AgentHost_runThread(JNIEnv* /*env*/, jclass /*host*/,
                                        jthread thread) {
  static std::atomic<bool> has_run = false;
  const auto body = [](jvmtiEnv* /*jvmti*/, JNIEnv* /*env*/, void* text) {
    jvmti->RawMonitorEnter(monitor);
    Say(static_cast<const char*>(text));
    has_run = true;
    jvmti->RawMonitorNotifyAll(monitor);
    jvmti->RawMonitorExit(monitor);
  };
  jvmti->RawMonitorEnter(monitor);
  Say("interrupted wait: " + NameOf(jvmti->RawMonitorWait(monitor, 0)));
  jvmti->RunAgentThread(thread, body, "on the agent's thread",
                        JVMTI_THREAD_MAX_PRIORITY);
  while (!has_run) jvmti->RawMonitorWait(monitor, 0);
  jvmti->RawMonitorExit(monitor);
}

JNIEXPORT void Java_AgentHost_storeWatched(JNIEnv* env, jclass host) {
  jfieldID field = env->GetStaticFieldID(host, "watched", "I");
  jvmti->SetFieldModificationWatch(host, field);
  env->SetStaticIntField(host, field, 5);
}

// In the order of Races.Raw.
JNIEXPORT jstring Java_Races_raw(JNIEnv* env, jclass /*races*/, jint action) {
  const jvmtiError error = action == 0   ? jvmti->RawMonitorEnter(monitor)
                           : action == 1 ? jvmti->RawMonitorExit(monitor)
                           : action == 2 ? jvmti->RawMonitorWait(monitor, 0)
                                         : jvmti->RawMonitorNotify(monitor);
  return env->NewStringUTF(NameOf(error).c_str());
}

// Takes the class out of the array, so that only a weak reference is left, and
// watches a field. Returns whether that was taken for watched already.
JNIEXPORT jboolean Java_Races_watchWeakly(JNIEnv* env, jclass /*races*/,
                                          jobjectArray holder) {
  jobject strong = env->GetObjectArrayElement(holder, 0);
  auto* klass = static_cast<jclass>(env->NewWeakGlobalRef(strong));
  jfieldID field = env->GetStaticFieldID(klass, "field", "I");
  env->SetObjectArrayElement(holder, 0, nullptr);
  env->DeleteLocalRef(strong);
  bool is_duplicate = false;
  for (int i = 0; i < 3; ++i) {
    is_duplicate |=
        jvmti->SetFieldModificationWatch(klass, field) == JVMTI_ERROR_DUPLICATE;
    jvmti->ClearFieldModificationWatch(klass, field);
  }
  env->DeleteWeakGlobalRef(klass);
  return is_duplicate;
}

// Given a class, it first takes the ID of a method.
JNIEXPORT jstring Java_AgentHost_keptMethod(JNIEnv* env, jclass /*host*/,
                                            jclass klass) {
  if (klass != nullptr) {
    passing_method = env->GetStaticMethodID(klass, "pass", "()V");
  }
  return env->NewStringUTF(NameOf(passing_method).c_str());
}

}  // extern "C"
