#include "vm/agents/transformation.h"

#include <algorithm>

#include "classfile/names.h"
#include "modules/module_entry.h"
#include "modules/module_graph.h"
#include "vm/agents/agents.h"
#include "vm/agents/changed_file.h"
#include "vm/agents/environment.h"
#include "vm/classes/class_filter.h"
#include "vm/core/loader.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"

namespace tenon::vm::agents {
namespace {

constinit KnownMethod transformed_by_agent("jdk/internal/module/Modules",
                                           "transformedByAgent",
                                           "(Ljava/lang/Module;)V");

}  // namespace

void Transformation::ShowTo(bool retransformers) {
  for (Environment* env = Environment::First(); env != nullptr;
       env = env->next) {
    constexpr jvmtiEvent kEvent = JVMTI_EVENT_CLASS_FILE_LOAD_HOOK;
    const auto hook = env->CallbackFor<jvmtiEventClassFileLoadHook>(kEvent);
    if (!env->Wants(kEvent) || hook == nullptr ||
        env->Has(Can::kRetransformClasses) != retransformers) {
      continue;
    }
    Upcall upcall(thread_);
    auto* klass = upcall.Give<jclass>(
        redefined_ != nullptr ? MirrorOf(redefined_) : nullptr);
    jobject loader = upcall.Give(definition_.loader->java_object());
    jobject domain = upcall.Give(*definition_.protection_domain);
    const std::string name(definition_.name);
    jint size = 0;
    uint8_t* bytes = nullptr;
    upcall.Run([&](JNIEnv* jni) {
      hook(env, jni, klass, loader, name.empty() ? nullptr : name.c_str(),
           domain, static_cast<jint>(result_.size()), result_.data(), &size,
           &bytes);
    });
    std::unique_ptr<uint8_t, Free> owned(bytes);
    const classfile::ByteSpan answer(bytes, std::max(size, 0));
    if (bytes == nullptr || std::ranges::equal(answer, result_)) continue;
    results_.push_back(std::move(owned));
    result_ = answer;
  }
}

void Transformation::Transform() {
  ShowTo(/*retransformers=*/false);
  original_ = result_;
  Retransform();
}

void Transformation::Retransform() { ShowTo(/*retransformers=*/true); }

modules::ModuleEntry* NamedModuleOf(const Loader& loader,
                                    std::string_view package) {
  const modules::PackageEntry* entry = loader.modules->FindPackage(package);
  return entry != nullptr && entry->module().is_named() ? &entry->module()
                                                        : nullptr;
}

Ref ObjectOf(const modules::ModuleEntry& module) {
  return Address(module.vm_handle()).As<Root>()->Get();
}

bool LetModuleReadAgents(Thread& thread, const Loader& loader,
                         std::string_view class_name) {
  modules::ModuleEntry* module =
      NamedModuleOf(loader, classfile::PackageOf(class_name));
  if (module == nullptr) return true;
  // The VM's edges come first: telling Java loads classes, which may be changed
  // in their turn, and run before it is done.
  bool is_news = false;
  for (const Loader* home :
       {BootLoader(), LoaderOf(known::app_loader.GetStatic())}) {
    const modules::ModuleEntry& unnamed = home->modules->unnamed_module();
    is_news |= !module->Reads(unnamed);
    TheModuleGraph().AddReads(*module, &unnamed);
  }
  if (!is_news) return true;
  const Local object(thread, ObjectOf(*module));
  transformed_by_agent.Call(thread, object);
  return !thread.has_exception();
}

ParsedClass TransformClass(Thread& thread, const ClassDefinition& definition,
                           Arena& arena, ClassParser parse) {
  if (Environment::First() == nullptr || definition.hidden ||
      phase != JVMTI_PHASE_LIVE) {
    return {};
  }
  Transformation transformation(thread, definition, nullptr);
  transformation.Transform();
  if (!transformation.has_changed()) return {};
  ClassDefinition changed = definition;
  changed.bytes = transformation.result();
  changed.permanent = false;
  const classfile::ClassFile* parsed = parse(changed);
  if (parsed == nullptr ||
      !LetModuleReadAgents(thread, *definition.loader, parsed->name)) {
    return {};
  }
  const classfile::ByteSpan original = transformation.original();
  return {arena.New<ChangedFile>(
      *parsed, original.data() == changed.bytes.data() ? parsed->bytes
                                                       : arena.Copy(original))};
}

}  // namespace tenon::vm::agents
