#include "vm/compiler/observation.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "jit/code/frame_record.h"
#include "jit/code/origins.h"
#include "jit/ir/text.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/events.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/frames/stop.h"

namespace tenon::vm::compiler {
namespace {

// `push rbp; mov rbp, rsp`, which only a count and a test of the stack precede.
constexpr std::string_view kEnter = "\x55\x48\x89\xe5";
constexpr size_t kLongestPrologue = 64;
constexpr uint8_t kReturn = 0xc3;

const Code* CodeAt(Address pc) {
  const Registry* all = registry;
  if (all == nullptr || all->cache == nullptr) return nullptr;
  return static_cast<const Code*>(all->cache->CodeAt(pc));
}

void Describe(const Code& code, Address pc, ActivationVisitor visit) {
  const jit::OriginReader origins(code.method());
  std::optional<jit::CodeOrigin> origin =
      origins.At(static_cast<uint32_t>((pc - code.entry()).count()));
  if (!origin) visit({code.source->method, 0}, false);
  while (origin) {
    const JavaFrame activation = {Unwrap(origins.MethodOf(*origin)),
                                  origin->bci};
    origin = origins.CallerOf(*origin);
    visit(activation, origin.has_value());
  }
}

}  // namespace

Framing FramingAt(Address pc) {
  const Code* code = CodeAt(pc);
  if (code == nullptr) return Framing::kNotCompiled;
  const size_t push =
      std::string_view(code->entry().As<char>(),
                       std::min(code->size().count(), kLongestPrologue))
          .find(kEnter);
  const size_t offset = (pc - code->entry()).count();
  if (*pc.As<uint8_t>() == kReturn) return Framing::kNone;
  if (push == std::string_view::npos) return Framing::kWhole;
  if (offset <= push) return Framing::kNone;
  return offset == push + 1 ? Framing::kPushed : Framing::kWhole;
}

void DescribeInstruction(Address pc, ActivationVisitor visit) {
  Describe(*CodeAt(pc), pc, visit);
}

bool DescribeReturn(Address pc, Address fp, ActivationVisitor visit) {
  if (pc == Address(tenon_deoptimize_on_return)) pc = OriginalReturn(fp);
  const Address call(pc.value() - 1);
  const Code* code = CodeAt(call);
  if (code == nullptr) return false;
  const auto place = registry.load()->cache->TryFind(pc);
  if (!place) {
    Describe(*code, call, visit);  // It has called a leaf.
    return true;
  }
  jit::FrameRecord record(code->method(), place->safepoint);
  for (uint32_t left = record.ReadSummary().scope_count; left > 0; --left) {
    const jit::Scope scope = record.ReadScope();
    visit({Unwrap(scope.method), scope.bci}, left > 1);
  }
  return true;
}

void AnnounceDeoptimizations() {
  code_events.trapped.Listen([](Code& code, jit::Trap trap) {
    compiler_events.deoptimized.Post(
        *Thread::Current(), {code.number, code.is_quick, jit::NameOf(trap)});
  });
}

}  // namespace tenon::vm::compiler
