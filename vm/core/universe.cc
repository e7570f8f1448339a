#include "vm/core/universe.h"

#include <algorithm>
#include <cerrno>

#include "base/check.h"
#include "base/virtual_memory.h"
#include "classfile/boot_class_path.h"
#include "heap/header.h"
#include "vm/classes/class_builder.h"
#include "vm/classes/class_loading.h"
#include "vm/core/thread.h"
#include "vm/objects/known.h"
#include "vm/settings/class_options.h"

namespace tenon::vm {

constinit Address heap_base;
constinit Class** class_table = nullptr;
constinit Universe* universe = nullptr;

namespace {

constexpr Bytes kClassTableSize =
    Bytes(sizeof(Class*)) * (heap::Header::kMaxClassIndex + 1);

struct OpenedClassPath {
  OpenedClassPath() {
    const ClassOptions& options = class_options();
    for (const auto& [module, paths] : options.patched_modules) {
      for (const std::string& patch : paths) path.PatchModule(module, patch);
    }
    for (const std::string& entry : options.boot_append_path) {
      path.Append(entry);
    }
    is_open = path.OpenImage(options.java_home, error);
    lacks_memory = !is_open && errno == ENOMEM;
  }

  static OpenedClassPath& Get() {
    static auto* opened = new OpenedClassPath;
    return *opened;
  }

  classfile::BootClassPath path;
  std::string error;
  bool is_open;
  bool lacks_memory;
};

Thread* AttachFirstThread(std::string& error) {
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
  for (auto i = static_cast<size_t>(BasicType::kBoolean);
       i <= static_cast<size_t>(BasicType::kVoid); ++i) {
    const auto type = static_cast<BasicType>(i);
    if (type == BasicType::kReference) continue;
    Class* klass = BuildPrimitiveClass(thread, type);
    universe->primitive_classes[i] = klass;
    if (type == BasicType::kVoid) continue;
    universe->primitive_array_classes[i] = ArrayClassOf(thread, klass);
  }
  known::string.Load(thread);
  known::throwable.Load(thread);
}

}  // namespace

classfile::BootClassPath& boot_class_path() {
  OpenedClassPath& opened = OpenedClassPath::Get();
  if (!opened.is_open) {
    if (opened.lacks_memory) ExitForLackOfMemory("the JDK's runtime image");
    Fatal("%s", opened.error.c_str());
  }
  return opened.path;
}

Thread* Genesis(std::string& error) {
  if (!OpenedClassPath::Get().is_open) {
    error = OpenedClassPath::Get().error;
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
