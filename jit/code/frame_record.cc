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
  write(reference_words.size());
  std::ranges::for_each(reference_words, write);
  write(static_cast<size_t>(trap));
  size_t depth = 0;
  for (const FrameState* s = state; s != nullptr; s = s->caller) ++depth;
  write(depth);
  for (const FrameState* s = state; s != nullptr; s = s->caller) {
    write(IndexOf(method.methods, s->method));
    write(s->bci);
    write(s->lock_count);
    write(static_cast<size_t>(s->resume) << 1 |
          static_cast<size_t>(s->has_handler));
  }
  for (const FrameState* s = state; s != nullptr; s = s->caller) {
    write(s->values.size());
    for (const Node* value : s->values) {
      const Source source = value != nullptr ? source_of(value) : Source{};
      write(size_t{source.index} << 2 | static_cast<size_t>(source.kind));
    }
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
