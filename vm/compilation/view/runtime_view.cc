#include "vm/compilation/view/runtime_view.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "jit/runtime.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/compilation/code/code.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/code/history.h"
#include "vm/compilation/code/options.h"
#include "vm/compilation/code/restless_sites.h"
#include "vm/compilation/view/constant_fields.h"
#include "vm/compilation/view/layout.h"
#include "vm/core/class_table.h"
#include "vm/core/metadata.h"
#include "vm/core/method_code.h"
#include "vm/core/pinned_fields.h"
#include "vm/core/symbols.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm::compiler {
namespace {

using classfile::Opcode;
using classfile::Tag;
using jit::CallFacts;
using jit::ClassHandle;
using jit::MethodHandle;
using jit::ObjectHandle;

bool IsLeaf(const Class* klass) {
  if (klass->is_array()) {
    return klass->component->is_primitive() || IsLeaf(klass->component);
  }
  return !klass->is_primitive() && klass->Is(classfile::kAccFinal);
}

bool SetsFinalFields(const Method& method) {
  return method.kind == Method::Kind::kBytecode &&
         method.info->IsConstructor() &&
         std::ranges::any_of(method.holder->fields, [](const Field& field) {
           return field.Is(classfile::kAccFinal) && !field.is_static();
         });
}

template <typename T>
T* Resolved(const Method* method, uint16_t index) {
  return static_cast<T*>(
      method->holder->resolved[index].load(std::memory_order_acquire));
}

uint8_t TagOf(const Field& field) {
  return 1 + std::hash<std::string_view>()(field.name->view()) % UINT8_MAX;
}

MethodCode& CodeOf(MethodHandle method) { return *Unwrap(method)->code.load(); }

classfile::Instruction InstructionAt(const Method* method, uint32_t bci) {
  return {method->info->code->bytecode, bci};
}

CallFacts CallOnReceiver(const Method* method, const Selector* selector,
                         bool dispatches) {
  CallFacts call = {.kind = CallFacts::Kind::kDirect,
                    .method = Wrap(method),
                    .checks_first_argument = true};
  if (dispatches && selector != nullptr) {
    call.kind = CallFacts::Kind::kInterface;
    call.selector = Wrap(selector);
  } else if (dispatches && method->vtable_index != Method::kNoVtableIndex) {
    call.kind = CallFacts::Kind::kVirtual;
    call.vtable_offset = static_cast<int32_t>(
        sizeof(Class) + method->vtable_index * sizeof(void*));
  }
  return call;
}

// The dumper linked it, but this run has yet to see what it leads to.
bool IsLinkedAhead(const MethodCode& code, uint32_t bci, const Site& site,
                   Site::Kind kind) {
  switch (kind) {
    case Site::Kind::kUnlinked:
      return false;
    case Site::Kind::kInterface:
      return IsUnseen(site.selector->named);
    case Site::Kind::kDynamic:
    case Site::Kind::kHandle:
      return code.bytes[bci] < classfile::kOpcodeCount;
    default:
      return IsUnseen(site.method->holder);
  }
}

Ref ReferenceAt(Ref object, uint32_t offset) {
  return object ? memory::Load(&object.At<HeapSlot>(offset)) : nullptr;
}

}  // namespace

Ref RuntimeView::ObjectOf(ObjectHandle handle) const {
  return handle == ObjectHandle::kNull
             ? nullptr
             : *objects_[static_cast<size_t>(handle) - 1];
}

ObjectHandle RuntimeView::HandleOf(Ref object) {
  if (!object) return ObjectHandle::kNull;
  const auto index = static_cast<size_t>(
      std::ranges::find(objects_, object, &Local::operator*) -
      objects_.begin());
  if (index == objects_.size()) objects_.emplace_back(thread_, object);
  return ObjectHandle{index + 1};
}

jit::Value RuntimeView::ValueOf(Slot slot, BasicType type) {
  return {jit::TypeOf(type),
          type == BasicType::kReference
              ? static_cast<int64_t>(HandleOf(slot.As<Ref>()))
              : slot.As<int64_t>()};
}

Class* RuntimeView::Hold(Class* klass) {
  if (klass->shape.is_unloadable &&
      std::ranges::count(pins_, klass->group, &GroupPin::group) == 0) {
    const RunningScope running(thread_);
    pins_.emplace_back(*klass->group);
  }
  return klass;
}

std::vector<const ClassGroup*> RuntimeView::HeldGroups() const {
  std::vector<const ClassGroup*> groups(pins_.size());
  std::ranges::transform(pins_, groups.begin(), &GroupPin::group);
  return groups;
}

const jit::Layout& RuntimeView::layout() const {
  return HasWideReferences() ? kWideLayout : kLayout;
}

