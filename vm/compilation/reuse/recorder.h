// Stands between the compiler and the VM, and takes the transcript. It keeps
// from the compiler each value that is not public, so no code can come to hold
// one.

#ifndef TENON_VM_COMPILATION_REUSE_RECORDER_H_
#define TENON_VM_COMPILATION_REUSE_RECORDER_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jit/code/compiled_method.h"
#include "jit/request.h"
#include "jit/runtime.h"
#include "vm/compilation/reuse/piece.h"
#include "vm/compilation/reuse/public_values.h"
#include "vm/compilation/reuse/transcript.h"
#include "vm/core/class_table.h"

namespace tenon::vm::compiler {

class Recorder final : public jit::Runtime {
 public:
  Recorder(jit::Runtime& vm, const jit::Request& request);

  // Nothing if the code cannot be kept.
  std::optional<NewPiece> Finish(jit::CompiledMethod code);
  // Whether the code loads a constant, because that is not public.
  bool has_withheld() const { return has_withheld_; }

  const jit::Layout& layout() const override { return vm_.layout(); }
  jit::ClassFacts Describe(jit::ClassHandle klass) override;
  bool IsSubtype(jit::ClassHandle klass, jit::ClassHandle supertype) override;
  jit::ClassHandle PrimitiveArrayClass(jit::Cell element) override;
  jit::ClassHandle ArrayClassOf(jit::ClassHandle component) override;
  jit::ClassHandle DeclaredClass(jit::ClassHandle holder,
                                 std::string_view descriptor) override;
  std::optional<int32_t> FieldOffset(jit::ClassHandle holder,
                                     std::string_view name,
                                     std::string_view descriptor) override;
  jit::InstanceFacts DescribeInstance(jit::ClassHandle klass) override;
  jit::MethodFacts Describe(jit::MethodHandle method) override;
  std::optional<jit::FieldFacts> FieldAt(jit::MethodHandle method,
                                         uint32_t bci) override;
  std::optional<jit::CallFacts> CallAt(jit::MethodHandle method,
                                       uint32_t bci) override;
  jit::ClassHandle ClassAt(jit::MethodHandle method, uint16_t index) override;
  std::optional<jit::Value> ConstantAt(jit::MethodHandle method,
                                       uint16_t index) override;
  jit::InstructionProfile ProfileAt(jit::MethodHandle method,
                                    uint32_t bci) override {
    return vm_.ProfileAt(method, bci);
  }
  jit::ReceiverProfile OperandsAt(jit::MethodHandle method,
                                  uint32_t bci) override {
    return vm_.OperandsAt(method, bci);
  }
  uint32_t CaseCount(jit::MethodHandle method, uint32_t bci,
                     int index) override {
    return vm_.CaseCount(method, bci, index);
  }
  const jit::ContextProfile* ContextProfileOf(
      jit::MethodHandle method) override {
    return vm_.ContextProfileOf(method);
  }
  jit::ReceiverProfile ClassesIn(const jit::ClassCounts& counts) override {
    return vm_.ClassesIn(counts);
  }
  jit::MethodHandle Select(const jit::CallFacts& call,
                           jit::ClassHandle receiver) override;
  jit::MethodHandle SelectUnique(const jit::CallFacts& call,
                                 jit::ClassHandle bound) override;
  std::optional<jit::CallFacts> Link(jit::MethodHandle linker,
                                     jit::ObjectHandle object) override;
  jit::ClassHandle ClassOf(jit::ObjectHandle object) override;
  jit::ObjectHandle MirrorOf(jit::ClassHandle klass) override;
  jit::ClassHandle ClassMirroredBy(jit::ObjectHandle object) override;
  std::optional<jit::Value> ReadField(jit::MethodHandle method, uint32_t bci,
                                      const jit::FieldFacts& field,
                                      jit::ObjectHandle object) override;
  std::optional<jit::Value> ReadArray(jit::ObjectHandle array, int64_t offset,
                                      jit::Cell cell) override;

 private:
  // A handle of any kind. Objects' are small, and the others are addresses.
  struct Operand {
    template <typename Handle>
    Operand(Handle handle)  // NOLINT(google-explicit-constructor)
        : bits(static_cast<uintptr_t>(handle)) {}
    uintptr_t bits;
  };

  // Positions in a vector, by the hash of what is there.
  class Index {
   public:
    // The place of the position for which `matches` is true; 0 if it is free.
    template <typename Matches>
    uint16_t& Find(uint64_t hash, const Matches& matches);

   private:
    std::vector<uint16_t> places_ = std::vector<uint16_t>(size_t{1} << 14);
  };

  void Note(Step step, std::initializer_list<Operand> operands,
            const Answer& answer);
  // For an answer that is one handle, or unknown.
  template <typename Handle>
  Handle NoteIfKnown(Step step, std::initializer_list<Operand> operands,
                     Handle answer);
  std::optional<jit::Value> NoteIfPublic(bool is_public,
                                         jit::ObjectHandle object,
                                         int64_t offset, jit::Cell cell,
                                         jit::Value value);
  // Something that only the bytes of the class could tell is in the piece.
  void RestOn(const Class& klass);
  Term TermOfOperand(uintptr_t handle);
  Term TermOfAnswer(uintptr_t handle);
  uint16_t& PlaceOf(uintptr_t handle);
  uint32_t AddText(std::string_view text);
  bool IsNeeded(const Step& step, const jit::CompiledMethod& code) const;

  jit::Runtime& vm_;
  const uint16_t lock_count_;
  std::vector<uintptr_t> handles_;  // By term.
  std::vector<Step> steps_;
  std::string texts_;
  Index term_index_;
  Index step_index_;
  PublicValues public_values_;
  Fingerprints fingerprints_;
  bool has_withheld_ = false;
  bool is_abandoned_ = false;
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_RECORDER_H_
