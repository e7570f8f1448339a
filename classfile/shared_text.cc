#include "classfile/shared_text.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace tenon::classfile {
namespace {

constexpr size_t kPoolSizeOffset = 8;
constexpr size_t kPoolOffset = 10;
constexpr uint8_t kUtf8 = static_cast<uint8_t>(Tag::kUtf8);
constexpr size_t kUtf8HeadSize = 3;
// A shorter text, where it is not shared after all, costs more than it saves.
constexpr size_t kShortestShared = 16;

uint32_t IndicesTakenBy(uint8_t tag) {
  return Tag{tag} == Tag::kLong || Tag{tag} == Tag::kDouble ? 2 : 1;
}

// Returns false at the first fault.
template <typename Visit>
bool ForEachLongText(ByteSpan original, const Visit& visit) {
  if (original.size() < kPoolOffset) return false;
  const uint32_t count = ReadU2(&original[kPoolSizeOffset]);
  ByteSpan rest = original.subspan(kPoolOffset);
  for (uint32_t index = 1; index < count;) {
    if (rest.size() < kUtf8HeadSize) return false;
    const uint8_t tag = rest[0];
    const size_t length = tag == kUtf8 ? ReadU2(&rest[1]) : 0;
    const size_t size = kEntryShapes[tag].size + length;
    if (size == 0 || size > rest.size()) return false;
    if (length >= kShortestShared) {
      visit(std::string_view(
          reinterpret_cast<const char*>(&rest[kUtf8HeadSize]), length));
    }
    rest = rest.subspan(size);
    index += IndicesTakenBy(tag);
  }
  return true;
}

// Calls `visit(entry, symbol)`.
template <typename Visit>
void ForEachSharedText(const uint8_t* shared, const Visit& visit) {
  const uint32_t count = ReadU2(shared + kPoolSizeOffset);
  const uint8_t* at = shared + kPoolOffset;
  for (uint32_t index = 1; index < count;) {
    const uint8_t tag = *at;
    if (tag == kSharedUtf8) {
      visit(at, ReadSharedText(at + 1));
      at += kSharedEntrySize;
    } else {
      at += kEntryShapes[tag].size + (tag == kUtf8 ? ReadU2(at + 1) : 0);
    }
    index += IndicesTakenBy(tag);
  }
}

}  // namespace

std::optional<size_t> MeasureSharing(
    ByteSpan original, FunctionRef<void(std::string_view)> visit) {
  size_t size = original.size();
  const auto note = [&](std::string_view text) {
    size -= kUtf8HeadSize + text.size() - kSharedEntrySize;
    visit(text);
  };
  return ForEachLongText(original, note) ? std::optional(size) : std::nullopt;
}

ByteSpan ShareText(ByteSpan original, SymbolTable& symbols, Arena& arena) {
  const std::optional<size_t> size =
      MeasureSharing(original, [](std::string_view /*text*/) {});
  if (!size) return {};
  const std::span<uint8_t> shared = arena.NewArray<uint8_t>(*size);
  const uint8_t* from = original.data();
  uint8_t* to = shared.data();
  std::array<std::string_view, SymbolTable::kMostAtOnce> texts;
  size_t count = 0;
  const auto write_batch = [&] {
    std::array<const Symbol*, SymbolTable::kMostAtOnce> held;
    symbols.HoldAll(std::span(texts).first(count), held);
    for (size_t i = 0; i < count; ++i) {
      const auto* text = reinterpret_cast<const uint8_t*>(texts[i].data());
      to = std::copy(from, text - kUtf8HeadSize, to);
      const uintptr_t address = Address(held[i]).value();
      *to = kSharedUtf8;
      std::memcpy(to + 1, &address, sizeof(address));
      to += kSharedEntrySize;
      from = text + texts[i].size();
    }
    count = 0;
  };
  ForEachLongText(original, [&](std::string_view text) {
    texts[count++] = text;
    if (count == texts.size()) write_batch();
  });
  write_batch();
  std::copy(from, original.data() + original.size(), to);
  return shared;
}

std::string RestoreText(ByteSpan shared) {
  std::string original;
  const uint8_t* from = shared.data();
  const auto copy_up_to = [&](const uint8_t* end) {
    original.append(reinterpret_cast<const char*>(from), end - from);
  };
  ForEachSharedText(from, [&](const uint8_t* entry, const Symbol* symbol) {
    copy_up_to(entry);
    const std::string_view text = symbol->view();
    original += {kUtf8, static_cast<char>(text.size() >> 8),
                 static_cast<char>(text.size())};
    original += text;
    from = entry + kSharedEntrySize;
  });
  copy_up_to(shared.data() + shared.size());
  return original;
}

void ReleaseText(const uint8_t* shared, SymbolTable& symbols) {
  ForEachSharedText(shared,
                    [&](const uint8_t* /*entry*/, const Symbol* symbol) {
                      symbols.Release(symbol);
                    });
}

}  // namespace tenon::classfile