jit::ClassFacts RuntimeView::Describe(ClassHandle handle) {
  using State = jit::ClassFacts::State;
  const Class* klass = Unwrap(handle);
  const ClassState state = klass->state;
  return {.state = state == ClassState::kInitialized    ? State::kInitialized
                   : state == ClassState::kInitializing ? State::kInitializing
                                                        : State::kUnusable,
          .is_interface = klass->is_interface(),
          .is_concrete =
              klass->file != nullptr &&
              klass->shape.kind != Shape::Kind::kMirror &&
              !klass->Is(classfile::kAccAbstract | classfile::kAccInterface),
          .is_leaf = IsLeaf(klass),
          .has_finalizer = klass->has_finalizer,
          .is_reference = klass->shape.kind >= Shape::Kind::kSoftReference,
          .is_array = klass->is_array(),
          .is_primitive = klass->is_primitive(),
          .depth = klass->depth,
          .element = klass->is_array() ? jit::CellOf(klass->component->type)
                                       : jit::Cell::kRef,
          .component = Wrap(klass->component),
          .instance_size = klass->shape.size};
}

bool RuntimeView::IsSubtype(ClassHandle klass, ClassHandle supertype) {
  return Unwrap(klass)->IsSubtypeOf(Unwrap(supertype));
}

ClassHandle RuntimeView::PrimitiveArrayClass(jit::Cell element) {
  return Wrap(vm::PrimitiveArrayClass(jit::BasicTypeOf(element)));
}

ClassHandle RuntimeView::ArrayClassOf(ClassHandle component) {
  return Wrap(Unwrap(component)->array_class.load());
}

ClassHandle RuntimeView::DeclaredClass(ClassHandle holder,
                                       std::string_view descriptor) {
  if (descriptor.size() == 1 || descriptor == "Ljava/lang/Object;") {
    return ClassHandle::kNone;
  }
  Class* klass = FindLoadedClass(Unwrap(holder)->loader,
                                 classfile::ClassNameOf(descriptor));
  if (klass == nullptr ||
      (klass->is_array() ? klass->bottom() : klass)->is_interface()) {
    return ClassHandle::kNone;
  }
  return Wrap(klass);
}

std::optional<int32_t> RuntimeView::FieldOffset(ClassHandle holder,
                                                std::string_view name,
                                                std::string_view descriptor) {
  for (const Field& field : Unwrap(holder)->fields) {
    if (field.name->view() == name && field.descriptor->view() == descriptor) {
      return static_cast<int32_t>(field.offset);
    }
  }
  return std::nullopt;
}

jit::InstanceFacts RuntimeView::DescribeInstance(ClassHandle handle) {
  const Class* klass = Unwrap(handle);
  if (klass->shape.kind > Shape::Kind::kInstance || klass->file == nullptr) {
    return {};
  }
  const Class* cloneable = known::cloneable.IfLoaded();
  jit::InstanceFacts facts = {.is_cloneable = cloneable != nullptr &&
                                              klass->IsSubtypeOf(cloneable) &&
                                              !klass->has_finalizer};
  for (; klass->super != nullptr; klass = klass->super) {
    // Some of these have room for the VM's own use, which is no field.
    if (klass->loader->is_boot() &&
        klass->name->view().starts_with("java/lang/")) {
      facts.is_cloneable = false;
    }
    for (const Field& field : klass->fields) {
      if (field.is_static()) continue;
      facts.fields.push_back({static_cast<int32_t>(field.offset),
                              jit::CellOf(field.type), TagOf(field)});
    }
  }
  return facts;
}

jit::MethodFacts RuntimeView::Describe(MethodHandle handle) {
  using Linker = jit::MethodFacts::Linker;
  const Method* method = Unwrap(handle);
  if (std::ranges::count(sources_, method->holder) == 0) {
    sources_.push_back(method->holder);
  }
  MethodCode* code = method->code;
  const bool has_bytecode = method->kind == Method::Kind::kBytecode;
  const RunningScope running(thread_);
  if (code != nullptr && profiles_ != nullptr) profiles_(*code);
  const Code* compiled = code != nullptr ? CurrentCodeOf(*code) : nullptr;
  return {.holder = Wrap(method->holder),
          .holder_name = method->holder->name->view(),
          .name = method->name->view(),
          .descriptor = method->descriptor->view(),
          .flags = method->flags,
          .annotations = AnnotationsOf(method),
          .code = has_bytecode ? method->info->code : nullptr,
          .pool = has_bytecode ? &method->holder->pool() : nullptr,
          .linker = method->kind == Method::Kind::kInvokeBasic
                        ? Linker::kInvokeBasic
                    : method->kind >= Method::Kind::kLinkToStatic
                        ? Linker::kLinkToMember
                        : Linker::kNone,
          .is_in_boot_loader = method->holder->loader->is_boot() &&
                               method->kind != Method::Kind::kThrowing,
          .has_run = code != nullptr,
          .is_excluded =
              IsExcluded(method) || (code != nullptr && WasRefused(*code)),
          .compiled_size = compiled != nullptr
                               ? static_cast<uint32_t>(compiled->size().count())
                               : 0,
          .sets_final_fields = SetsFinalFields(*method)};
}

