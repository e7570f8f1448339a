// What is known of the past of one activation, and the probes that learn more.

#ifndef TENON_JIT_FRONTEND_PROFILE_H_
#define TENON_JIT_FRONTEND_PROFILE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "classfile/bytecodes.h"
#include "jit/builder/builder.h"
#include "jit/context_profile.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit {

// How often a branch or a switch went one way, and how often any other.
struct EdgeCounts {
  float Probability() const;

  uint32_t count = 0;
  uint64_t others = 0;
  // The edge has never been taken, and that is no accident.
  bool is_unreached = false;
};

// A question is put to the profiles of the methods that this one is inlined in,
// from the outermost; then to that of its own code; and then to the
// interpreter's. The first that has seen enough answers.
class Profile {
 public:
  // The interpreter's alone.
  Profile(Runtime& runtime, MethodHandle method)
      : runtime_(runtime),
        method_(method),
        probes_(nullptr),
        probed_context_(Context::kNone) {}
  // Of the compiled method.
  Profile(Runtime& runtime, MethodHandle method, ContextProfile* probes);
  // Of one that the instruction at `bci` of `caller` inlines.
  Profile(const Profile& caller, uint32_t bci, MethodHandle method);

  // Whether it may differ between activations of the method.
  bool has_context() const { return sources_[0].profile != nullptr; }

  EdgeCounts OfBranch(classfile::Instruction branch, uint32_t to_bci) const;
  // For each case of a switch, after the default.
  std::span<EdgeCounts> OfSwitch(Zone& zone, classfile::Instruction at) const;
  // The most frequent class comes first in these.
  std::optional<ReceiverProfile> ClassesInContext(uint32_t bci) const;
  ReceiverProfile Classes(uint32_t bci,
                          const ReceiverProfile& interpreted) const;

  // Of what an intrinsic at `bci` tells apart. The interpreter has no counts.
  std::optional<float> ShareOfOutcome(uint32_t bci, uint32_t outcome) const;

  // These append nothing unless the code is to have probes.
  void CountEdge(Builder& builder, uint32_t from_bci, uint32_t to_bci) const;
  void CountOutcome(Builder& builder, uint32_t bci, uint32_t outcome) const;
  void CountClass(Builder& builder, uint32_t bci, Node* object) const;

 private:
  using Context = ContextProfile::Context;

  struct Source {
    uint32_t EdgeCount(uint32_t from_bci, uint32_t to_bci) const {
      return profile->EdgeCount(context, from_bci, to_bci);
    }

    const ContextProfile* profile = nullptr;
    Context context = Context::kNone;
  };

  void AddSource(Source source);
  std::span<const Source> sources() const;

  Runtime& runtime_;
  const MethodHandle method_;
  std::array<Source, 3> sources_;
  ContextProfile* const probes_;
  const Context probed_context_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_FRONTEND_PROFILE_H_
