// Which exception handlers cover each instruction of a method, without a search
// of the whole table for each.
#ifndef TENON_JIT_FRONTEND_HANDLER_MAP_H_
#define TENON_JIT_FRONTEND_HANDLER_MAP_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "classfile/class_file.h"

namespace tenon::jit {

class HandlerMap {
 public:
  explicit HandlerMap(const classfile::Code& code) {
    for (const classfile::ExceptionHandler handler : code.exception_table) {
      bounds_.insert(bounds_.end(), {handler.start_bci, handler.end_bci});
    }
    std::ranges::sort(bounds_);
    bounds_.erase(std::ranges::unique(bounds_).begin(), bounds_.end());
    stretches_.resize(bounds_.size());
    for (const classfile::ExceptionHandler handler : code.exception_table) {
      for (size_t i = BoundsUpTo(handler.start_bci) - 1;
           bounds_[i] < handler.end_bci; ++i) {
        stretches_[i].push_back(handler);
      }
    }
  }

  // In the order of the table.
  std::span<const classfile::ExceptionHandler> At(uint32_t bci) const {
    const size_t count = BoundsUpTo(bci);
    if (count == 0) return {};
    return stretches_[count - 1];
  }

 private:
  size_t BoundsUpTo(uint32_t bci) const {
    return std::ranges::upper_bound(bounds_, bci) - bounds_.begin();
  }

  std::vector<uint32_t> bounds_;  // Where some handler's range begins or ends.
  std::vector<std::vector<classfile::ExceptionHandler>>
      stretches_;  // From each bound on.
};

}  // namespace tenon::jit

#endif  // TENON_JIT_FRONTEND_HANDLER_MAP_H_
