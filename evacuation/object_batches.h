#ifndef TENON_EVACUATION_OBJECT_BATCHES_H_
#define TENON_EVACUATION_OBJECT_BATCHES_H_

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <vector>

#include "heap/object.h"

namespace tenon::evacuation {

// The objects that one worker notes for all to deal with later. However many
// they are, no step of filling, sharing or freeing it takes long.
class ObjectBatches {
 public:
  using Batch = std::vector<heap::Object>;  // Never empty.

  void Add(heap::Object object) {
    constexpr size_t kBatchSize = 512;
    if (batches_.empty() || batches_.back().size() == kBatchSize) {
      batches_.emplace_back().reserve(kBatchSize);
    }
    batches_.back().push_back(object);
  }

  template <typename Predicate>
  bool HasAny(const Predicate& is_wanted) const {
    return std::ranges::any_of(batches_, [&](const Batch& batch) {
      return std::ranges::any_of(batch, is_wanted);
    });
  }

  void MoveTo(std::vector<Batch>& all) {
    std::ranges::move(batches_, std::back_inserter(all));
    Clear();
  }
  void Clear() { batches_.clear(); }

 private:
  std::vector<Batch> batches_;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_OBJECT_BATCHES_H_
