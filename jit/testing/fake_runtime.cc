#include "jit/testing/fake_runtime.h"

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "classfile/boot_class_path.h"
#include "classfile/bytecodes.h"
#include "classfile/parser.h"
#include "classfile/testing/jdk.h"

namespace tenon::jit {
namespace {

using classfile::kAccAbstract;
using classfile::kAccFinal;
using classfile::kAccInterface;
using classfile::kAccStatic;
using classfile::Opcode;

constexpr uint32_t kFieldSize = 8;  // Of any field, and of the header.

const classfile::BootClassPath& ClassPath() {
  static const auto* const path = [] {
    auto* made = new classfile::BootClassPath;
    std::string error;
    TENON_CHECK(made->OpenImage(classfile::JdkHome(), error));
    made->Append("jit/test_classes");
    return made;
  }();
  return *path;
}

bool IsOfJdk(std::string_view name) { return name.starts_with("java/"); }

// "Ljava/lang/Object;" and "[I" to the names of their classes.
std::string_view NameIn(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2)
                              : descriptor;
}

}  // namespace

FakeRuntime::FakeRuntime() {
  const classfile::ClassFile& cases = *Of(Load("Cases")).file;
  for (const uint16_t member : cases.nest_members) {
    Load(cases.constant_pool.ClassNameAt(member));
  }
}

ClassHandle FakeRuntime::Load(std::string_view name) {
  const auto known = std::ranges::find(classes_, name, &Class::name);
  if (known != classes_.end()) return ClassHandle(known - classes_.begin() + 1);
  Class klass = {std::string(name)};
  if (name[0] == '[') {
    klass.super = Load("java/lang/Object");
    if (name.size() > 2) klass.component = Load(NameIn(name.substr(1)));
  } else {
    const classfile::FoundClass found =
        IsOfJdk(name) ? ClassPath().FindInModule("java.base", name, arena_)
                      : ClassPath().FindAppended(name, arena_);
    klass.file =
        classfile::Parse(found.bytes, arena_, {.trusted = true}).class_file;
    if (klass.file == nullptr) Fatal("no class %s", klass.name.c_str());
    if (klass.file->super_class_index != 0) {
      klass.super = Load(klass.file->super_name());
    }
  }
  classes_.push_back(std::move(klass));
  return ClassHandle{classes_.size()};
}

MethodHandle FakeRuntime::Find(ClassHandle klass, std::string_view name,
                               std::string_view descriptor) {
  if (klass == ClassHandle::kNone) return MethodHandle::kNone;
  const auto* info = Of(klass).file->FindMethod(name, descriptor);
  if (info == nullptr) return Find(Of(klass).super, name, descriptor);
  const size_t place =
      std::ranges::find(methods_, info, &Method::info) - methods_.begin();
  if (place == methods_.size()) methods_.push_back({klass, info});
  return MethodHandle{place + 1};
}

ClassHandle FakeRuntime::ClassNamed(std::string_view name) {
  if (name.ends_with("[]")) {
    return ArrayClassOf(ClassNamed(name.substr(0, name.size() - 2)));
  }
  for (size_t i = 1; i <= classes_.size(); ++i) {
    if (NameOf(ClassHandle{i}) == name) return ClassHandle{i};
  }
  return Load(name);
}

MethodHandle FakeRuntime::MethodNamed(std::string_view name) {
  const size_t dot = name.find('.');
  const ClassHandle holder = ClassNamed(name.substr(0, dot));
  for (const classfile::MethodInfo& info : Of(holder).file->methods) {
    if (info.name == name.substr(dot + 1)) {
      return Find(holder, info.name, info.descriptor);
    }
  }
  Fatal("no method %s", std::string(name).c_str());
}

std::string FakeRuntime::NameOf(ClassHandle handle) {
  const Class& klass = Of(handle);
  return klass.component != ClassHandle::kNone
             ? NameOf(klass.component) + "[]"
             : klass.name.substr(klass.name.find_last_of("/$") + 1);
}

std::string FakeRuntime::NameOf(MethodHandle handle) {
  return NameOf(Of(handle).holder) + '.' + std::string(Of(handle).info->name);
}

