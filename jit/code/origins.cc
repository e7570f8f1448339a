#include "jit/code/origins.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "jit/ir/graph.h"

namespace tenon::jit {
namespace {

constexpr uint32_t kPartsOfScope = 3;
constexpr uint16_t kNoCaller = UINT16_MAX;
// The scopes of one origin may come on top of this.
constexpr size_t kMostScopes = 60'000;

void WriteNumber(std::vector<uint8_t>& bytes, uint32_t number) {
  for (; number >= 0x80; number >>= 7) bytes.push_back(number | 0x80);
  bytes.push_back(number);
}

uint32_t ReadNumber(const uint8_t*& at) {
  uint32_t number = 0;
  for (int shift = 0;; shift += 7) {
    const uint32_t byte = *at++;
    number |= (byte & 0x7f) << shift;
    if (byte < 0x80) return number;
  }
}

}  // namespace

void OriginWriter::Note(uint32_t offset, const Origin* origin) {
  if (origin == nullptr || origin == origin_) return;
  if (offset != offset_) WriteRun();
  origin_ = origin;
  offset_ = offset;
}

uint16_t OriginWriter::ScopeOf(const Origin& origin) {
  const std::pair key(origin.method, origin.caller);
  if (const auto known = scopes_.find(key); known != scopes_.end()) {
    return known->second;
  }
  const Origin* caller = origin.caller;
  const uint16_t outer = caller != nullptr ? ScopeOf(*caller) : kNoCaller;
  std::vector<MethodHandle>& methods = method_.methods;
  const auto index = static_cast<uint16_t>(
      std::ranges::find(methods, origin.method) - methods.begin());
  if (index == methods.size()) methods.push_back(origin.method);
  table_.insert(table_.end(),
                {index, outer, caller != nullptr ? caller->bci : uint16_t{0}});
  return scopes_[key] = table_.front()++;
}

void OriginWriter::WriteRun() {
  if (origin_ == written_origin_ || scopes_.size() > kMostScopes) return;
  if (written_origin_ == nullptr ||
      origin_->method != written_origin_->method ||
      origin_->caller != written_origin_->caller) {
    written_scope_ = ScopeOf(*origin_);
  }
  WriteNumber(runs_, offset_ - std::exchange(written_offset_, offset_));
  WriteNumber(runs_, written_scope_);
  WriteNumber(runs_, origin_->bci);
  written_origin_ = origin_;
}

void OriginWriter::Finish() {
  WriteRun();
  if (runs_.empty()) return;
  const size_t table_size = table_.size() * sizeof(uint16_t);
  method_.origins.resize(table_size + runs_.size());
  std::memcpy(method_.origins.data(), table_.data(), table_size);
  std::ranges::copy(runs_, method_.origins.data() + table_size);
}

uint32_t OriginReader::TableAt(uint32_t index) const {
  uint16_t number = 0;
  std::memcpy(&number, &method_.origins[index * sizeof(number)],
              sizeof(number));
  return number;
}

void OriginReader::ForEachRun(
    FunctionRef<bool(uint32_t, CodeOrigin)> visit) const {
  const std::vector<uint8_t>& bytes = method_.origins;
  if (bytes.empty()) return;
  const uint8_t* at =
      bytes.data() + (1 + TableAt(0) * kPartsOfScope) * sizeof(uint16_t);
  for (uint32_t offset = 0; at != bytes.data() + bytes.size();) {
    offset += ReadNumber(at);
    if (!visit(offset, {ReadNumber(at), ReadNumber(at)})) return;
  }
}

std::optional<CodeOrigin> OriginReader::At(uint32_t offset) const {
  std::optional<CodeOrigin> found;
  ForEachRun([&](uint32_t begin, CodeOrigin origin) {
    if (begin <= offset) found = origin;
    return begin <= offset;
  });
  return found;
}

MethodHandle OriginReader::MethodOf(CodeOrigin origin) const {
  return method_.methods[TableAt(1 + origin.scope * kPartsOfScope)];
}

std::optional<CodeOrigin> OriginReader::CallerOf(CodeOrigin origin) const {
  const uint32_t caller = TableAt(2 + origin.scope * kPartsOfScope);
  if (caller == kNoCaller) return std::nullopt;
  return CodeOrigin{caller, TableAt(3 + origin.scope * kPartsOfScope)};
}

}  // namespace tenon::jit
