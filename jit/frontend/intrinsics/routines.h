// Calling the runtime's leaves in place of methods of the class library.

#ifndef TENON_JIT_FRONTEND_INTRINSICS_ROUTINES_H_
#define TENON_JIT_FRONTEND_INTRINSICS_ROUTINES_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/handles.h"
#include "jit/ir/graph.h"
#include "jit/request.h"

namespace tenon::jit::intrinsics {

// To be given their names: `const auto [klass, length] = First<2>(call)`.
template <size_t kCount>
std::array<Node*, kCount> First(const Call& call) {
  std::array<Node*, kCount> first;
  std::ranges::copy(call.arguments.first<kCount>(), first.begin());
  return first;
}

using Need = bool Capabilities::*;
inline constexpr Need kHasAes = &Capabilities::has_aes;
inline constexpr Need kHasSha = &Capabilities::has_sha;
inline constexpr Need kHasVectors = &Capabilities::has_vectors;

template <Need... kNeeds>
bool Has(const Call& call) {
  return ((call.machine.*kNeeds) && ...);
}

// The leaf's answer. Any input after the sixth is an int.
Node* Ask(Call& call, Entry entry, std::span<Node* const> inputs);
Test IsAccepted(Call& call, Node* answer);

// What the method returns: the leaf's answer, or the real method's result if
// the leaf declines. A method that returns an array returns the last it is
// given.
Node* CallRoutine(Call& call, Entry entry, std::span<Node* const> inputs);

// The leaf takes the method's arguments. For a receiver it takes the field that
// the row names, or nothing.
Node* CallRoutine(Call& call, Entry entry);

template <Entry kEntry, Need... kNeeds>
Result Routine(Call& call) {
  if (!Has<kNeeds...>(call)) return std::nullopt;
  return CallRoutine(call, kEntry);
}

// What `expand` gives if the test holds, and otherwise the real method's
// result.
template <typename Expand>
Node* ExpandIf(Call& call, const Test& test, Expand expand) {
  if (call.MayGuard()) {
    call.Guard(test);
    return expand();
  }
  const Fork fork = call.builder.Branch(test, 0.9F);
  call.builder.Enter(fork.if_true);
  Node* value = expand();
  const Path expanded = {call.builder.Leave(), value};
  call.builder.Enter(fork.if_false);
  Node* real = call.CallRealMethod();
  return call.builder.Join(
      std::array{expanded, Path{call.builder.Leave(), real}});
}

}  // namespace tenon::jit::intrinsics

#endif  // TENON_JIT_FRONTEND_INTRINSICS_ROUTINES_H_
