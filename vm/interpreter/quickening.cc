// The first execution of an instruction that needs linking.

#include <atomic>
#include <cstring>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "classfile/bytecodes.h"
#include "vm/core/exceptions.h"
#include "vm/core/initialization.h"
#include "vm/core/objects.h"
#include "vm/core/resolution.h"
#include "vm/interpreter/quick_opcodes.h"
#include "vm/interpreter/runtime.h"

namespace tenon::vm {
namespace {

using classfile::Opcode;
using classfile::SlotCount;

constexpr uint16_t kFirstVersionWithStrictFinals = 53;

Quick GetOpcode(const Field& field) {
  switch (field.type) {
    case BasicType::kBoolean:
    case BasicType::kByte:
      return Quick::kGetByte;
    case BasicType::kChar:
      return Quick::kGetChar;
    case BasicType::kShort:
      return Quick::kGetShort;
    case BasicType::kReference:
      return field.holder->shape.kind >= Shape::Kind::kSoftReference &&
                     field.offset == pinned::kReferent
                 ? Quick::kGetReferent
                 : Quick::kGetReference;
    default:
      return SlotCount(field.type) == 2 ? Quick::kGetLong : Quick::kGetInt;
  }
}

// Nothing for a field narrower than an int.
std::optional<Quick> ByWidth(BasicType type, Quick for_int, Quick for_long,
                             Quick for_reference) {
  if (type == BasicType::kReference) return for_reference;
  if (SizeOf(type) < sizeof(int32_t)) return std::nullopt;
  return SlotCount(type) == 2 ? for_long : for_int;
}

// Accesses that have no opcode of their own are rare, and stay in C++.
std::optional<Quick> FieldOpcode(const Field& field, bool is_put) {
  const BasicType type = field.type;
  const bool is_volatile = field.Is(classfile::kAccVolatile);
  if (field.is_static()) {
    if (!field.holder->is_initialized() || (is_put && is_volatile)) return {};
    if (is_put) {
      return ByWidth(type, Quick::kPutStaticInt, Quick::kPutStaticLong,
                     Quick::kPutStaticReference);
    }
    if (SizeOf(type) == 1) return Quick::kGetStaticByte;
    return ByWidth(type, Quick::kGetStaticInt, Quick::kGetStaticLong,
                   Quick::kGetStaticReference);
  }
  if (field.offset > UINT16_MAX) return {};
  if (!is_put) return GetOpcode(field);
  if (is_volatile) {
    return ByWidth(type, Quick::kPutVolatileInt, Quick::kPutVolatileLong,
                   Quick::kPutVolatileReference);
  }
  if (type == BasicType::kBoolean) return Quick::kPutBoolean;
  return ByWidth(type, Quick::kPutInt, Quick::kPutLong, Quick::kPutReference)
      .value_or(SizeOf(type) == 1 ? Quick::kPutByte : Quick::kPutShort);
}

Quick InvocationOpcode(Site::Kind kind) {
  switch (kind) {
    case Site::Kind::kStatic:
      return Quick::kInvokeStatic;
    case Site::Kind::kDirect:
      return Quick::kInvokeDirect;
    case Site::Kind::kVirtual:
      return Quick::kInvokeVirtual;
    case Site::Kind::kInterface:
      return Quick::kInvokeInterface;
    case Site::Kind::kDynamic:
      return Quick::kInvokeDynamic;
    default:
      return Quick::kInvokeHandle;
  }
}

// The instruction at which the top frame stands.
class CurrentInstruction {
 public:
  explicit CurrentInstruction(Thread& thread)
      : thread_(thread),
        frame_(Frame::Top(thread)),
        code_(frame_.code()),
        holder_(code_->method->holder),
        instruction_(code_->method->info->code->bytecode, frame_.bci()) {}

  Outcome Execute() {
    switch (instruction_.opcode()) {
      case Opcode::kGetstatic:
        return AccessField(/*is_static=*/true, /*is_put=*/false);
      case Opcode::kPutstatic:
        return AccessField(/*is_static=*/true, /*is_put=*/true);
      case Opcode::kGetfield:
        return AccessField(/*is_static=*/false, /*is_put=*/false);
      case Opcode::kPutfield:
        return AccessField(/*is_static=*/false, /*is_put=*/true);
      case Opcode::kNew:
        return Done(Slot::Of(New()), 0, 1);
      case Opcode::kMultianewarray:
        return Done(Slot::Of(NewArrays()), instruction_.dimensions(), 1);
      default:
        return LoadConstant();
    }
  }

  Quick LinkInvocation() {
    const Site* site = vm::LinkInvocation(thread_, code_, instruction_.bci());
    if (site == nullptr) return {};
    const Site::Kind kind = site->kind;
    const Method* method =
        kind == Site::Kind::kInterface ? site->selector->method : site->method;
    if (kind == Site::Kind::kStatic &&
        !InitializeClass(thread_, method->holder)) {
      return {};
    }
    const Quick opcode =
        method->holder->super == nullptr && method->info->IsConstructor()
            ? Quick::kInitObject
            : WithResultSlots(InvocationOpcode(kind),
                              SlotCount(method->info->result_type));
    if (kind != Site::Kind::kStatic || method->holder->is_initialized()) {
      Become(opcode);
    }
    return opcode;
  }

  void LinkType() {
    if (Class* klass = ResolveClass(thread_, holder_, pool_index())) {
      Site& site = code_->SiteAt(instruction_.bci());
      site.klass = klass;
      site.kind.store(Site::Kind::kType, std::memory_order_release);
    }
  }

 private:
  uint16_t pool_index() const { return instruction_.pool_index(); }
  uint8_t* bytes() const { return code_->bytes + instruction_.bci(); }
  // 0 is the top of the stack.
  Slot Operand(int depth) const { return frame_.sp().As<Slot>()[depth]; }

