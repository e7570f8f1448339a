// Finding a field or a method among those of one class. A wide class's array of
// them is followed by a hash table of their positions, counted from 1.

#ifndef TENON_VM_CORE_MEMBER_INDEX_H_
#define TENON_VM_CORE_MEMBER_INDEX_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "base/arena.h"
#include "vm/core/metadata.h"

namespace tenon::vm {
namespace internal {

constexpr size_t IndexSizeFor(size_t members) {
  constexpr size_t kMostSearchedInOrder = 16;
  return members > kMostSearchedInOrder ? std::bit_ceil(members * 3 / 2) : 0;
}

template <typename Member>
std::span<uint16_t> IndexOf(std::span<Member> members) {
  return {reinterpret_cast<uint16_t*>(members.data() + members.size()),
          IndexSizeFor(members.size())};
}

}  // namespace internal

template <typename Member>
std::span<Member> NewMembers(size_t count, Arena& arena) {
  auto* first = static_cast<Member*>(
      arena.Allocate(Bytes(sizeof(Member) * count +
                           sizeof(uint16_t) * internal::IndexSizeFor(count))));
  std::uninitialized_default_construct_n(first, count);
  return {first, count};
}

// Once they have their names.
template <typename Member>
void IndexMembers(std::span<Member> members) {
  const std::span<uint16_t> index = internal::IndexOf(members);
  if (index.empty()) return;
  const size_t mask = index.size() - 1;
  for (size_t i = 0; i < members.size(); ++i) {
    size_t at = HashOfMember(members[i].name, members[i].descriptor);
    while (index[at & mask] != 0) ++at;
    index[at & mask] = static_cast<uint16_t>(i + 1);
  }
}

template <typename Member>
Member* FindMember(std::span<Member> members, const Symbol* name,
                   const Symbol* descriptor) {
  const auto matches = [&](const Member& member) {
    return member.name == name && member.descriptor == descriptor;
  };
  const std::span<uint16_t> index = internal::IndexOf(members);
  if (index.empty()) {
    for (Member& member : members) {
      if (matches(member)) return &member;
    }
    return nullptr;
  }
  for (size_t at = HashOfMember(name, descriptor);; ++at) {
    const uint16_t position = index[at & (index.size() - 1)];
    if (position == 0) return nullptr;
    if (matches(members[position - 1])) return &members[position - 1];
  }
}

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_MEMBER_INDEX_H_
