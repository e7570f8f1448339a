#include "vm/signals/mapping_faults.h"

#include <dlfcn.h>
#include <unwind.h>

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "vm/compiler/compiler.h"
#include "vm/core/frame.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"
#include "vm/objects/exceptions.h"

namespace tenon::vm {
namespace {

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

}  // namespace

bool RecoverFromMappingFault(ucontext_t& context) {
  Thread* thread = Thread::Current();
  if (thread == nullptr) return false;
  greg_t* registers = context.uc_mcontext.gregs;
  const Address pc(static_cast<uintptr_t>(registers[REG_RIP]));
  if (const Address stub = compiler::StubForFaultAt(pc); !stub.is_null()) {
    registers[REG_RSP] -= sizeof(pc);
    *Address(static_cast<uintptr_t>(registers[REG_RSP])).As<Address>() =
        pc + Bytes(1);
    registers[REG_RIP] = static_cast<greg_t>(stub.value());
    return true;
  }
  if (IsCompiled(pc)) return false;
  const bool is_running = thread->state == Thread::State::kRunning;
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
  registers[REG_RIP] = has_exit_frame
                           ? reinterpret_cast<greg_t>(ThrowMappingFault)
                           : reinterpret_cast<greg_t>(compiler::Decline);
  return true;
}

void ThrowMappingFault(Thread& thread) {
  if (thread.state == Thread::State::kSafe) thread.BecomeRunning();
  Throw(thread, Throwable::kInternalError,
        "a fault occurred in an unsafe memory access operation");
}

}  // namespace tenon::vm
