// What each instruction needs of the frame and does to it (JVMS 4.10.1.9).
#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/check.h"
#include "classfile/verifier/machine.h"

namespace tenon::classfile::verifier {
namespace {

using Kind = Type::Kind;
using enum Opcode;

// An instruction that takes up to two primitives and gives up to one. Types are
// descriptor characters, and 'V' is none.
struct Signature {
  char first = 0;  // 0 if the instruction is not of this sort.
  char second = 'V';
  char result = 'V';
};

constexpr std::array<Signature, kOpcodeCount> kSignatures = [] {
  std::array<Signature, kOpcodeCount> table{};
  // Each string has a character for each opcode of the range, and repeats.
  const auto fill = [&table](Opcode from, Opcode to, std::string_view first,
                             std::string_view second, std::string_view result) {
    for (int i = 0; i <= Distance(from, to); ++i) {
      table[static_cast<int>(from) + i] = {first[i % first.size()],
                                           second[i % second.size()],
                                           result[i % result.size()]};
    }
  };
  fill(kNop, kNop, "V", "V", "V");
  fill(kIconstM1, kSipush, "V", "V", "IIIIIIIJJFFFDDII");
  fill(kIadd, kDrem, "IJFD", "IJFD", "IJFD");
  fill(kIneg, kDneg, "IJFD", "V", "IJFD");
  fill(kIshl, kLushr, "IJ", "I", "IJ");
  fill(kIand, kLxor, "IJ", "IJ", "IJ");
  fill(kI2l, kI2s, "IIIJJJFFFDDDIII", "V", "JFDIFDIJDIJFIII");
  fill(kLcmp, kDcmpg, "JFFDD", "JFFDD", "I");
  fill(kIfeq, kIfle, "I", "V", "V");
  fill(kIfIcmpeq, kIfIcmple, "I", "I", "V");
  fill(kGoto, kGoto, "V", "V", "V");
  fill(kGotoW, kGotoW, "V", "V", "V");
  fill(kTableswitch, kLookupswitch, "I", "V", "V");
  return table;
}();

// The types of a family of opcodes, such as iaload to saload, in their order.
BasicType TypeInFamily(int index) { return TypeOf("IJFDLBCS"[index]); }

}  // namespace

void Machine::Execute(Instruction instruction) {
  bci_ = instruction.bci();
  has_executed_ = true;
  const Opcode opcode = instruction.opcode();
  if (const Signature signature = kSignatures[static_cast<int>(opcode)];
      signature.first != 0) {
    if (signature.second != 'V') Pop(Type::Primitive(TypeOf(signature.second)));
    if (signature.first != 'V') Pop(Type::Primitive(TypeOf(signature.first)));
    if (signature.result != 'V') {
      Push(Type::Primitive(TypeOf(signature.result)));
    }
    return;
  }
  if (instruction.IsInvoke()) return Invoke(instruction);
  if (InRange(opcode, kGetstatic, kPutfield)) return AccessField(instruction);
  if (const std::optional access = instruction.local_access()) {
    return AccessLocal(*access);
  }
  if (IsShuffle(opcode)) return Shuffle(opcode);
  if (instruction.IsReturn()) return Return(opcode);
  if (InRange(opcode, kIaload, kSaload)) {
    return AccessArray(Distance(kIaload, opcode), /*is_store=*/false);
  }
  if (InRange(opcode, kIastore, kSastore)) {
    return AccessArray(Distance(kIastore, opcode), /*is_store=*/true);
  }
  switch (opcode) {
    case kAconstNull:
      return Push(kNull);
    case kLdc:
    case kLdcW:
    case kLdc2W:
      return Push(ConstantType(instruction.pool_index()));
    case kIfAcmpeq:
    case kIfAcmpne:
      PopReference();
      [[fallthrough]];
    case kIfnull:
    case kIfnonnull:
    case kMonitorenter:
    case kMonitorexit:
      PopReference();
      return;
    case kJsr:
    case kJsrW:
      return Push(Type(Kind::kReturnAddress, bci_));
    case kNew:
      return New(bci_);
    case kNewarray:
      Pop(kInt);
      return Push(Type::Array(instruction.array_type()));
    case kAnewarray: {
      const Type component = ClassAt(instruction.pool_index());
      Pop(kInt);
      return Push(component.WithDimensions(component.dimensions() + 1));
    }
    case kMultianewarray:
      for (int i = 0; i < instruction.dimensions(); ++i) Pop(kInt);
      return Push(ClassAt(instruction.pool_index()));
    case kArraylength:
      PopArray();
      return Push(kInt);
    case kAthrow:
      Pop(kThrowable);
      return;
    case kCheckcast:
      Pop(kObject);
      return Push(ClassAt(instruction.pool_index()));
    case kInstanceof:
      Pop(kObject);
      return Push(kInt);
    default:
      TENON_UNREACHABLE();
  }
}

void Machine::AccessLocal(const LocalAccess& access) {
  const bool is_reference = access.type == BasicType::kReference;
  if (access.kind == LocalAccess::Kind::kStore) {
    if (!is_reference) {
      return SetLocal(access.index, Pop(Type::Primitive(access.type)));
    }
    const bool is_address =
        !frame_.stack.empty() && frame_.stack.back().is(Kind::kReturnAddress);
    return SetLocal(access.index, is_address ? PopSlot() : PopReference());
  }
  const Type found = frame_.local(access.index);
  const auto expect = [&](bool holds, std::string_view expected) {
    if (holds) return;
    Fail("Bad local variable type", "Type {} in local {} is not {}",
         {found.ToString(), access.index, expected});
  };
  if (access.kind == LocalAccess::Kind::kRet) {
    expect(found.is(Kind::kReturnAddress), "a return address");
  } else if (is_reference) {
    expect(found.is_reference(), "a reference type");
  } else {
    expect(found == Type::Primitive(access.type), TypeName(access.type));
  }
  if (access.kind == LocalAccess::Kind::kLoad && ok()) Push(found);
}

void Machine::AccessArray(int family_index, bool is_store) {
  const BasicType kind = TypeInFamily(family_index);
  const bool of_references = kind == BasicType::kReference;
  if (is_store) Pop(of_references ? kObject : Type::Primitive(kind));
  Pop(kInt);
  const Type array = PopArray();
  if (array == kNull) {
    if (!is_store) Push(of_references ? kNull : Type::Primitive(kind));
    return;
  }
  const BasicType found = array.component_kind();
  if (found != kind &&
      !(found == BasicType::kBoolean && kind == BasicType::kByte)) {
    Fail("Bad type on operand stack", "Type {} is not an array of {}",
         {array.ToString(), TypeName(kind)});
  }
  if (!is_store) Push(array.Component());
}

// Each of these instructions cuts the stack in at most two places: below all
// that it pops, and below the part that it copies. Neither may split a value.
void Machine::Shuffle(Opcode opcode) {
  const OpcodeShape shape = ShapeOf(opcode);
  const int moved = opcode == kSwap ? 1 : shape.pushes - shape.pops;
  Type popped[4];
  for (int depth = 1; depth <= shape.pops; ++depth) {
    const Type type = popped[shape.pops - depth] = PopSlot();
    const bool is_cut = depth == shape.pops || depth == moved;
    if (type == kTop || (is_cut && type == kSecondHalf)) {
      BadOperand(type, "a whole value");
    }
  }
  for (const uint8_t i : ShuffleOf(opcode)) {
    if (popped[i] != kSecondHalf) Push(popped[i]);
  }
}

void Machine::Return(Opcode opcode) {
  if (opcode == kReturn) {
    if (result_ != kTop) Fail("Method expects a return value");
    if (frame_.this_is_uninitialized && method_->IsConstructor()) {
      Fail("Constructor must call super() or this() before return");
    }
    return;
  }
  const Type value =
      opcode == kAreturn
          ? PopReference()
          : Pop(Type::Primitive(TypeInFamily(Distance(kIreturn, opcode))));
  if (result_ == kTop) return Fail("Method does not expect a return value");
  if (!types_.IsAssignable(value, result_)) {
    Fail("Bad return type",
         "Type {} is not assignable to {} (from method signature)",
         {value.ToString(), result_.ToString()});
  }
}

void Machine::AccessField(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  const MemberRef field = pool().MemberRefAt(instruction.pool_index());
  const Type type = Type::FromDescriptor(field.descriptor);
  if (opcode == kPutstatic || opcode == kPutfield) Pop(type);
  if (opcode == kGetfield || opcode == kPutfield) {
    const Type named = ClassAt(field.class_index);
    // A constructor may set its class's own fields before it calls another.
    if (opcode == kPutfield && !frame_.stack.empty() &&
        frame_.stack.back() == kUninitializedThis && named == types_.self() &&
        types_.FindMember(file(), field.name, field.descriptor) != nullptr) {
      PopSlot();
    } else {
      CheckProtected(named, field, Pop(named));
    }
  }
  if (opcode == kGetstatic || opcode == kGetfield) Push(type);
}

void Machine::Invoke(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  // For invokedynamic, `class_index` is no class, and is not used.
  const MemberRef callee = pool().MemberRefAt(instruction.pool_index());
  arguments_.clear();
  Parameters::Iterator parameter = Parameters(callee.descriptor).begin();
  for (; parameter != Parameters::End{}; ++parameter) {
    arguments_.push_back(Type::FromDescriptor(*parameter));
  }
  for (size_t i = arguments_.size(); i-- > 0;) Pop(arguments_[i]);

  if (opcode != kInvokestatic && opcode != kInvokedynamic) {
    const Type named = ClassAt(callee.class_index);
    if (opcode == kInvokevirtual) {
      CheckProtected(named, callee, Pop(named));
    } else if (opcode == kInvokeinterface) {
      Pop(named);
    } else if (callee.name == "<init>") {
      Construct(callee, named);
    } else {
      CheckSpecialTarget(instruction, named);
      Pop(types_.self());
    }
  }
  const Type result = Type::FromDescriptor(parameter.rest().substr(1));
  if (result != kTop) Push(result);
}

void Machine::CheckSpecialTarget(Instruction instruction, Type named) {
  if (named == types_.self() || named == Type::Class(file().super_name())) {
    return;
  }
  for (const uint16_t index : file().interfaces) {
    if (named == ClassAt(index)) return;
  }
  if (!types_.IsAssignable(types_.self(), named)) {
    Fail(
        "Bad invokespecial instruction: current class isn't assignable to "
        "reference class.");
  } else if (pool().TagAt(instruction.pool_index()) ==
             Tag::kInterfaceMethodRef) {
    Fail(
        "Bad invokespecial instruction: interface method reference is in an "
        "indirect superinterface.");
  }
}

void Machine::Construct(const MemberRef& constructor, Type named) {
  const Type object = PopReference();
  if (object == kUninitializedThis) {
    if (named != types_.self() && named != Type::Class(file().super_name())) {
      Fail("Bad <init> method call",
           "Type {} is neither this class nor its superclass",
           {named.ToString()});
    }
    Replace(object, types_.self());
    frame_.this_is_uninitialized = false;
    locals_changed_ = true;
  } else if (object.is(Kind::kUninitialized)) {
    const Type made =
        ClassAt(Instruction(code().bytecode, object.bci()).pool_index());
    if (made != named) {
      Fail("Call to wrong <init> method", "The object is of type {}, not {}",
           {made.ToString(), named.ToString()});
    }
    CheckProtected(named, constructor, made);
    Replace(object, made);
  } else {
    Fail("Bad operand type when invoking <init>",
         "Type {} is not uninitialized", {object.ToString()});
  }
}

void Machine::CheckProtected(Type named, const MemberRef& member, Type object) {
  if (ok() && !types_.PassesProtectedCheck(named, member, object)) {
    Fail("Bad access to protected data", "Type {} is not assignable to {}",
         {object.ToString(), types_.self().ToString()});
  }
}

// An object left over from an earlier run of this instruction would have the
// same type, and would pass for initialised along with the new one.
void Machine::New(uint32_t bci) {
  const Type made(Kind::kUninitialized, bci);
  Replace(made, kTop);
  Push(made);
}

}  // namespace tenon::classfile::verifier
