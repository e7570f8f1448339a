#include "vm/core/mapping_faults.h"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>

#include "vm/core/exceptions.h"
#include "vm/core/frame.h"
#include "vm/core/method_code.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"

namespace tenon::vm {
namespace {

bool IsOneOf(uint8_t byte, std::initializer_list<uint8_t> choices) {
  return std::ranges::find(choices, byte) != choices.end();
}

// `map` is 0 for a one-byte opcode, and 1, 2 or 3 after 0f, 0f38 or 0f3a.
size_t SizeOfImmediate(int map, uint8_t opcode, uint8_t operand_byte,
                       size_t full_size) {
  if (map == 1) return IsOneOf(opcode, {0x70, 0xba, 0xc2, 0xc4, 0xc6}) ? 1 : 0;
  if (map != 0) return map == 3 ? 1 : 0;
  const bool is_test = (operand_byte & 0x38) == 0;
  if (IsOneOf(opcode, {0x69, 0x81, 0xc7}) || (opcode == 0xf7 && is_test)) {
    return full_size;
  }
  return IsOneOf(opcode, {0x6b, 0x80, 0x83, 0xc0, 0xc1, 0xc6}) ||
                 (opcode == 0xf6 && is_test)
             ? 1
             : 0;
}

// The instruction at `at` has a memory operand, and no EVEX prefix.
const uint8_t* NextInstruction(const uint8_t* at) {
  size_t full_size = 4;
  for (; IsOneOf(*at, {0x66, 0xf0, 0xf2, 0xf3}); ++at) {
    if (*at == 0x66) full_size = 2;
  }
  if ((*at & 0xf0) == 0x40) ++at;  // REX
  int map = 0;
  if (*at == 0xc4 || *at == 0xc5) {  // VEX
    map = *at == 0xc4 ? at[1] & 0x1f : 1;
    at += *at == 0xc4 ? 3 : 2;
  } else if (*at == 0x0f) {
    map = at[1] == 0x38 ? 2 : at[1] == 0x3a ? 3 : 1;
    at += map == 1 ? 1 : 2;
  }
  const uint8_t opcode = *at++;
  const uint8_t operand_byte = *at++;
  const int mode = operand_byte >> 6;
  const int base = ((operand_byte & 7) == 4 ? *at++ : operand_byte) & 7;
  const size_t displacement = mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
  return at + displacement +
         SizeOfImmediate(map, opcode, operand_byte, full_size);
}

bool IsCompiled(Address pc) {
  Dl_info library;
  return dladdr(pc.As(), &library) == 0;
}

bool IsInStubs(Address pc) {
  return pc >= Address(tenon_interpreter_entry) &&
         pc < Address(tenon_stubs_end);
}

bool IsInUnsafeMethod(const Thread& thread) {
  const Frame top = Frame::Top(thread);
  return top && top.kind() == Frame::Kind::kNative &&
         top.At<Method*>(Frame::kNativeMethodOffset)->holder->name->view() ==
             "jdk/internal/misc/Unsafe";
}

// The registers that a callee preserves: DWARF's numbers, and the context's.
constexpr std::array<std::pair<int, int>, 6> kPreserved = {{{3, REG_RBX},
                                                            {6, REG_RBP},
                                                            {12, REG_R12},
                                                            {13, REG_R13},
                                                            {14, REG_R14},
                                                            {15, REG_R15}}};

// The newest call from generated code to C, as it was when the callee began.
struct CallToC {
  Address return_address;
  Address sp;
  std::array<uintptr_t, kPreserved.size()> preserved = {};
};

std::optional<CallToC> FindCallToC() {
  std::optional<CallToC> call;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* result) {
        const Address pc(_Unwind_GetIP(frame));
        if (pc.is_null()) return _URC_END_OF_STACK;
        if (!IsInStubs(pc) && !IsCompiled(pc)) return _URC_NO_REASON;
        CallToC found = {pc,
                         Address(_Unwind_GetCFA(frame)) - Bytes(sizeof(pc))};
        for (size_t i = 0; i < kPreserved.size(); ++i) {
          found.preserved[i] = _Unwind_GetGR(frame, kPreserved[i].first);
        }
        *static_cast<std::optional<CallToC>*>(result) = found;
        return _URC_END_OF_STACK;
      },
      &call);
  return call;
}

void ThrowNow(Thread& thread) {
  if (thread.state == Thread::State::kSafe) thread.BecomeRunning();
  thread.has_faulted = false;
  Throw(thread, Throwable::kInternalError,
        "a fault occurred in an unsafe memory access operation");
}

void ThrowAtNextPoll(Thread& thread) {
  thread.has_faulted = true;
  thread.stack_limit = Thread::kStopLimit;
}

// A synchronized method may throw only once it has its lock.
bool IsAboutToLock(const Frame& frame) {
  return frame.kind() == Frame::Kind::kInterpreted &&
         frame.code()->is_synchronized && frame.lock_count() == 0;
}

}  // namespace

bool RecoverFromMappingFault(ucontext_t& context) {
  Thread* thread = Thread::Current();
  if (thread == nullptr) return false;
  greg_t* registers = context.uc_mcontext.gregs;
  const Address pc(static_cast<uintptr_t>(registers[REG_RIP]));
  const bool is_running = thread->state == Thread::State::kRunning;
  if (IsCompiled(pc)) {
    if (!is_running) return false;
    registers[REG_RIP] =
        reinterpret_cast<greg_t>(NextInstruction(pc.As<uint8_t>()));
    ThrowAtNextPoll(*thread);
    return true;
  }
  const std::optional<CallToC> call = FindCallToC();
  if (!call || IsInStubs(pc)) return false;
  const bool has_exit_frame = IsInStubs(call->return_address);
  if (has_exit_frame ? !IsInUnsafeMethod(*thread) : !is_running) return false;
  // Another function takes the callee's place.
  for (size_t i = 0; i < kPreserved.size(); ++i) {
    registers[kPreserved[i].second] = static_cast<greg_t>(call->preserved[i]);
  }
  registers[REG_RSP] = static_cast<greg_t>(call->sp.value());
  registers[REG_RDI] = reinterpret_cast<greg_t>(thread);
  registers[REG_RIP] =
      reinterpret_cast<greg_t>(has_exit_frame ? ThrowNow : ThrowAtNextPoll);
  return true;
}

void PollFromJava(Thread& thread) {
  thread.Poll();
  if (thread.has_faulted && !IsAboutToLock(Frame::Top(thread))) {
    ThrowNow(thread);
  }
}

}  // namespace tenon::vm
