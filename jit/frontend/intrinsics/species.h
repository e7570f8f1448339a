// The vectors, masks and shuffles that a method of the Vector API is told it
// has.

#ifndef TENON_JIT_FRONTEND_INTRINSICS_SPECIES_H_
#define TENON_JIT_FRONTEND_INTRINSICS_SPECIES_H_

#include <optional>

#include "jit/frontend/intrinsics/call.h"
#include "jit/ir/graph.h"
#include "jit/ir/lanes.h"

namespace tenon::jit::intrinsics {

// For the descriptors of the methods.
#define TENON_JIT_VECTOR_SUPPORT "jdk/internal/vm/vector/VectorSupport"
#define TENON_JIT_CLASS "Ljava/lang/Class;"
#define TENON_JIT_OF_VECTORS(name) "L" TENON_JIT_VECTOR_SUPPORT "$" #name ";"

// One class of the Vector API, and its lanes.
class Species {
 public:
  // Nothing unless all three are constants, and the machine has such vectors.
  static std::optional<Species> Of(Call& call, const Node* klass,
                                   const Node* lane_type, const Node* length);
  // The mask or shuffle of that class that goes with it.
  std::optional<Species> Companion(const Node* klass) const;
  // The vector of as many ints, of that class.
  std::optional<Species> Indices(const Node* klass) const;

  bool is_mask() const { return payload_ == Payload::kBooleans; }
  Shape shape() const { return shape_; }
  Lanes lanes() const { return {call_.graph, *this, shape_}; }

  Node* Unbox(Node* object) const;
  // Nothing for null.
  Result Box(Node* vector) const;

  // For `Lanes`.
  Node* operator()(Node* node) const { return call_.builder.Append(node); }

 private:
  Species(Call& call, ClassHandle klass, Shape shape, Payload payload)
      : call_(call), klass_(klass), shape_(shape), payload_(payload) {}

  static std::optional<Species> Of(Call& call, const Node* klass, Shape shape);

  Call& call_;
  ClassHandle klass_;
  Shape shape_;  // That of a mask is of integers.
  Payload payload_;
};

// The mask that an operation may have been given.
class Masking {
 public:
  // Nothing if there is no species, or the mask's class is unknown.
  static std::optional<Masking> Of(const std::optional<Species>& species,
                                   const Node* klass, Node* mask);

  Node* mask() const { return mask_; }  // Null if there is none.

  // In the lanes that are left out, `result` becomes `otherwise`, or zero. Null
  // stays null.
  Node* Apply(const Lanes& lanes, Node* result,
              Node* otherwise = nullptr) const;

 private:
  explicit Masking(Node* mask) : mask_(mask) {}

  Node* mask_;
};

}  // namespace tenon::jit::intrinsics

#endif  // TENON_JIT_FRONTEND_INTRINSICS_SPECIES_H_
