// How the files of this package read a compiled frame.

#ifndef TENON_VM_COMPILATION_FRAMES_STOP_H_
#define TENON_VM_COMPILATION_FRAMES_STOP_H_

#include <cstdint>

#include "base/units.h"
#include "jit/code/code_cache.h"
#include "jit/code/compiled_method.h"
#include "jit/code/frame_record.h"
#include "vm/compilation/code/code.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/frames/frames.h"
#include "vm/core/frame.h"

namespace tenon::vm::compiler {

template <typename T>
T& WordOf(Address fp, uint32_t word) {
  return *reinterpret_cast<T*>(fp.As<char>() + jit::OffsetOfWord(word));
}

inline Address& OriginalReturn(Address fp) {
  return WordOf<Address>(fp, jit::kOriginalReturnWord);
}

inline bool IsRedirected(const Frame& frame) {
  return frame.pc() == Address(tenon_deoptimize_on_return);
}

// A compiled frame, at one of its safepoints.
struct Stop {
  explicit Stop(const Frame& frame)
      : Stop(IsRedirected(frame) ? OriginalReturn(frame.fp()) : frame.pc()) {}
  explicit Stop(Address pc) : Stop(PlaceOf(pc)) {}
  explicit Stop(jit::CodeCache::Place place)
      : code(static_cast<Code&>(place.code)),
        safepoint(place.safepoint),
        record(code.method(), safepoint) {}

  Code& code;
  const jit::Safepoint& safepoint;
  jit::FrameRecord record;
};

// `objects` has the virtual ones. If it is null, so are they.
uint64_t ValueOf(jit::Source source, const Code& code, Address fp, Ref objects);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_FRAMES_STOP_H_
