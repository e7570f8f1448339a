// Verification by type checking (JVMS 4.10.1).
#include <cstdint>
#include <span>
#include <string_view>

#include "classfile/verifier/passes.h"
#include "classfile/verifier/stack_map_table.h"

namespace tenon::classfile::verifier {
namespace {

class TypeChecker {
 public:
  explicit TypeChecker(Machine& machine)
      : machine_(machine), frame_(machine.frame()), table_(machine) {}

  void Run() {
    auto next_entry = table_.entries().begin();
    bool is_reached = true;  // From the instruction before.
    for (const Instruction instruction :
         Instructions(machine_.code().bytecode)) {
      if (!machine_.ok()) return;
      const uint32_t bci = instruction.bci();
      machine_.set_bci(bci);
      const bool has_entry =
          next_entry != table_.entries().end() && next_entry->bci == bci;
      if (has_entry) {
        if (is_reached) {
          CheckFlow(frame_.stack, bci,
                    "Instruction type does not match stack map");
        }
        Adopt(*next_entry++);
      } else if (!is_reached) {
        return machine_.Fail("Expecting a stack map frame",
                             "The instruction before does not lead here.");
      }
      CheckHandlers(bci, machine_.TakeLocalsChanged() || has_entry);
      machine_.Execute(instruction);
      // A constructor that throws leaves its object neither new nor whole, so
      // a handler must suit the locals both before and after the call.
      if (instruction.opcode() == Opcode::kInvokespecial &&
          machine_.locals_changed()) {
        CheckHandlers(bci, true);
      }
      instruction.ForEachTarget([this](uint32_t target) {
        CheckFlow(frame_.stack, target,
                  "Inconsistent stackmap frames at branch target");
      });
      is_reached = instruction.FallsThrough();
    }
    if (is_reached) machine_.Fail("Control flow falls through code end");
  }

 private:
  void Adopt(const StackMapTable::Entry& entry) {
    const std::span locals = table_.TypesIn(entry.locals);
    const std::span stack = table_.TypesIn(entry.stack);
    frame_.locals.assign(locals.begin(), locals.end());
    frame_.stack.assign(stack.begin(), stack.end());
    frame_.this_is_uninitialized = entry.this_is_uninitialized;
  }

  // While the locals stay as they are, a handler needs checking only once.
  void CheckHandlers(uint32_t bci, bool locals_changed) {
    for (const ExceptionHandler handler : machine_.code().exception_table) {
      if (locals_changed ? !handler.Covers(bci) : handler.start_bci != bci) {
        continue;
      }
      const Type caught = machine_.CatchType(handler);
      CheckFlow({&caught, 1}, handler.handler_bci,
                "Stack map does not match the one at exception handler");
    }
  }

  // Checks the current locals, with `stack`, against the map at `target`.
  void CheckFlow(std::span<const Type> stack, uint32_t target,
                 std::string_view problem) {
    if (!machine_.ok()) return;
    const StackMapTable::Entry* entry = table_.Find(target);
    if (entry == nullptr) {
      return machine_.Fail("Expecting a stackmap frame at branch target",
                           "There is none at {}", {target});
    }
    if (stack.size() != entry->stack.size) {
      return machine_.Fail(problem,
                           "The stack has {} slots, but {} in the map at {}",
                           {stack.size(), entry->stack.size, target});
    }
    const auto check = [&](std::string_view part, std::span<const Type> found,
                           std::span<const Type> wanted) {
      for (size_t i = 0; i < wanted.size(); ++i) {
        const Type type = i < found.size() ? found[i] : kTop;
        if (machine_.types().IsAssignable(type, wanted[i])) continue;
        return machine_.Fail(
            problem,
            "Type {} in {}[{}] is not assignable to {} in the map at {}",
            {type.ToString(), part, i, wanted[i].ToString(), target});
      }
    };
    check("locals", frame_.locals, table_.TypesIn(entry->locals));
    check("stack", stack, table_.TypesIn(entry->stack));
    if (frame_.this_is_uninitialized && !entry->this_is_uninitialized) {
      machine_.Fail(problem,
                    "The map at {} forgets that 'this' is uninitialized",
                    {target});
    }
  }

  Machine& machine_;
  Frame& frame_;
  const StackMapTable table_;
};

}  // namespace

void CheckTypes(Machine& machine) { TypeChecker(machine).Run(); }

}  // namespace tenon::classfile::verifier
