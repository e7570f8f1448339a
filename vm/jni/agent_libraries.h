#ifndef TENON_VM_JNI_AGENT_LIBRARIES_H_
#define TENON_VM_JNI_AGENT_LIBRARIES_H_

#include <atomic>

namespace tenon::vm::jni {

// Looks a symbol up in the libraries of native agents, which implement native
// methods without any System.load. It is null until there is one, and is called
// by a safe thread.
inline constinit std::atomic<void* (*)(const char*)> find_in_agents = nullptr;

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_AGENT_LIBRARIES_H_