std::string FakeRuntime::WithHandles(std::string_view text) {
  std::string result;
  for (size_t mark; (mark = text.find('#')) != text.npos;) {
    result += text.substr(0, mark + 1);
    text.remove_prefix(mark + 1);
    const std::string_view name = text.substr(0, text.find_first_of(" \n"));
    if (result.ends_with("class#")) {
      result += std::to_string(static_cast<uintptr_t>(ClassNamed(name)));
    } else if (result.ends_with("method#")) {
      result += std::to_string(static_cast<uintptr_t>(MethodNamed(name)));
    } else {
      result += name;
    }
    text.remove_prefix(name.size());
  }
  return result += text;
}

bool FakeRuntime::IsSubtype(ClassHandle klass, ClassHandle supertype) {
  if (klass == ClassHandle::kNone) return false;
  const Class& sub = Of(klass);
  if (klass == supertype || IsSubtype(sub.super, supertype)) return true;
  if (sub.file == nullptr) {
    const ClassHandle wanted = Of(supertype).component;
    return wanted != ClassHandle::kNone && IsSubtype(sub.component, wanted);
  }
  for (const uint16_t index : sub.file->interfaces) {
    if (sub.file->constant_pool.ClassNameAt(index) == Of(supertype).name) {
      return true;
    }
  }
  return false;
}

ClassFacts FakeRuntime::Describe(ClassHandle handle) {
  const Class& klass = Of(handle);
  const ClassHandle parent =
      klass.component != ClassHandle::kNone ? klass.component : klass.super;
  ClassFacts facts = {.instance_size = kFieldSize};
  if (parent != ClassHandle::kNone) {
    facts = Describe(parent);
    facts.depth = std::min<uint8_t>(facts.depth + 1, kFakeDisplaySize);
  }
  facts.state = initializing.contains(handle) ? ClassFacts::State::kInitializing
                                              : ClassFacts::State::kInitialized;
  facts.component = klass.component;
  facts.is_array = klass.file == nullptr;
  facts.is_interface = !facts.is_array && klass.file->Is(kAccInterface);
  facts.is_concrete = !facts.is_array && !klass.file->Is(kAccAbstract);
  if (facts.is_interface) facts.depth = kFakeDisplaySize;
  if (facts.is_array) {
    facts.element = CellOf(classfile::TypeOf(klass.name[1]));
    facts.is_leaf |= facts.element != Cell::kRef;
  } else {
    facts.is_leaf = klass.file->Is(kAccFinal);
    facts.instance_size += kFieldSize * klass.file->fields.size();
  }
  return facts;
}

ClassHandle FakeRuntime::PrimitiveArrayClass(Cell element) {
  return Load(std::string{'[', "ZBCSIJFD"[static_cast<int>(element)]});
}

ClassHandle FakeRuntime::ArrayClassOf(ClassHandle component) {
  const std::string& name = Of(component).name;
  return Load(name[0] == '[' ? '[' + name : "[L" + name + ';');
}

ClassHandle FakeRuntime::DeclaredClass(ClassHandle /*holder*/,
                                       std::string_view descriptor) {
  if (descriptor.size() == 1) return ClassHandle::kNone;
  const std::string_view bottom =
      descriptor.substr(descriptor.find_first_not_of('['));
  const bool says_nothing =
      descriptor == "Ljava/lang/Object;" ||
      (bottom.size() > 1 && Describe(Load(NameIn(bottom))).is_interface);
  return says_nothing ? ClassHandle::kNone : Load(NameIn(descriptor));
}

MethodFacts FakeRuntime::Describe(MethodHandle method) {
  const auto [holder, info] = Of(method);
  const classfile::ClassFile& file = *Of(holder).file;
  const auto is_final = [](const classfile::FieldInfo& field) {
    return field.Is(kAccFinal) && !field.Is(kAccStatic);
  };
  classfile::VmAnnotations annotations = info->vm_annotations;
  if (forms.contains(method)) {
    annotations.Add(classfile::VmAnnotation::kHidden);
    annotations.Add(classfile::VmAnnotation::kForceInline);
  }
  return {.holder = holder,
          .holder_name = file.name,
          .name = info->name,
          .descriptor = info->descriptor,
          .flags = info->access_flags,
          .annotations = annotations,
          .code = info->code,
          .pool = &file.constant_pool,
          .is_in_boot_loader = IsOfJdk(file.name),
          .has_run = !never_run.contains(method),
          .sets_final_fields = info->IsConstructor() &&
                               std::ranges::any_of(file.fields, is_final)};
}

