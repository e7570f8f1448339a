#include <span>
#include <string_view>

#include "vm/agents/agents.h"
#include "vm/archive/archived_classes.h"
#include "vm/classes/class_loading.h"
#include "vm/continuations/natives.h"
#include "vm/core/upcalls.h"
#include "vm/foreign/linker.h"
#include "vm/invoke/method_handle_natives.h"
#include "vm/jni/native_binding.h"
#include "vm/management/tables.h"
#include "vm/natives/tables.h"
#include "vm/threads/thread_natives.h"

namespace tenon::vm {
namespace {

using Table = std::span<const NativeClass> (*)();

constexpr Table kTables[] = {
    ObjectNatives,
    ClassNatives,
    UnsafeNatives,
    SystemNatives,
    ThreadNatives,
    ClassLoaderNatives,
    ModuleNatives,
    ReflectionNatives,
    ArrayNatives,
    StackTraceNatives,
    MethodHandleNatives,
    ConstantPoolNatives,
    StackWalkerNatives,
    ScopedMemoryNatives,
    archive::ArchiveNatives,
    continuations::Natives,
    foreign::DowncallNatives,
    foreign::UpcallNatives,
    management::DiagnosticNatives,
    management::MemoryNatives,
    management::RuntimeNatives,
    management::ThreadNatives,
};

bool Names(std::string_view entry, const Method* method) {
  if (!entry.starts_with(method->name->view())) return false;
  entry.remove_prefix(method->name->view().size());
  return entry.empty() || entry == method->descriptor->view();
}

NativeFunction FindBuiltIn(const Method* method) {
  if (!method->holder->loader->is_boot()) return nullptr;
  for (const Table table : kTables) {
    for (const NativeClass& natives : table()) {
      if (natives.name != method->holder->name->view()) continue;
      for (const NativeEntry& entry : natives.methods) {
        if (Names(entry.name, method)) return entry.function;
      }
    }
  }
  return nullptr;
}

}  // namespace

bool BindNative(Thread& thread, Method* method) {
  const Method* wrapper = agents::WrapperOf(method);
  const NativeFunction built_in =
      FindBuiltIn(wrapper != nullptr ? wrapper : method);
  if (built_in == nullptr) return BindJniNative(thread, method);
  method->native_function.store(built_in, std::memory_order_release);
  return true;
}

}  // namespace tenon::vm
