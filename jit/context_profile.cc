#include "jit/context_profile.h"

#include <cstddef>
#include <cstdint>
#include <numeric>

#include "base/mutex.h"

namespace tenon::jit {
namespace {

template <typename Map>
Map::mapped_type ValueOr(const Map& map, const typename Map::key_type& key,
                         typename Map::mapped_type otherwise) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : otherwise;
}

}  // namespace

void ClassCounts::Note(uint32_t class_index) {
  for (size_t i = 0; i < kMostClasses; ++i) {
    if (indices[i] == 0) indices[i] = class_index;
    if (indices[i] == class_index) {
      ++counts[i];
      return;
    }
  }
  ++others;
}

uint32_t ClassCounts::Total() const {
  return std::accumulate(counts.begin(), counts.end(), others + nulls);
}

ContextProfile::Context ContextProfile::Enter(Context caller, uint32_t bci,
                                              MethodHandle callee) {
  const MutexLock lock(mutex_);
  const auto fresh = static_cast<Context>(contexts_.size() + 1);
  return contexts_.try_emplace({caller, bci, callee}, fresh).first->second;
}

uint32_t& ContextProfile::EdgeCounter(Context context, uint32_t from_bci,
                                      uint32_t to_bci) {
  const MutexLock lock(mutex_);
  return edges_[{context, from_bci, to_bci}];
}

ClassCounts& ContextProfile::ClassCounter(Context context, uint32_t bci) {
  const MutexLock lock(mutex_);
  return classes_[{context, bci}];
}

ContextProfile::Context ContextProfile::Find(Context caller, uint32_t bci,
                                             MethodHandle callee) const {
  const MutexLock lock(mutex_);
  return ValueOr(contexts_, {caller, bci, callee}, Context::kNone);
}

uint32_t ContextProfile::EdgeCount(Context context, uint32_t from_bci,
                                   uint32_t to_bci) const {
  const MutexLock lock(mutex_);
  return ValueOr(edges_, {context, from_bci, to_bci}, 0);
}

ClassCounts ContextProfile::ClassesAt(Context context, uint32_t bci) const {
  const MutexLock lock(mutex_);
  return ValueOr(classes_, {context, bci}, {});
}

}  // namespace tenon::jit