// Another instruction may have resolved the field, so this one's own linkage
// checks are made here. The interpreter throws if they fail.
std::optional<jit::FieldFacts> RuntimeView::FieldAt(MethodHandle handle,
                                                    uint32_t bci) {
  const Method* method = Unwrap(handle);
  const classfile::Instruction instruction = InstructionAt(method, bci);
  const Opcode opcode = instruction.opcode();
  const Field* field = Resolved<Field>(method, instruction.pool_index());
  if (field == nullptr || IsUnseen(field->holder) ||
      field->is_static() != (opcode <= Opcode::kPutstatic)) {
    return std::nullopt;
  }
  const bool stores =
      opcode == Opcode::kPutstatic || opcode == Opcode::kPutfield;
  if (stores && !MayUpdate(*method, *field)) return std::nullopt;
  return jit::FieldFacts{
      .holder = Wrap(field->holder),
      .declared_class = stores ? ClassHandle::kNone
                               : DeclaredClass(Wrap(field->holder),
                                               field->descriptor->view()),
      .offset = static_cast<int32_t>(field->offset),
      .cell = jit::CellOf(field->type),
      .is_volatile = field->Is(classfile::kAccVolatile),
      .is_final = field->Is(classfile::kAccFinal) && IsSetOnce(*field),
      .is_constant = !stores && IsConstantField(*field),
      .is_stable = field->info->vm_annotations.Has(VmAnnotation::kStable),
      .is_call_site_target = IsCallSiteTarget(*field),
      .is_referent = field->holder->shape.kind >= Shape::Kind::kSoftReference &&
                     !field->is_static() && field->offset == pinned::kReferent,
      .tag = TagOf(*field)};
}

std::optional<CallFacts> RuntimeView::CallAt(MethodHandle method,
                                             uint32_t bci) {
  Site& site = CodeOf(method).SiteAt(bci);
  const Site::Kind kind = site.kind.load(std::memory_order_acquire);
  if (IsLinkedAhead(CodeOf(method), bci, site, kind)) return std::nullopt;
  switch (kind) {
    case Site::Kind::kStatic:
      return CallFacts{.kind = CallFacts::Kind::kStatic,
                       .method = Wrap(site.method)};
    case Site::Kind::kDirect:
      return CallOnReceiver(site.method, nullptr, /*dispatches=*/false);
    case Site::Kind::kVirtual:
    case Site::Kind::kInterface: {
      CallFacts call =
          kind == Site::Kind::kVirtual
              ? CallOnReceiver(site.method, nullptr, true)
              : CallOnReceiver(site.selector->method, site.selector, true);
      call.receivers = ReceiversAt(site);
      return call;
    }
    case Site::Kind::kDynamic:
    case Site::Kind::kHandle: {
      const RunningScope running(thread_);
      CallFacts call = {.kind = CallFacts::Kind::kStatic,
                        .method = Wrap(site.method),
                        .checks_first_argument = kind == Site::Kind::kHandle};
      if (site.method->argument_slots > site.argument_slots) {
        call.appendix = HandleOf(site.appendix->Get());
      }
      return call;
    }
    default:
      return std::nullopt;
  }
}

ClassHandle RuntimeView::ClassAt(MethodHandle method, uint16_t index) {
  const Class* klass = Resolved<Class>(Unwrap(method), index);
  return klass != nullptr && !IsUnseen(klass) ? Wrap(klass)
                                              : ClassHandle::kNone;
}

std::optional<jit::Value> RuntimeView::ConstantAt(MethodHandle method,
                                                  uint16_t index) {
  const classfile::ConstantPool& pool = Unwrap(method)->holder->pool();
  const Tag tag = pool.TagAt(index);
  if (tag == Tag::kInteger || tag == Tag::kFloat) {
    return jit::Value{
        tag == Tag::kInteger ? jit::Type::kInt : jit::Type::kFloat,
        pool.IntegerAt(index)};
  }
  if (tag == Tag::kLong || tag == Tag::kDouble) {
    return jit::Value{tag == Tag::kLong ? jit::Type::kLong : jit::Type::kDouble,
                      pool.LongAt(index)};
  }
  const void* resolved = Resolved<void>(Unwrap(method), index);
  if (resolved == nullptr ||
      (tag == Tag::kClass && IsUnseen(static_cast<const Class*>(resolved)))) {
    return std::nullopt;
  }
  const RunningScope running(thread_);
  const Ref object = tag == Tag::kClass
                         ? vm::MirrorOf(static_cast<const Class*>(resolved))
                         : static_cast<const Root*>(resolved)->Get();
  const BasicType type =
      tag == Tag::kDynamic ? classfile::TypeOf(pool.DynamicAt(index).descriptor)
                           : BasicType::kReference;
  return ValueOf(
      type == BasicType::kReference ? Slot::Of(object) : Unbox(object), type);
}

