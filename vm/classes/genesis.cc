#include "vm/classes/genesis.h"

#include <algorithm>

#include "base/check.h"
#include "base/virtual_memory.h"
#include "heap/header.h"
#include "vm/classes/boot_path.h"
#include "vm/classes/class_builder.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/initialization.h"
#include "vm/core/symbols.h"
#include "vm/core/universe.h"
#include "vm/objects/class_services.h"
#include "vm/objects/known.h"

namespace tenon::vm {
namespace {

constexpr Bytes kClassTableSize =
    Bytes(sizeof(Class*)) * (heap::Header::kMaxClassIndex + 1);

Thread* AttachFirstThread(std::string& error) {
  class_services = {TryLoadClass, InitializeClass, ArrayClassOf, SelectMethod};
  class_table = VirtualMemory::Allocate(kClassTableSize).Release().As<Class*>();
  if (class_table == nullptr) {
    error = "Could not reserve address space for the class table";
    return nullptr;
  }
  Thread* thread = Thread::Create();
  thread->AttachToThisStack();
  return thread;
}

void MakeUniverse() {
  universe = NewTopLevelMetadata<Universe>();
  auto* boot = NewTopLevelMetadata<Loader>();
  boot->is_privileged = true;
  boot->modules =
      universe->module_graph.NewBootTable(boot->arena, Intern("java.base"));
  universe->boot_loader = boot;
  universe->loaders = boot;
  universe->pending_references = boot->Keep(nullptr);
}

void LoadFirstClasses(Thread& thread) {
  // Until Class is loaded, classes have to do without mirrors.
  known::klass.Load(thread);
  for (Class* klass = universe->boot_loader->defined; klass != nullptr;
       klass = klass->next_in_loader) {
    const Ref mirror = NewMirror(thread, klass);
    TENON_CHECK(mirror);
    AttachMirror(klass, mirror);
  }
  known::cloneable.Load(thread);
  known::serializable.Load(thread);
  for (const BasicType type : kPrimitiveTypes) {
    const auto i = static_cast<size_t>(type);
    Class* klass = BuildPrimitiveClass(thread, type);
    universe->primitive_classes[i] = klass;
    if (type == BasicType::kVoid) continue;
    universe->primitive_array_classes[i] = ArrayClassOf(thread, klass);
  }
  known::string.Load(thread);
  known::throwable.Load(thread);
}

}  // namespace

Thread* Genesis(std::string& error) {
  if (const std::optional<std::string> problem = OpenBootClassPath()) {
    error = *problem;
    return nullptr;
  }
  Thread* thread = AttachFirstThread(error);
  if (thread == nullptr) return nullptr;
  MakeUniverse();
  LoadFirstClasses(*thread);
  return thread;
}

Thread* AdoptUniverse(Universe* archived, std::span<Class*> classes,
                      std::string& error) {
  Thread* thread = AttachFirstThread(error);
  if (thread == nullptr) return nullptr;
  universe = archived;
  std::ranges::copy(classes, class_table);
  return thread;
}

}  // namespace tenon::vm
