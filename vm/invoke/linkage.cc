#include "vm/invoke/linkage.h"

#include <optional>
#include <string>

#include "vm/classes/access.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/resolution.h"
#include "vm/core/symbols.h"
#include "vm/invoke/constants.h"
#include "vm/invoke/member_name.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"

namespace tenon::vm {
namespace {

constexpr char kNatives[] = "java/lang/invoke/MethodHandleNatives";
constinit KnownMethod find_method_type(
    kNatives, "findMethodHandleType",
    "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;");
constinit KnownMethod link_handle_constant(
    kNatives, "linkMethodHandleConstant",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)"
    "Ljava/lang/invoke/MethodHandle;");
constinit KnownMethod link_dynamic_constant(
    kNatives, "linkDynamicConstant",
    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
    "Ljava/lang/Object;)Ljava/lang/Object;");
constinit KnownMethod link_call_site(
    kNatives, "linkCallSite",
    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
    "Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");
constinit KnownMethod link_method(
    kNatives, "linkMethod",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;"
    "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");

// The mirror of a field descriptor's type, if `accessor` may use it.
Ref ResolveType(Thread& thread, Class* accessor, std::string_view descriptor) {
  Class* type = LoadType(thread, accessor->loader, descriptor);
  if (type == nullptr) return nullptr;
  if (!type->is_primitive()) {
    if (const auto problem = ClassAccessProblem(accessor, type)) {
      return Throw(thread, Throwable::kIllegalAccessError, *problem);
    }
  }
  return MirrorOf(type);
}

// A MethodType or a Class, as the descriptor is a method's or a field's.
Ref ResolveDescriptor(Thread& thread, Class* accessor,
                      std::string_view descriptor) {
  return descriptor.starts_with('(')
             ? MakeMethodType(thread, accessor, descriptor)
             : ResolveType(thread, accessor, descriptor);
}

// Resolves the member of a method handle constant, only so that a failure is
// the error that an instruction would get.
bool CheckHandleMember(Thread& thread, Class* holder, Class* named,
                       classfile::MethodHandleRef handle) {
  const classfile::MemberRef member =
      holder->pool().MemberRefAt(handle.member_index);
  if (IsFieldKind(handle.kind)) {
    // Java checks a field's access and staticness itself.
    return ResolveField(thread, nullptr, named, Hold(member.name),
                        Hold(member.descriptor)) != nullptr;
  }
  if (IsSignaturePolymorphic(named, member.name)) return true;
  return ResolveMethod(thread, holder, handle.member_index) != nullptr &&
         ResolveForHandle(thread, holder,
                          {handle.kind, named, Hold(member.name),
                           Hold(member.descriptor)}) != nullptr;
}

// Null stands for none, and one that is no array may stand for itself.
Ref ResolveStaticArguments(Thread& thread, Class* holder,
                           classfile::IndexTable indices) {
  if (indices.empty()) return nullptr;
  const Ref all = NewFilledArray(
      thread, known::object, indices.size(),
      [&](size_t i) { return ResolveConstant(thread, holder, indices[i]); });
  if (!all || all.length() > 1) return all;
  const Ref only = ElementAt(all, 0);
  return only && !only.klass()->is_array() ? only : all;
}

// What a bootstrap method is called with.
struct Bootstrap {
  explicit Bootstrap(Thread& thread)
      : caller(thread),
        method(thread),
        name(thread),
        type(thread),
        arguments(thread) {}

  // From a Dynamic or an InvokeDynamic entry. Returns false if it throws.
  bool Resolve(Thread& thread, Class* holder, uint16_t index) {
    const classfile::DynamicRef site = holder->pool().DynamicAt(index);
    const classfile::BootstrapMethod& specifier =
        holder->file->bootstrap_methods[site.bootstrap_index];
    caller = MirrorOf(holder);
    method = ResolveConstant(thread, holder, specifier.method_handle_index);
    if (!method) return false;
    name = InternString(thread, site.name);
    if (!name) return false;
    type = ResolveDescriptor(thread, holder, site.descriptor);
    if (!type) return false;
    arguments = ResolveStaticArguments(thread, holder, specifier.arguments);
    return !thread.has_exception();
  }

