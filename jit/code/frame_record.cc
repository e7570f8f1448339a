#include "jit/code/frame_record.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/graph.h"

namespace tenon::jit {
namespace {

size_t IndexOf(std::vector<MethodHandle>& methods, MethodHandle method) {
  const auto found = std::ranges::find(methods, method);
  if (found != methods.end()) return found - methods.begin();
  methods.push_back(method);
  return methods.size() - 1;
}

// Of the `count` locks that come below the newest `newer`.
size_t CountElided(std::span<const ElidedLock> locks, size_t newer,
                   size_t count) {
  size_t found = 0;
  for (size_t i = 0; i < locks.size(); ++i) {
    const size_t depth = locks[i].newer_locks + (locks.size() - 1 - i);
    if (depth >= newer && depth < newer + count) ++found;
  }
  return found;
}

}  // namespace

uint32_t WriteFrameRecord(CompiledMethod& method, uint32_t previous,
                          std::span<const uint32_t> reference_words, Trap trap,
                          const FrameState* state,
                          FunctionRef<Source(const Node*)> source_of) {
  std::vector<uint8_t>& bytes = method.records;
  const auto start = static_cast<uint32_t>(bytes.size());
  const auto write = [&](size_t number) {
    for (; number >= 0x80; number >>= 7) bytes.push_back(number | 0x80);
    bytes.push_back(number);
  };
  const auto write_place = [&](Source source) {
    write(size_t{source.index} << Source::kKindBits |
          static_cast<size_t>(source.kind));
  };
  const auto write_source = [&](const Node* value) {
    write_place(value != nullptr ? source_of(value) : Source{});
  };
  const Virtuals virtuals =
      state->virtuals != nullptr ? *state->virtuals : Virtuals{};
  write(reference_words.size());
  std::ranges::for_each(reference_words, write);
  write(static_cast<size_t>(trap));
  size_t depth = 0;
  for (const FrameState* s = state; s != nullptr; s = s->caller) ++depth;
  write(depth);
  write(virtuals.objects.size());
  write(virtuals.locks.size());
  size_t newer_locks = 0;
  for (const FrameState* s = state; s != nullptr; s = s->caller) {
    write(IndexOf(method.methods, s->method));
    write(s->bci);
    write(s->lock_count);
    write(CountElided(virtuals.locks, newer_locks, s->lock_count));
    newer_locks += s->lock_count;
    write(static_cast<size_t>(s->resume) << 2 |
          static_cast<size_t>(s->has_extra_lock) << 1 |
          static_cast<size_t>(s->has_handler));
  }
  for (const FrameState* s = state; s != nullptr; s = s->caller) {
    write(s->values.size());
    std::ranges::for_each(s->values, write_source);
  }
  for (const VirtualObject& object : virtuals.objects) {
    write_source(object.klass);
    write(object.length);
    write(object.is_box ? 1 : 0);
    const bool has_lanes =
        !object.fields.empty() && object.fields[0].lane_size != 0;
    const uint32_t repeats = has_lanes ? object.length : 1;
    write(object.fields.size() * repeats);
    for (const auto& [offset, cell, value, lane_size] : object.fields) {
      const Source first = source_of(value);
      for (uint32_t lane = 0; lane < repeats; ++lane) {
        write(offset + (lane << SizeShift(cell)));
        write(static_cast<size_t>(cell));
        write_place({first.kind, first.index - lane * lane_size});
      }
    }
  }
  for (const ElidedLock& lock : virtuals.locks) {
    write_source(lock.object);
    write(lock.newer_locks);
  }
  const std::span<const uint8_t> all = bytes;
  if (!std::ranges::equal(all.subspan(previous, start - previous),
                          all.subspan(start))) {
    return start;
  }
  bytes.resize(start);
  return previous;
}

}  // namespace tenon::jit
