#include <cstdint>
#include <optional>

#include "classfile/names.h"
#include "classfile/verifier/passes.h"

namespace tenon::classfile::verifier {
namespace {

using enum Opcode;

void FindInstructions(Machine& machine) {
  const ByteSpan bytecode = machine.code().bytecode;
  for (uint32_t bci = 0; bci < bytecode.size();) {
    machine.set_bci(bci);
    const uint32_t length = CheckedLength(bytecode, bci);
    if (length == 0) {
      return machine.Fail("Bad instruction",
                          "It is illegal, or runs past the end of the code.");
    }
    machine.MarkInstruction(bci);
    bci += length;
  }
}

void CheckTables(Machine& machine) {
  const Code& code = machine.code();
  const auto is_range = [&](uint32_t start, uint32_t end) {
    return machine.IsInstruction(start) &&
           (end == code.bytecode.size() || machine.IsInstruction(end));
  };
  for (const ExceptionHandler handler : code.exception_table) {
    if (!is_range(handler.start_bci, handler.end_bci)) {
      return machine.FailFormat("Illegal exception table range {} to {}",
                                {handler.start_bci, handler.end_bci});
    }
    if (!machine.IsInstruction(handler.handler_bci)) {
      return machine.FailFormat("Illegal exception table handler_pc {}",
                                {handler.handler_bci});
    }
    machine.set_bci(handler.handler_bci);
    const Type caught = machine.CatchType(handler);
    if (!machine.types().IsAssignable(caught, kThrowable)) {
      return machine.Fail("Catch type is not a subclass of Throwable",
                          "The handler catches {}", {caught.ToString()});
    }
  }
  if (machine.technique() == Technique::kInference) return;
  for (const LocalVariable variable : code.debug_tables().local_variables) {
    if (!is_range(variable.start_bci, variable.start_bci + variable.length)) {
      return machine.FailFormat("Illegal local variable table range at {}",
                                {variable.start_bci});
    }
  }
}

bool HasConstantOfRightKind(const Machine& machine, Instruction instruction) {
  const auto is = [&](Tag tag) {
    return machine.pool().TagAt(instruction.pool_index()) == tag;
  };
  switch (const Opcode opcode = instruction.opcode()) {
    case kLdc:
    case kLdcW:
    case kLdc2W: {
      const Type type = machine.ConstantType(instruction.pool_index());
      return type != kTop && type.takes_two_slots() == (opcode == kLdc2W);
    }
    case kGetstatic:
    case kPutstatic:
    case kGetfield:
    case kPutfield:
      return is(Tag::kFieldRef);
    case kInvokevirtual:
      return is(Tag::kMethodRef);
    case kInvokespecial:
    case kInvokestatic:
      return is(Tag::kMethodRef) || (is(Tag::kInterfaceMethodRef) &&
                                     machine.file().major_version >= kJava8);
    case kInvokeinterface:
      return is(Tag::kInterfaceMethodRef);
    case kInvokedynamic:
      return is(Tag::kInvokeDynamic);
    case kNew:
    case kAnewarray:
    case kMultianewarray:
    case kCheckcast:
    case kInstanceof:
      return is(Tag::kClass);
    default:
      return true;
  }
}

void CheckInvocation(Machine& machine, Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  const MemberRef callee = machine.pool().MemberRefAt(instruction.pool_index());
  if (callee.name.front() == '<' &&
      (opcode != kInvokespecial || callee.name != "<init>" ||
       ResultType(callee.descriptor) != BasicType::kVoid)) {
    machine.Fail("Illegal call to internal method", "It calls {}",
                 {callee.name});
  }
  // The VM passes arguments in an area of this size.
  const bool has_receiver = opcode != kInvokestatic && opcode != kInvokedynamic;
  const bool needs_count = opcode == kInvokeinterface ||
                           callee.descriptor.size() >= kMaxArgumentSlots / 2;
  const int slots =
      needs_count ? ParameterSlotCount(callee.descriptor) + has_receiver : 0;
  if (slots > kMaxArgumentSlots) {
    machine.Fail("Too many arguments in method call");
  }
  if (opcode == kInvokeinterface && instruction.U2(3) != slots << 8) {
    machine.Fail("Inconsistent args count operand in invokeinterface",
                 "The last two operand bytes must be {} and 0", {slots});
  }
  if (opcode == kInvokedynamic && instruction.U2(3) != 0) {
    machine.Fail(
        "Third and fourth operand bytes of invokedynamic must be zero");
  }
}

void CheckSwitch(Machine& machine, Instruction instruction) {
  for (uint32_t i = 1; (instruction.bci() + i) % 4 != 0; ++i) {
    if (instruction.U1(i) != 0 && machine.file().major_version < kJava7) {
      machine.Fail("Nonzero padding byte in lookupswitch or tableswitch");
    }
  }
  const Switch cases = instruction.AsSwitch();
  for (uint32_t i = 1; i < cases.size(); ++i) {
    if (cases.key(i - 1) >= cases.key(i)) {
      return machine.Fail("Bad lookupswitch instruction",
                          "Its keys do not ascend.");
    }
  }
}

void CheckOperands(Machine& machine, Instruction instruction) {
  const auto dimensions = [&] {
    return machine.ClassAt(instruction.pool_index()).dimensions();
  };
  const auto require = [&](bool holds, std::string_view problem) {
    if (!holds) machine.Fail(problem);
  };
  if (instruction.IsInvoke()) return CheckInvocation(machine, instruction);
  switch (instruction.opcode()) {
    case kTableswitch:
    case kLookupswitch:
      return CheckSwitch(machine, instruction);
    case kJsr:
    case kJsrW:
    case kRet:
      return require(
          machine.technique() == Technique::kInference,
          "Bad instruction: this class file version has no subroutines");
    case kGetfield:
    case kPutfield: {
      const uint16_t holder =
          machine.pool().FirstOperand(instruction.pool_index());
      return require(machine.pool().ClassNameAt(holder).front() != '[',
                     "Expecting reference to class, not to array");
    }
    case kNew:
      return require(dimensions() == 0, "Illegal new instruction");
    case kNewarray:
      return require(instruction.array_type() >= BasicType::kBoolean &&
                         instruction.array_type() <= BasicType::kLong,
                     "Illegal primitive array type");
    case kAnewarray:
      return require(
          dimensions() < kMaxArrayDimensions,
          "Illegal anewarray instruction, array has more than 255 dimensions");
    case kMultianewarray:
      return require(instruction.dimensions() > 0 &&
                         instruction.dimensions() <= dimensions(),
                     "Illegal dimension in multianewarray instruction");
    default:
      return;
  }
}

void CheckInstruction(Machine& machine, Instruction instruction) {
  machine.set_bci(instruction.bci());
  if (!HasConstantOfRightKind(machine, instruction)) {
    return machine.Fail("Illegal type at constant pool entry",
                        "Entry {} does not suit the instruction",
                        {instruction.pool_index()});
  }
  CheckOperands(machine, instruction);
  if (const std::optional access = instruction.local_access();
      access &&
      access->index + SlotCount(access->type) > machine.code().max_locals) {
    machine.Fail("Illegal local variable number", "Local index {} is invalid",
                 {access->index});
  }
  instruction.ForEachTarget([&machine](uint32_t target) {
    if (machine.IsInstruction(target)) return;
    machine.Fail("Illegal target of jump or branch",
                 "No instruction starts at {}", {static_cast<int32_t>(target)});
  });
}

}  // namespace

void CheckStaticConstraints(Machine& machine) {
  FindInstructions(machine);
  if (machine.ok()) CheckTables(machine);
  if (!machine.ok()) return;
  for (const Instruction instruction : Instructions(machine.code().bytecode)) {
    CheckInstruction(machine, instruction);
  }
}

}  // namespace tenon::classfile::verifier