  void Become(Quick opcode) const {
    std::atomic_ref(*bytes()).store(static_cast<uint8_t>(opcode),
                                    std::memory_order_release);
  }

  Outcome Done(Slot value, int pops, int pushes) const {
    return {value, static_cast<uint16_t>(pops), static_cast<uint16_t>(pushes),
            instruction_.length()};
  }

  bool CheckFinalUpdate(const Field& field) const {
    const char* kind = field.is_static() ? "static" : "non-static";
    const char* initializer = field.is_static() ? "<clinit>" : "<init>";
    const std::string_view method = code_->method->name->view();
    const auto refuse = [&](const auto&... parts) {
      return Throw(
          thread_, Throwable::kIllegalAccessError,
          absl::StrCat("Update to ", kind, " final field ",
                       field.holder->ExternalName(), ".", field.name->view(),
                       " attempted from a different ", parts...));
    };
    if (field.holder != holder_) {
      return refuse("class (", holder_->ExternalName(),
                    ") than the field's declaring class");
    }
    if (holder_->file->major_version >= kFirstVersionWithStrictFinals &&
        method != initializer) {
      return refuse("method (", method, ") than the initializer method ",
                    initializer, " ");
    }
    return true;
  }

  const Field* LinkField(bool is_static, bool is_put) const {
    const Field* field = ResolveField(thread_, holder_, pool_index());
    if (field == nullptr) return nullptr;
    if (field->is_static() != is_static) {
      return Throw(
          thread_, Throwable::kIncompatibleClassChangeError,
          absl::StrCat("Expected ", is_static ? "static" : "non-static",
                       " field ", field->holder->ExternalName(), ".",
                       field->name->view()));
    }
    if (is_put && field->Is(classfile::kAccFinal) &&
        !CheckFinalUpdate(*field)) {
      return nullptr;
    }
    if (is_static && !InitializeClass(thread_, field->holder)) return nullptr;
    if (const std::optional<Quick> opcode = FieldOpcode(*field, is_put)) {
      const auto offset = static_cast<uint16_t>(field->offset);
      if (!is_static) std::memcpy(bytes() + 1, &offset, sizeof(offset));
      Become(*opcode);
    }
    return field;
  }

  Outcome AccessField(bool is_static, bool is_put) const {
    const Field* field = LinkField(is_static, is_put);
    if (field == nullptr) return {};
    const int slots = SlotCount(field->type);
    const int stored = is_put ? slots : 0;
    const Ref object =
        is_static ? MirrorOf(field->holder) : Operand(stored).As<Ref>();
    if (!object) return Throw(thread_, Throwable::kNullPointerException);
    const int pops = stored + (is_static ? 0 : 1);
    if (is_put) {
      StoreValue(object, field->offset, field->type, Operand(slots - 1));
      if (field->Is(classfile::kAccVolatile)) {
        std::atomic_thread_fence(std::memory_order_seq_cst);
      }
      return Done({}, pops, 0);
    }
    if (!is_static && GetOpcode(*field) == Quick::kGetReferent) {
      return Done(Slot::Of(memory::Load(&object.At<HeapSlot>(field->offset),
                                        barriers::kWeakAccess)),
                  pops, 1);
    }
    return Done(LoadValue(object, field->offset, field->type), pops, slots);
  }

  Ref New() const {
    Class* klass = ResolveClass(thread_, holder_, pool_index());
    if (klass == nullptr) return nullptr;
    if (klass->Is(classfile::kAccAbstract | classfile::kAccInterface)) {
      return Throw(thread_, Throwable::kInstantiationError,
                   klass->ExternalName());
    }
    if (!InitializeClass(thread_, klass)) return nullptr;
    if (klass->is_initialized()) Become(Quick::kNew);
    return NewInstance(thread_, klass);
  }

  Ref NewArrays() const {
    Class* klass = ResolveClass(thread_, holder_, pool_index());
    if (klass == nullptr) return nullptr;
    std::vector<int32_t> lengths;
    for (int depth = instruction_.dimensions() - 1; depth >= 0; --depth) {
      lengths.push_back(Operand(depth).As<int32_t>());
    }
    return NewMultiArray(thread_, klass, lengths);
  }

  Outcome LoadConstant() const {
    const Ref value = ResolveConstant(thread_, holder_, pool_index());
    if (thread_.has_exception()) return {};
    const classfile::Tag tag = holder_->pool().TagAt(pool_index());
    if (tag == classfile::Tag::kDynamic) {
      const BasicType type =
          classfile::TypeOf(holder_->pool().DynamicAt(pool_index()).descriptor);
      if (type != BasicType::kReference) {
        return Done(Unbox(value), 0, SlotCount(type));
      }
    }
    const bool wide = instruction_.opcode() != Opcode::kLdc;
    if (tag == classfile::Tag::kClass) {
      Become(wide ? Quick::kLoadMirrorWide : Quick::kLoadMirror);
    } else {
      Become(wide ? Quick::kLoadRootWide : Quick::kLoadRoot);
    }
    return Done(Slot::Of(value), 0, 1);
  }

  Thread& thread_;
  Frame frame_;
  MethodCode* code_;
  Class* holder_;
  classfile::Instruction instruction_;
};

}  // namespace

Outcome tenon_execute(Thread& thread) {
  return CurrentInstruction(thread).Execute();
}

uint32_t tenon_link_invocation(Thread& thread) {
  return static_cast<uint32_t>(CurrentInstruction(thread).LinkInvocation());
}

void tenon_link_type(Thread& thread) { CurrentInstruction(thread).LinkType(); }

}  // namespace tenon::vm
