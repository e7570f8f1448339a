// The part of dispatch.h that makes MethodHandle's methods for any descriptor.

#include <algorithm>
#include <array>
#include <string>

#include "vm/classes/class_builder.h"
#include "vm/classes/dispatch.h"
#include "vm/core/loader.h"
#include "vm/core/stubs.h"
#include "vm/core/symbols.h"
#include "vm/core/universe.h"
#include "vm/objects/known.h"

namespace tenon::vm {
namespace {

struct Intrinsic {
  std::string_view name;
  Method::Kind kind;
  const uint8_t* entry;
};

constexpr auto kIntrinsics = std::to_array<Intrinsic>({
    {"invokeBasic", Method::Kind::kInvokeBasic, tenon_invoke_basic_entry},
    {"linkToStatic", Method::Kind::kLinkToStatic, tenon_link_to_static_entry},
    {"linkToSpecial", Method::Kind::kLinkToSpecial,
     tenon_link_to_special_entry},
    {"linkToVirtual", Method::Kind::kLinkToVirtual,
     tenon_link_to_virtual_entry},
    {"linkToInterface", Method::Kind::kLinkToInterface,
     tenon_link_to_virtual_entry},
    {"linkToNative", Method::Kind::kNative, tenon_native_entry},
});

constinit KnownClass method_handle("java/lang/invoke/MethodHandle");
constinit KnownClass var_handle("java/lang/invoke/VarHandle");

std::string_view Erase(std::string_view type) {
  if (std::string_view("JFDV").find(type.front()) != std::string_view::npos) {
    return type;
  }
  return classfile::TypeOf(type) == BasicType::kReference ? "Ljava/lang/Object;"
                                                          : "I";
}

Method* MakeMethod(Arena& arena, const Intrinsic& intrinsic,
                   const Symbol* descriptor) {
  const bool is_static = intrinsic.kind != Method::Kind::kInvokeBasic;
  auto* info = arena.New<classfile::MethodInfo>();
  auto* method = arena.New<Method>();
  method->entry_offset = EntryOffsetOf(!is_static && HasWideReferences()
                                           ? tenon_wide_invoke_basic_entry
                                           : intrinsic.entry);
  method->holder = method_handle.IfLoaded();
  method->info = info;
  method->name = Intern(intrinsic.name);
  method->descriptor = descriptor;
  method->flags = classfile::kAccNative | classfile::kAccSynthetic |
                  classfile::kAccFinal |
                  (is_static ? classfile::kAccStatic : 0);
  method->argument_slots =
      classfile::ParameterSlotCount(descriptor->view()) + (is_static ? 0 : 1);
  method->kind = intrinsic.kind;
  info->name = method->name->view();
  info->descriptor = descriptor->view();
  info->access_flags = method->flags;
  info->vm_annotations.Add(VmAnnotation::kHidden);
  info->argument_slots = method->argument_slots;
  info->result_type = classfile::ResultType(descriptor->view());
  return method;
}

}  // namespace

bool IsSignaturePolymorphic(const Class* klass, std::string_view name) {
  if (!klass->loader->is_boot() ||
      (klass->name->view() != method_handle.name() &&
       klass->name->view() != var_handle.name())) {
    return false;
  }
  return std::ranges::any_of(klass->methods, [name](const Method& method) {
    return method.Is(classfile::kAccNative) &&
           method.Is(classfile::kAccVarargs) && method.name->view() == name;
  });
}

Method* PolymorphicMethod(std::string_view name, std::string_view descriptor) {
  const auto* intrinsic =
      std::ranges::find(kIntrinsics, name, &Intrinsic::name);
  if (intrinsic == kIntrinsics.end()) return nullptr;
  std::string erased = "(";
  for (const std::string_view type : classfile::Parameters(descriptor)) {
    erased += Erase(type);
  }
  erased += ')';
  erased += Erase(classfile::ResultDescriptor(descriptor));

  const Symbol* key = Intern(std::string(name) + erased);
  Loader* boot = BootLoader();
  MutexLock lock(boot->mutex);
  Method* method = universe->polymorphic_methods.Find(key);
  if (method == nullptr) {
    method = MakeMethod(boot->arena, *intrinsic, Intern(erased));
    universe->polymorphic_methods.Insert(boot->arena, key, method);
  }
  return method;
}

}  // namespace tenon::vm
