// Compiled frames as a debugger sees them: a part of vm/compiler/debugging.h.

#include "jit/runtime.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/frames/cached_boxes.h"
#include "vm/compilation/frames/frames.h"
#include "vm/compilation/frames/stop.h"
#include "vm/compiler/debugging.h"
#include "vm/core/special_accesses.h"
#include "vm/objects/objects.h"

namespace tenon::vm::compiler {
namespace {

using jit::Source;

// Reads the record up to the sources of the activation at `depth`, or with no
// depth up to the objects. Returns how many objects there are.
uint32_t SkipTo(jit::FrameRecord& record, std::optional<uint32_t> depth) {
  const jit::FrameRecord::Summary summary = record.ReadSummary();
  for (uint32_t i = 0; i < summary.scope_count; ++i) record.ReadScope();
  for (uint32_t i = 0; i < depth.value_or(summary.scope_count); ++i) {
    record.ForEachSource([](Source) {});
  }
  return summary.object_count;
}

// An absent box may be one that `valueOf` would have taken from its cache.
void UseCachedBoxes(const Frame& frame, Ref objects) {
  Stop stop(frame);
  SkipTo(stop.record, std::nullopt);
  for (int32_t i = 0; i < objects.length(); ++i) {
    BoxContent content = {};
    const auto note = [&](uint32_t, jit::Cell cell, Source source) {
      content = {cell, ValueOf(source, stop.code, frame.fp(), nullptr)};
    };
    if (!stop.record.ReadObject(note).is_box) continue;
    if (const Ref box = CachedBox(content)) SetElement(objects, i, box);
  }
}

}  // namespace

void InterpretFrames(Thread& thread) {
  DeoptimizeOnReturn(thread, [](const Code& /*code*/) { return true; });
}

void InterpretFrame(const Frame& frame) { DeoptimizeOnReturn(frame); }

std::vector<AbsentObject> AbsentObjectsOf(const Frame& frame) {
  Stop stop(frame);
  std::vector<AbsentObject> absent(SkipTo(stop.record, std::nullopt));
  for (AbsentObject& each : absent) {
    const jit::FrameRecord::Object object =
        stop.record.ReadObject([](uint32_t, jit::Cell, Source) {});
    each = {Unwrap(jit::ClassHandle{
                ValueOf(object.klass, stop.code, frame.fp(), nullptr)}),
            static_cast<int32_t>(object.length)};
  }
  return absent;
}

void FillObjects(const Frame& frame, Ref objects) {
  UseCachedBoxes(frame, objects);
  Stop stop(frame);
  SkipTo(stop.record, std::nullopt);
  for (int32_t i = 0; i < objects.length(); ++i) {
    stop.record.ReadObject([&](uint32_t offset, jit::Cell cell, Source source) {
      Slot value = Slot::Of(ValueOf(source, stop.code, frame.fp(), objects));
      if (cell == jit::Cell::kRef) {
        value = Slot::Of(LoadRoot(*value.reference()));
      }
      StoreValue(ElementAt(objects, i), offset, jit::BasicTypeOf(cell), value);
    });
  }
}

std::optional<Slot> LocalOf(const Frame& frame, int depth, uint32_t local,
                            Ref objects) {
  Stop stop(frame);
  SkipTo(stop.record, depth);
  std::optional<Slot> value;
  uint32_t slot = 0;
  stop.record.ForEachSource([&](Source source) {
    if (slot++ == local && (objects || source.kind != Source::Kind::kVirtual)) {
      value = Slot::Of(ValueOf(source, stop.code, frame.fp(), objects));
    }
  });
  return value;
}

}  // namespace tenon::vm::compiler
