#include "jit/frontend/profile.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>

#include "classfile/bytecodes.h"
#include "jit/builder/builder.h"
#include "jit/context_profile.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit {
namespace {

// What is added to each count, so that nothing is deemed impossible.
constexpr float kPrior = 0.2F;

// With fewer executions, a profile leaves the answer to the next.
constexpr uint32_t kTellingCount = 30;
// An edge with no count is left out if the others have this many. It takes more
// if the interpreter saw it taken, perhaps for another caller.
constexpr uint32_t kConvincingCount = 100;
constexpr uint32_t kOverrulingCount = 3000;

// An outcome is counted as an edge to beyond the end of any method.
constexpr uint32_t kFirstOutcome = 1 << 16;
constexpr uint32_t kMostOutcomes = 4;

EdgeCounts InContext(uint32_t count, uint64_t total, bool was_interpreted) {
  return {count, total - count,
          count == 0 &&
              total >= (was_interpreted ? kOverrulingCount : kConvincingCount)};
}

ReceiverProfile Sorted(ReceiverProfile profile) {
  std::ranges::stable_sort(profile.seen, std::greater(),
                           &ReceiverProfile::Seen::count);
  return profile;
}

Node* AddressOf(Builder& builder, const void* counter) {
  return builder.graph().Long(reinterpret_cast<int64_t>(counter));
}

}  // namespace

float EdgeCounts::Probability() const {
  const float weight = static_cast<float>(count) + kPrior;
  return weight / (weight + static_cast<float>(others) + kPrior);
}

Profile::Profile(Runtime& runtime, MethodHandle method, ContextProfile* probes)
    : runtime_(runtime),
      method_(method),
      probes_(probes),
      probed_context_(Context::kRoot) {
  AddSource({runtime_.ContextProfileOf(method), Context::kRoot});
}

Profile::Profile(const Profile& caller, uint32_t bci, MethodHandle method)
    : runtime_(caller.runtime_),
      method_(method),
      probes_(caller.probes_),
      probed_context_(probes_ != nullptr
                          ? probes_->Enter(caller.probed_context_, bci, method)
                          : Context::kNone) {
  for (const auto& [profile, context] : caller.sources()) {
    AddSource({profile, profile->Find(context, bci, method)});
  }
  AddSource({runtime_.ContextProfileOf(method), Context::kRoot});
}

// The last place goes to the latest, which has the most counts.
void Profile::AddSource(Source source) {
  if (source.profile == nullptr || source.context == Context::kNone) return;
  sources_[std::min(sources().size(), sources_.size() - 1)] = source;
}

std::span<const Profile::Source> Profile::sources() const {
  return {sources_.begin(),
          std::ranges::find(sources_, nullptr, &Source::profile)};
}

EdgeCounts Profile::OfBranch(classfile::Instruction branch,
                             uint32_t to_bci) const {
  const InstructionProfile interpreted =
      runtime_.ProfileAt(method_, branch.bci());
  const bool is_taken = to_bci == branch.branch_target();
  const uint32_t count = is_taken ? interpreted.taken : interpreted.not_taken;
  const uint32_t other = is_taken ? interpreted.not_taken : interpreted.taken;
  for (const Source& source : sources()) {
    const uint32_t here = source.EdgeCount(branch.bci(), to_bci);
    const uint64_t total =
        uint64_t{here} +
        source.EdgeCount(branch.bci(),
                         is_taken ? branch.next_bci() : branch.branch_target());
    if (total >= kTellingCount) return InContext(here, total, count != 0);
  }
  return {count, other, count == 0 && other >= kConvincingCount};
}

// Probes count by target, so the cases that share one share its count.
std::span<EdgeCounts> Profile::OfSwitch(Zone& zone,
                                        classfile::Instruction at) const {
  std::pmr::map<uint32_t, uint32_t> cases_by_target(&zone);
  ZoneVector<uint32_t> targets(&zone);
  at.ForEachTarget([&](uint32_t target) {
    targets.push_back(target);
    ++cases_by_target[target];
  });
  const std::span<EdgeCounts> edges = zone.NewArray<EdgeCounts>(targets.size());
  for (const Source& source : sources()) {
    uint64_t total = 0;
    for (const auto& [target, cases] : cases_by_target) {
      total += source.EdgeCount(at.bci(), target);
    }
    if (total < kTellingCount) continue;
    for (size_t i = 0; i < edges.size(); ++i) {
      const uint32_t cases = cases_by_target[targets[i]];
      const uint64_t count = source.EdgeCount(at.bci(), targets[i]);
      edges[i] = InContext((count + cases - 1) / cases, total,
                           /*was_interpreted=*/true);
    }
    return edges;
  }
  uint64_t total = 0;
  for (int index = -1; EdgeCounts& edge : edges) {
    total += edge.count = runtime_.CaseCount(method_, at.bci(), index++);
  }
  for (EdgeCounts& edge : edges) edge.others = total - edge.count;
  return edges;
}

std::optional<ReceiverProfile> Profile::ClassesInContext(uint32_t bci) const {
  for (const auto& [profile, context] : sources()) {
    const ClassCounts counts = profile->ClassesAt(context, bci);
    if (counts.Total() >= kTellingCount) {
      return Sorted(runtime_.ClassesIn(counts));
    }
  }
  return std::nullopt;
}

ReceiverProfile Profile::Classes(uint32_t bci,
                                 const ReceiverProfile& interpreted) const {
  const std::optional<ReceiverProfile> in_context = ClassesInContext(bci);
  return in_context ? *in_context : Sorted(interpreted);
}

std::optional<float> Profile::ShareOfOutcome(uint32_t bci,
                                             uint32_t outcome) const {
  for (const Source& source : sources()) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < kMostOutcomes; ++i) {
      total += source.EdgeCount(bci, kFirstOutcome + i);
    }
    if (total < kTellingCount) continue;
    const uint32_t count = source.EdgeCount(bci, kFirstOutcome + outcome);
    return EdgeCounts{count, total - std::min<uint64_t>(count, total)}
        .Probability();
  }
  return std::nullopt;
}

void Profile::CountOutcome(Builder& builder, uint32_t bci,
                           uint32_t outcome) const {
  CountEdge(builder, bci, kFirstOutcome + outcome);
}

void Profile::CountEdge(Builder& builder, uint32_t from_bci,
                        uint32_t to_bci) const {
  if (probes_ == nullptr) return;
  const Access counter = {
      Cell::kInt, AddressOf(builder, &probes_->EdgeCounter(probed_context_,
                                                           from_bci, to_bci))};
  builder.Store(
      counter, builder.Append(Op::kAdd, Type::kInt,
                              {builder.Load(counter), builder.graph().Int(1)}));
}

void Profile::CountClass(Builder& builder, uint32_t bci, Node* object) const {
  if (probes_ == nullptr) return;
  Node* counts =
      AddressOf(builder, &probes_->ClassCounter(probed_context_, bci));
  builder.CallLeaf(Entry::kCountClass, Type::kVoid, std::array{counts, object})
      ->flags |= kReadsOnly;
}

}  // namespace tenon::jit
