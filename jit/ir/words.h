// The words of the text form, each list in the order of its enumeration.

#ifndef TENON_JIT_IR_WORDS_H_
#define TENON_JIT_IR_WORDS_H_

#include <span>

#include "jit/handles.h"
#include "jit/ir/opcodes.h"

namespace tenon::jit::words {

using List = std::span<const char* const>;

inline constexpr const char* kOps[] = {
#define TENON_JIT_OP(name, text, traits) text,
    TENON_JIT_OPS(TENON_JIT_OP)
#undef TENON_JIT_OP
};
inline constexpr const char* kConditions[] = {
#define TENON_JIT_CONDITION(name, text, negation, negation_text) \
  text, negation_text,
    TENON_JIT_CONDITIONS(TENON_JIT_CONDITION)
#undef TENON_JIT_CONDITION
};
inline constexpr const char* kEntries[] = {
#define TENON_JIT_ENTRY(name) #name,
    TENON_JIT_ENTRIES(TENON_JIT_ENTRY)
#undef TENON_JIT_ENTRY
};
inline constexpr const char* kTypes[] = {"void",  "int",    "long",
                                         "float", "double", "ref"};
inline constexpr const char* kCells[] = {"boolean", "byte",   "char",
                                         "short",   "int",    "long",
                                         "float",   "double", "ref"};
inline constexpr const char* kFlags[] = {
    "non_null",    "exact",        "immutable",     "unsafe",     "barrier",
    "weak",        "initializing", "nullable_base", "bit",        "element",
    "peek",        "bulk_data",    "final",         "reads_only", "recursive",
    "of_non_null", "traces"};
inline constexpr const char* kOrderings[] = {"plain", "opaque", "acquire",
                                             "release", "volatile"};
inline constexpr const char* kFences[] = {"store_store", "release", "acquire",
                                          "full", "pause"};
inline constexpr const char* kTraps[] = {
    "unresolved", "unreached", "check",     "receiver", "intrinsic",  "loop",
    "bold_loop",  "exception", "irregular", "stress",   "outer_loop", "fault"};
inline constexpr const char* kResumes[] = {"execute", "after_call", "throw"};

constexpr bool HasCell(Op op) {
  return op == Op::kNarrow || op == Op::kNewArray || op == Op::kBox ||
         op == Op::kVectorBox || op == Op::kAddressOf || IsAccess(op);
}

// The words for the values of an operation's `imm`, if it is an enumerator.
constexpr List ForImmediate(Op op) {
  if (op == Op::kGuard || op == Op::kDeoptimize) return kTraps;
  if (op == Op::kFence) return kFences;
  if (op == Op::kCompareLanes) return kConditions;
  if (op >= Op::kCallRuntime && op <= Op::kCallStub) return kEntries;
  return {};
}

}  // namespace tenon::jit::words

#endif  // TENON_JIT_IR_WORDS_H_