  Local caller;
  Local method;
  Local name;
  Local type;
  Local arguments;
};

// An Object[1], in which Java leaves a call's appendix.
Ref NewAppendixBox(Thread& thread) {
  return NewArrayOf(thread, known::object.IfLoaded(), 1);
}

Method* TakeInvoker(Ref invoker, Handle box, Local& appendix) {
  if (!invoker) return nullptr;
  appendix = ElementAt(*box, 0);
  return MemberName(invoker).method();
}

}  // namespace

Ref MakeMethodType(Thread& thread, Class* accessor,
                   std::string_view descriptor) {
  auto parameter = classfile::Parameters(descriptor).begin();
  const Local parameters(
      thread,
      NewFilledArray(thread, known::klass,
                     classfile::ParameterCount(descriptor), [&](size_t) {
                       const std::string_view type = *parameter;
                       ++parameter;
                       return ResolveType(thread, accessor, type);
                     }));
  if (!parameters) return nullptr;
  const Local result(
      thread,
      ResolveType(thread, accessor, classfile::ResultDescriptor(descriptor)));
  if (!result) return nullptr;
  return find_method_type.Call<Ref>(thread, result, parameters);
}

Ref MakeMethodHandleConstant(Thread& thread, Class* holder, uint16_t index) {
  const classfile::MethodHandleRef handle =
      holder->pool().MethodHandleAt(index);
  const classfile::MemberRef member =
      holder->pool().MemberRefAt(handle.member_index);
  Class* named = ResolveClass(thread, holder, member.class_index);
  if (named == nullptr) return nullptr;
  const Local type(thread,
                   ResolveDescriptor(thread, holder, member.descriptor));
  if (!type || !CheckHandleMember(thread, holder, named, handle)) {
    return nullptr;
  }
  const Local name(thread, InternString(thread, member.name));
  if (!name) return nullptr;
  const Local caller(thread, MirrorOf(holder));
  const Local named_mirror(thread, MirrorOf(named));
  return link_handle_constant.Call<Ref>(thread, caller,
                                        static_cast<int32_t>(handle.kind),
                                        named_mirror, name, type);
}

Ref MakeDynamicConstant(Thread& thread, Class* holder, uint16_t index) {
  Bootstrap bootstrap(thread);
  if (!bootstrap.Resolve(thread, holder, index)) return nullptr;
  return link_dynamic_constant.Call<Ref>(thread, bootstrap.caller,
                                         bootstrap.method, bootstrap.name,
                                         bootstrap.type, bootstrap.arguments);
}

Method* LinkDynamicCall(Thread& thread, Class* holder, uint16_t index,
                        Local& appendix) {
  Bootstrap bootstrap(thread);
  if (!bootstrap.Resolve(thread, holder, index)) return nullptr;
  const Local box(thread, NewAppendixBox(thread));
  if (!box) return nullptr;
  const Ref invoker = link_call_site.Call<Ref>(
      thread, bootstrap.caller, bootstrap.method, bootstrap.name,
      bootstrap.type, bootstrap.arguments, box);
  return TakeInvoker(invoker, box, appendix);
}

Method* LinkHandleCall(Thread& thread, Class* caller, Class* handle_class,
                       std::string_view name, std::string_view descriptor,
                       Local& appendix) {
  const Local type(thread, MakeMethodType(thread, caller, descriptor));
  if (!type) return nullptr;
  const Local java_name(thread, InternString(thread, name));
  if (!java_name) return nullptr;
  const Local box(thread, NewAppendixBox(thread));
  if (!box) return nullptr;
  const Local caller_mirror(thread, MirrorOf(caller));
  const Local handle_mirror(thread, MirrorOf(handle_class));
  const Ref invoker =
      link_method.Call<Ref>(thread, caller_mirror,
                            static_cast<int32_t>(ReferenceKind::kInvokeVirtual),
                            handle_mirror, java_name, type, box);
  return TakeInvoker(invoker, box, appendix);
}

}  // namespace tenon::vm