MethodHandle RuntimeView::Select(const CallFacts& call, ClassHandle receiver) {
  Class* klass = Unwrap(receiver);
  if (klass->is_interface() ||
      (klass->file != nullptr && klass->state == ClassState::kLoaded)) {
    return MethodHandle::kNone;
  }
  if (call.kind == CallFacts::Kind::kInterface) {
    return Wrap(vm::Select(klass, Unwrap(call.selector)));
  }
  Method* resolved = Unwrap(call.method);
  return klass->IsSubtypeOf(resolved->holder)
             ? Wrap(SelectMethod(klass, resolved))
             : MethodHandle::kNone;
}

MethodHandle RuntimeView::SelectUnique(const CallFacts& call,
                                       ClassHandle bound) {
  Class* klass = Unwrap(bound);
  if (klass != nullptr && klass->is_interface()) klass = nullptr;
  Method* method = Unwrap(call.method);
  if (call.kind == CallFacts::Kind::kInterface) {
    if (klass == nullptr || !klass->IsSubtypeOf(Unwrap(call.selector)->named)) {
      return MethodHandle::kNone;
    }
    method = vm::Select(klass, Unwrap(call.selector));
  } else if (klass != nullptr && klass->IsSubtypeOf(method->holder)) {
    method = SelectMethod(klass, method);
  }
  // Only the overriding of a class's method is watched.
  const bool is_unique = method->kind != Method::Kind::kThrowing &&
                         !method->holder->is_interface() && !method->overridden;
  return is_unique ? Wrap(method) : MethodHandle::kNone;
}

std::optional<CallFacts> RuntimeView::Link(MethodHandle linker,
                                           ObjectHandle object) {
  const RunningScope running(thread_);
  const Method::Kind kind = Unwrap(linker)->kind;
  Ref member = ObjectOf(object);
  if (kind == Method::Kind::kInvokeBasic) {
    // A handle's form may be replaced, but only by one that does the same.
    member = ReferenceAt(ReferenceAt(member, pinned::kMethodHandleForm),
                         pinned::kLambdaFormEntry);
  }
  const Method* target =
      member ? member.At<Method*>(pinned::kMemberTarget) : nullptr;
  if (target == nullptr) return std::nullopt;
  Hold(target->holder);
  if (kind <= Method::Kind::kLinkToStatic) {
    return CallFacts{.kind = CallFacts::Kind::kStatic, .method = Wrap(target)};
  }
  return CallOnReceiver(target, member.At<Selector*>(pinned::kMemberSelector),
                        kind != Method::Kind::kLinkToSpecial);
}

ClassHandle RuntimeView::ClassOf(ObjectHandle object) {
  const RunningScope running(thread_);
  return Wrap(Hold(ObjectOf(object).klass()));
}

ObjectHandle RuntimeView::MirrorOf(ClassHandle klass) {
  const RunningScope running(thread_);
  return HandleOf(vm::MirrorOf(Unwrap(klass)));
}

ClassHandle RuntimeView::ClassMirroredBy(ObjectHandle object) {
  const RunningScope running(thread_);
  const Ref mirror = ObjectOf(object);
  return known::klass.HasInstance(mirror) ? Wrap(Hold(ClassOfMirror(mirror)))
                                          : ClassHandle::kNone;
}

std::optional<jit::Value> RuntimeView::ReadField(MethodHandle /*method*/,
                                                 uint32_t /*bci*/,
                                                 const jit::FieldFacts& field,
                                                 ObjectHandle object) {
  const RunningScope running(thread_);
  if (field.is_call_site_target && IsRestless(ObjectOf(object))) {
    return std::nullopt;
  }
  return Read(object, field.offset, field.cell);
}

std::optional<jit::Value> RuntimeView::Read(ObjectHandle handle, int64_t offset,
                                            jit::Cell cell) {
  const RunningScope running(thread_);
  const Ref object = ObjectOf(handle);
  const Shape& shape = object.klass()->shape;
  if (object.klass()->is_array() &&
      (offset - shape.size) >> shape.element_shift >= object.length()) {
    return std::nullopt;
  }
  const BasicType type = jit::BasicTypeOf(cell);
  return ValueOf(LoadValue(object, offset, type), type);
}

std::string RuntimeView::NameOf(ClassHandle handle) {
  return Unwrap(handle)->ExternalName();
}

std::string RuntimeView::NameOf(MethodHandle handle) {
  return FilterName(Unwrap(handle));
}

}  // namespace tenon::vm::compiler
