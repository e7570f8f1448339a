#include "vm/management/counter_image.h"

#include <array>
#include <atomic>
#include <cstring>

namespace tenon::vm::management {
namespace {

// For a text that changes, with its final zero.
constexpr size_t kRoomForText = 80;

struct Header {
  std::array<uint8_t, 4> magic = {0xca, 0xfe, 0xc0, 0xc0};
  bool is_little_endian = true;
  uint8_t major_version = 2;
  uint8_t minor_version = 0;
  bool is_ready = true;
  uint32_t used = 0;
  uint32_t overflow = 0;
  int64_t time_of_last_entry = 0;
  uint32_t first_entry = sizeof(Header);
  uint32_t entry_count = 0;
};

// Its offsets are from its own start.
struct Entry {
  uint32_t size;
  uint32_t name_offset;
  uint32_t text_size;  // 0 for a number.
  char type;
  bool is_supported;
  Counter::Unit unit;
  Counter::Change change;
  uint32_t value_offset;
};

}  // namespace

CounterImage::CounterImage(std::span<const Counter> constants,
                           std::span<const Counter> changing)
    : bytes_(sizeof(Header), '\0') {
  for (const Counter& counter : constants) Append(counter);
  offsets_.reserve(changing.size());
  for (const Counter& counter : changing) offsets_.push_back(Append(counter));
  const Header header = {
      .used = static_cast<uint32_t>(bytes_.size()),
      .entry_count = static_cast<uint32_t>(constants.size() + changing.size())};
  std::memcpy(bytes_.data(), &header, sizeof(header));
  bytes_.resize(Bytes(bytes_.size()).AlignUp(kPageSize).count());
}

size_t CounterImage::Append(const Counter& counter) {
  const auto* text = std::get_if<std::string>(&counter.value);
  size_t text_size = 0;
  if (text != nullptr) {
    text_size = counter.change == Counter::Change::kNever ? text->size() + 1
                                                          : kRoomForText;
  }
  const size_t value_offset =
      AlignUp(sizeof(Entry) + counter.name.size() + 1, sizeof(int64_t));
  const size_t size =
      value_offset + AlignUp(text != nullptr ? text_size : 1, sizeof(int64_t));
  const Entry entry = {.size = static_cast<uint32_t>(size),
                       .name_offset = sizeof(Entry),
                       .text_size = static_cast<uint32_t>(text_size),
                       .type = text != nullptr ? 'B' : 'J',
                       .is_supported = counter.name.starts_with("java."),
                       .unit = counter.unit,
                       .change = counter.change,
                       .value_offset = static_cast<uint32_t>(value_offset)};
  const size_t start = bytes_.size();
  bytes_.resize(start + size);
  char* place = &bytes_[start];
  std::memcpy(place, &entry, sizeof(entry));
  counter.name.copy(place + sizeof(entry), counter.name.size());
  if (text != nullptr) {
    text->copy(place + value_offset, text_size - 1);
  } else {
    std::memcpy(place + value_offset, std::get_if<int64_t>(&counter.value),
                sizeof(int64_t));
  }
  return start + value_offset;
}

// What has not changed is not written, which keeps its page clean.
void CounterImage::Update(Address copy,
                          std::span<const Counter> changing) const {
  for (size_t i = 0; i < changing.size(); ++i) {
    const Address place = copy + Bytes(offsets_[i]);
    if (const auto* number = std::get_if<int64_t>(&changing[i].value)) {
      auto& shared = *place.As<std::atomic<int64_t>>();
      if (shared != *number) shared = *number;
    } else if (const auto* text = std::get_if<std::string>(&changing[i].value);
               std::strncmp(place.As<char>(), text->c_str(), kRoomForText) !=
               0) {
      std::strncpy(place.As<char>(), text->c_str(), kRoomForText - 1);
    }
  }
}

}  // namespace tenon::vm::management