ClassHandle FakeRuntime::ClassAt(MethodHandle method, uint16_t index) {
  const ClassHandle klass = Load(Describe(method).pool->ClassNameAt(index));
  return unresolved.contains(klass) ? ClassHandle::kNone : klass;
}

// The field is declared in the class that the instruction names.
std::optional<FieldFacts> FakeRuntime::FieldAt(MethodHandle method,
                                               uint32_t bci) {
  const MethodFacts user = Describe(method);
  const auto [class_index, name, descriptor] = user.pool->MemberRefAt(
      classfile::Instruction(user.code->bytecode, bci).pool_index());
  const ClassHandle holder = ClassAt(method, class_index);
  if (holder == ClassHandle::kNone) return std::nullopt;
  const classfile::ClassFile& file = *Of(holder).file;
  const classfile::FieldInfo* field = file.FindField(name, descriptor);
  TENON_CHECK(field != nullptr);
  return FieldFacts{
      .holder = holder,
      .declared_class = DeclaredClass(holder, descriptor),
      .offset = static_cast<int32_t>(Describe(Of(holder).super).instance_size +
                                     kFieldSize * (field - file.fields.data())),
      .cell = CellOf(field->type),
      .is_volatile = field->Is(classfile::kAccVolatile),
      .is_final = field->Is(kAccFinal) && !field->Is(kAccStatic)};
}

std::optional<CallFacts> FakeRuntime::CallAt(MethodHandle method,
                                             uint32_t bci) {
  using enum CallFacts::Kind;
  const MethodFacts user = Describe(method);
  const classfile::Instruction at(user.code->bytecode, bci);
  const auto [class_index, name, descriptor] =
      user.pool->MemberRefAt(at.pool_index());
  const MethodHandle callee =
      Find(ClassAt(method, class_index), name, descriptor);
  if (callee == MethodHandle::kNone) return std::nullopt;
  const Opcode opcode = at.opcode();
  return CallFacts{.kind = opcode == Opcode::kInvokestatic    ? kStatic
                           : opcode == Opcode::kInvokespecial ? kDirect
                           : opcode == Opcode::kInvokevirtual ? kVirtual
                                                              : kInterface,
                   .method = callee,
                   .selector = SelectorHandle{1},
                   .vtable_offset = 200,
                   .checks_first_argument = opcode != Opcode::kInvokestatic,
                   .receivers = receivers};
}

MethodHandle FakeRuntime::Select(const CallFacts& call, ClassHandle receiver) {
  const auto [holder, info] = Of(call.method);
  return IsSubtype(receiver, holder)
             ? Find(receiver, info->name, info->descriptor)
             : MethodHandle::kNone;
}

MethodHandle FakeRuntime::SelectUnique(const CallFacts& call,
                                       ClassHandle bound) {
  const ClassHandle holder = Of(call.method).holder;
  const MethodHandle selected =
      Select(call, IsSubtype(bound, holder) ? bound : holder);
  if (selected == MethodHandle::kNone || Of(selected).info->Is(kAccAbstract)) {
    return MethodHandle::kNone;
  }
  for (size_t i = 1; i <= classes_.size(); ++i) {
    if (IsSubtype(ClassHandle{i}, Of(selected).holder) &&
        Select(call, ClassHandle{i}) != selected) {
      return MethodHandle::kNone;
    }
  }
  return selected;
}

ReceiverProfile FakeRuntime::ClassesIn(const ClassCounts& counts) {
  ReceiverProfile classes = {.others = counts.others,
                             .saw_null = counts.nulls != 0};
  for (size_t i = 0; i < counts.indices.size(); ++i) {
    classes.seen[i] = {ClassHandle{counts.indices[i]}, counts.counts[i]};
  }
  return classes;
}

}  // namespace tenon::jit
