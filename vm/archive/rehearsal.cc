#include "vm/archive/rehearsal.h"

#include <algorithm>
#include <vector>

#include "classfile/boot_class_path.h"
#include "classfile/bytecodes.h"
#include "vm/archive/inert_classes.h"
#include "vm/archive/stand_ins.h"
#include "vm/classes/boot_path.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/initialization.h"
#include "vm/core/method_code.h"
#include "vm/core/symbols.h"
#include "vm/core/universe.h"
#include "vm/interpreter/prelinking.h"
#include "vm/interpreter/prepare.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/strings.h"
#include "vm/reflection/reflection.h"

namespace tenon::vm::archive {
namespace {

using classfile::Opcode;
using classfile::Tag;

// Their results depend on their arguments alone.
constexpr std::string_view kPureBootstraps[] = {
    "java/lang/invoke/LambdaMetafactory",
    "java/lang/invoke/StringConcatFactory", "java/lang/runtime/ObjectMethods",
    "java/lang/runtime/SwitchBootstraps"};

constexpr const char* kBuiltin = "jdk/internal/loader/BuiltinClassLoader";
constinit KnownMethod find_loaded_module(
    kBuiltin, "findLoadedModule",
    "(Ljava/lang/String;)"
    "Ljdk/internal/loader/BuiltinClassLoader$LoadedModule;");
constinit KnownMethod code_source_url(
    "jdk/internal/loader/BuiltinClassLoader$LoadedModule", "codeSourceURL",
    "()Ljava/net/URL;");
constinit KnownMethod new_code_source(
    "java/security/CodeSource", "<init>",
    "(Ljava/net/URL;[Ljava/security/CodeSigner;)V");
constinit KnownMethod domain_for(
    "java/security/SecureClassLoader", "getProtectionDomain",
    "(Ljava/security/CodeSource;)Ljava/security/ProtectionDomain;");

bool HasPureBootstrap(const Class* klass, uint16_t index) {
  const classfile::ConstantPool& pool = klass->pool();
  const classfile::BootstrapMethod& bootstrap =
      klass->file->bootstrap_methods[pool.DynamicAt(index).bootstrap_index];
  for (const uint16_t argument : bootstrap.arguments) {
    if (pool.TagAt(argument) == Tag::kDynamic) return false;
  }
  const classfile::MemberRef method = pool.MemberRefAt(
      pool.MethodHandleAt(bootstrap.method_handle_index).member_index);
  return std::ranges::find(kPureBootstraps,
                           pool.ClassNameAt(method.class_index)) !=
         std::end(kPureBootstraps);
}

// Whether linking it calls up to java.lang.invoke.
bool IsLinkedByJava(const Class* klass, classfile::Instruction instruction) {
  const classfile::ConstantPool& pool = klass->pool();
  const Tag tag = pool.TagAt(instruction.pool_index());
  if (tag != Tag::kMethodRef) return tag >= Tag::kMethodHandle;
  const classfile::MemberRef member =
      pool.MemberRefAt(instruction.pool_index());
  const Class* named = FindLoadedClass(universe->boot_loader,
                                       pool.ClassNameAt(member.class_index));
  return named != nullptr && IsSignaturePolymorphic(named, member.name);
}

// Null unless it is there and has code.
Method* Find(const Class* klass, const Profile::MethodUse& use) {
  Method* method =
      klass->DeclaredMethod(Intern(use.name), Intern(use.descriptor));
  return method != nullptr && method->info->code != nullptr ? method : nullptr;
}

// An instruction that waits for a class to be initialised reads the original
// bytecode, which would bring in pages of class files that are otherwise cold.
void MoveBytecodeBesideMetadata(Method& method) {
  Arena& arena = method.holder->loader->arena;
  auto* code = arena.New<classfile::Code>(*method.info->code);
  code->bytecode = arena.Copy(code->bytecode);
  auto* info = arena.New<classfile::MethodInfo>(*method.info);
  info->name = method.name->view();
  info->code = code;
  method.info = info;
}

// An agent's premain is called by reflection, which spins method handle forms
// for its shape: static, with two references and no result. They are shared by
// all methods of a shape, so the handle of any such method leaves them
// behind.
void PrepareToCallAgents(Thread& thread) {
  Method* alike = KnownMethod("java/util/Arrays", "sort",
                              "([Ljava/lang/Object;Ljava/util/Comparator;)V")
                      .Resolve(thread);
  const Local method(
      thread, alike != nullptr ? NewReflectedMethod(thread, alike) : nullptr);
  if (method) {
    KnownMethod("jdk/internal/reflect/MethodHandleAccessorFactory",
                "getDirectMethod",
                "(Ljava/lang/reflect/Method;Z)"
                "Ljava/lang/invoke/MethodHandle;")
        .Call<Ref>(thread, method, /*is_caller_sensitive=*/false);
  }
  thread.exception = nullptr;
}

class Rehearsal {
 public:
  Rehearsal(Thread& thread, bool has_booted)
      : thread_(thread), has_booted_(has_booted) {}

  Class* Load(const Profile::ClassUse& use) {
    Class* klass = nullptr;
    if (use.bytes.empty()) {
      klass = TryLoadClass(thread_, universe->boot_loader, use.name);
      if (klass == nullptr && has_booted_ && !thread_.has_exception()) {
        klass = LoadFromUpperModule(use.name);
      }
    } else if (has_booted_) {
      klass = DefineStandIn(use);
    }
    thread_.exception = nullptr;
    return klass;
  }

