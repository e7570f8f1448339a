#include "vm/compilation/reuse/transcript.h"

#include <bit>
#include <functional>
#include <span>
#include <string_view>

namespace tenon::vm::compiler {
namespace {

template <typename... Facts>
uint64_t DigestOf(Facts... facts) {
  return Digest({static_cast<uint64_t>(facts)...});
}

template <typename... Handles>
std::array<uintptr_t, 3> HandlesOf(Handles... handles) {
  return {static_cast<uintptr_t>(handles)...};
}

}  // namespace

uint64_t Digest(std::initializer_list<uint64_t> facts) {
  constexpr uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  uint64_t digest = facts.size();
  for (const uint64_t fact : facts) {
    digest = (digest ^ fact) * kOddMultiplier;
    digest ^= digest >> 29;
  }
  return digest;
}

// The state is a question of its own, as it seldom matters.
Answer Summarize(const jit::ClassFacts& facts) {
  return {HandlesOf(facts.component),
          DigestOf(facts.is_interface, facts.is_concrete, facts.is_leaf,
                   facts.has_finalizer, facts.is_reference, facts.is_array,
                   facts.is_primitive, facts.depth, facts.element,
                   facts.instance_size)};
}

Answer Summarize(const jit::InstanceFacts& facts) {
  uint64_t digest = DigestOf(facts.is_cloneable);
  for (const auto& [offset, cell, tag] : facts.fields) {
    digest = DigestOf(digest, offset, cell, tag);
  }
  return {.digest = digest};
}

// The key covers the names, the bytecode and the constant pool.
Answer Summarize(const Method& method, const jit::MethodFacts& facts) {
  return {HandlesOf(facts.holder),
          DigestOf(KeyOf(method), facts.flags,
                   std::bit_cast<uint16_t>(facts.annotations),
                   facts.code != nullptr, facts.linker, facts.is_in_boot_loader,
                   facts.sets_final_fields)};
}

Answer Summarize(const jit::FieldFacts& facts) {
  return {HandlesOf(facts.holder, facts.declared_class),
          DigestOf(facts.offset, facts.cell, facts.is_volatile, facts.is_final,
                   facts.is_constant, facts.is_stable,
                   facts.is_call_site_target, facts.is_referent, facts.tag)};
}

Answer Summarize(const jit::CallFacts& facts) {
  const jit::ObjectHandle appendix =
      facts.appendix.value_or(jit::ObjectHandle::kNull);
  return {HandlesOf(facts.method, facts.selector, appendix),
          DigestOf(facts.kind, facts.vtable_offset, facts.appendix.has_value(),
                   appendix == jit::ObjectHandle::kNull,
                   facts.checks_first_argument)};
}

Answer Summarize(jit::Value value) {
  if (value.type != jit::Type::kRef) {
    return {.digest = static_cast<uint64_t>(value.bits)};
  }
  return {HandlesOf(value.bits), value.bits != 0 ? 1U : 0U};
}

uint64_t FingerprintOf(const Class& klass) {
  const classfile::ClassFile* file = klass.file;
  return file != nullptr && !file->bytes.empty() ? file->Fingerprint()
                                                 : kNoFingerprint;
}

// A symbol's own hash is too short to tell a large class's methods apart.
MethodKey KeyOf(const Method& method) {
  const uint64_t fingerprint = FingerprintOf(*method.holder);
  if (fingerprint == kNoFingerprint) return kNoKey;
  const std::span<const Method> declared = method.holder->methods;
  const uintptr_t index = (reinterpret_cast<uintptr_t>(&method) -
                           reinterpret_cast<uintptr_t>(declared.data())) /
                          sizeof(Method);
  if (index < declared.size()) return MethodKey{DigestOf(fingerprint, index)};
  // The VM made it, to link a method handle or to throw.
  const std::hash<std::string_view> hash;
  return MethodKey{DigestOf(fingerprint, hash(method.name->view()),
                            hash(method.descriptor->view()))};
}

}  // namespace tenon::vm::compiler
