// Plain values and arrays, end to end and each aligned to 8 bytes.

#ifndef TENON_VM_COMPILATION_REUSE_WORDS_H_
#define TENON_VM_COMPILATION_REUSE_WORDS_H_

#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/units.h"

namespace tenon::vm::compiler {

class WordWriter {
 public:
  template <typename T>
  void Put(const T& value) {
    Append(&value, 1);
  }
  template <std::ranges::contiguous_range Range>
  void PutArray(const Range& range) {
    Put(uint64_t{range.size()});
    Append(range.data(), range.size());
  }

  size_t size() const { return bytes_.size(); }
  std::string Take() { return std::move(bytes_); }

 private:
  template <typename T>
  void Append(const T* values, size_t count) {
    static_assert(std::has_unique_object_representations_v<T>,
                  "Padding would carry this process's memory out.");
    bytes_.append(reinterpret_cast<const char*>(values), count * sizeof(T));
    bytes_.resize(AlignUp(bytes_.size(), sizeof(uint64_t)));
  }

  std::string bytes_;
};

// Of what a WordWriter wrote, and an archive's checksum has vouched for.
class WordReader {
 public:
  explicit WordReader(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  template <typename T>
  const T& Get() {
    return Take<T>(1).front();
  }
  template <typename T>
  std::span<const T> GetArray() {
    return Take<T>(Get<uint64_t>());
  }
  std::string_view GetText() {
    const std::span<const char> text = GetArray<char>();
    return {text.data(), text.size()};
  }

 private:
  template <typename T>
  std::span<const T> Take(size_t count) {
    const auto* first = reinterpret_cast<const T*>(rest_.data());
    rest_.remove_prefix(AlignUp(count * sizeof(T), sizeof(uint64_t)));
    return {first, count};
  }

  std::string_view rest_;
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_WORDS_H_