  void Link(Class* klass, const Profile::ClassUse& use) {
    // A class of which nothing ran may never have been verified, and that can
    // load classes that the run did not.
    if (use.methods.empty() && !klass->is_jdk) return;
    if (LinkClass(thread_, klass)) {
      for (const Profile::MethodUse& method : use.methods) Link(klass, method);
    }
    thread_.exception = nullptr;
  }

 private:
  // As the platform or the application loader would, without opening the image
  // from Java.
  Class* LoadFromUpperModule(std::string_view name) {
    const Symbol* package_name = Intern(classfile::PackageOf(name));
    for (KnownField<Ref>* field :
         {&known::platform_loader, &known::app_loader}) {
      Loader* loader = LoaderOf(field->GetStatic());
      const modules::PackageEntry* package =
          loader->modules->FindPackage(package_name);
      if (package == nullptr || !package->module().is_named()) continue;
      const classfile::FoundClass found = boot_class_path().FindInModule(
          package->module().name()->view(), name, loader->arena);
      const Local domain(thread_, found ? DomainOf(loader, name) : nullptr);
      if (!domain) return nullptr;
      return DefineClass(thread_,
                         {.loader = loader,
                          .name = name,
                          .bytes = found.bytes,
                          .source = package->module().location()->view(),
                          .protection_domain = domain});
    }
    return nullptr;
  }

  Ref DomainOf(const Loader* loader, std::string_view name) {
    const Local object(thread_, loader->java_object());
    Local step(thread_, NewString(thread_, classfile::ExternalName(name)));
    if (step) step = find_loaded_module.Call<Ref>(thread_, object, step);
    if (step) step = code_source_url.Call<Ref>(thread_, step);
    if (step) step = new_code_source.New(thread_, step, nullptr);
    return step ? domain_for.Call<Ref>(thread_, object, step) : nullptr;
  }

  // All the run's loaders are flattened into one, until a name comes twice.
  Class* DefineStandIn(const Profile::ClassUse& use) {
    if (stand_in_ == nullptr || FindLoadedClass(stand_in_, use.name)) {
      Loader* next = NewStandInLoader(thread_, stand_in_);
      if (next == nullptr) return nullptr;
      stand_in_ = next;
    }
    return DefineClass(
        thread_, {.loader = stand_in_,
                  .name = use.name,
                  .bytes = {reinterpret_cast<const uint8_t*>(use.bytes.data()),
                            use.bytes.size()}});
  }

  void Link(Class* klass, const Profile::MethodUse& use) {
    Method* method = Find(klass, use);
    if (method == nullptr) return;
    const bool stays = klass->is_jdk;
    if (stays) PreparedCodeOf(method);
    for (const classfile::Instruction instruction :
         classfile::Instructions(method->info->code->bytecode)) {
      if (!use.WasLinked(instruction.bci()) || !NeedsLinking(instruction)) {
        continue;
      }
      if (IsLinkedByJava(klass, instruction) ? MayCallUp(klass, instruction)
                                             : stays) {
        Prelink(thread_, PreparedCodeOf(method), instruction.bci());
        thread_.exception = nullptr;
      }
    }
  }

  bool MayCallUp(const Class* klass, classfile::Instruction instruction) const {
    const Tag tag = klass->pool().TagAt(instruction.pool_index());
    return has_booted_ && tag != Tag::kDynamic &&
           (instruction.opcode() != Opcode::kInvokedynamic ||
            HasPureBootstrap(klass, instruction.pool_index()));
  }

  Thread& thread_;
  bool has_booted_;
  Loader* stand_in_ = nullptr;
};

}  // namespace

std::span<uint8_t> PackBusyCode(Thread& thread, const Profile& profile) {
  constexpr Bytes kLargestGap = KiB(64);
  Address start;
  Address end;
  Rehearsal rehearsal(thread, /*has_booted=*/false);
  for (const Profile::ClassUse& use : profile.classes) {
    if (std::ranges::none_of(use.methods, &Profile::MethodUse::ran)) continue;
    const Class* klass = rehearsal.Load(use);
    for (const Profile::MethodUse& method_use : use.methods) {
      Method* method = klass != nullptr && method_use.ran
                           ? Find(klass, method_use)
                           : nullptr;
      if (method == nullptr) continue;
      MoveBytecodeBesideMetadata(*method);
      const Address code(PreparedCodeOf(method));
      if (start.is_null()) start = end = code.AlignDown(kPageSize);
      if (code > end && code - end < kLargestGap) end = code;
    }
  }
  return {start.As<uint8_t>(), end.AlignUp(kPageSize).As<uint8_t>()};
}

void Rehearse(Thread& thread, const Profile& profile, bool has_booted) {
  Rehearsal rehearsal(thread, has_booted);
  std::vector<Class*> classes;
  classes.reserve(profile.classes.size());
  for (const Profile::ClassUse& use : profile.classes) {
    classes.push_back(rehearsal.Load(use));
  }
  for (Class* klass : classes) {
    if (has_booted && klass != nullptr) InitializeIfInert(thread, klass);
  }
  for (size_t i = 0; i < classes.size(); ++i) {
    if (classes[i] != nullptr) rehearsal.Link(classes[i], profile.classes[i]);
  }
  if (has_booted &&
      FindLoadedClass(BootLoader(), "sun/instrument/InstrumentationImpl")) {
    PrepareToCallAgents(thread);
  }
}

}  // namespace tenon::vm::archive
