#include "vm/objects/backtrace.h"

#include "vm/objects/known.h"

namespace tenon::vm {

Ref Backtrace::New(Thread& thread, int32_t frames, int32_t anchors) {
  const Local words(thread, NewArray(thread, BasicType::kLong, frames));
  if (!words || anchors == 0) return *words;
  const Ref both = NewArrayOf(thread, known::object.IfLoaded(), 1 + anchors);
  if (both) SetElement(both, 0, *words);
  return both;
}

}  // namespace tenon::vm
