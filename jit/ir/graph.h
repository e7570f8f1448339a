// The IR: static single assignment over a control-flow graph.
//
// Every node but a constant is in one block, in execution order. There are no
// use lists: a pass replaces a node by leaving a forwarding pointer in it, and
// readers follow such pointers as they meet them. No edge leads from a block
// with several successors to one with several predecessors.

#ifndef TENON_JIT_IR_GRAPH_H_
#define TENON_JIT_IR_GRAPH_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <memory_resource>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/function_ref.h"
#include "jit/handles.h"
#include "jit/ir/opcodes.h"

namespace tenon::jit {

// Memory that lasts as long as one compilation. No destructor runs in it.
class Zone : public std::pmr::monotonic_buffer_resource {
 public:
  Zone() : monotonic_buffer_resource(kFirstChunkSize) {}

  template <typename T, typename... Arguments>
  T* New(Arguments&&... arguments) {
    return new (allocate(sizeof(T), alignof(T)))
        T(std::forward<Arguments>(arguments)...);
  }

  template <typename T>
  std::span<T> NewArray(size_t size) {
    T* elements = std::pmr::polymorphic_allocator<T>(this).allocate(size);
    std::uninitialized_value_construct_n(elements, size);
    return {elements, size};
  }

  template <typename T>
  std::span<T> Copy(std::span<const T> source) {
    T* elements =
        std::pmr::polymorphic_allocator<T>(this).allocate(source.size());
    std::uninitialized_copy(source.begin(), source.end(), elements);
    return {elements, source.size()};
  }

 private:
  static constexpr size_t kFirstChunkSize = size_t{64} << 10;
};

template <typename T>
using ZoneVector = std::pmr::vector<T>;

struct Block;
struct Node;

// How the interpreter carries on in a frame that deoptimisation has built.
enum class Resume : uint8_t {
  kExecute,    // Runs the instruction.
  kAfterCall,  // Takes the result of the invocation, and goes on after it.
  kThrow,      // Throws the top of the stack, as from the instruction.
};

// An object that compiled code has not allocated, and deoptimisation must.
struct VirtualObject {
  struct Field {
    int32_t offset;
    Cell cell;
    Node* value;
    // If the value is a vector, it fills an array from lanes this far apart.
    uint8_t lane_size = 0;
  };

  const Node* name;  // The `kVirtual` constant that stands for it.
  const Node* klass;
  int32_t length;           // Of an array.
  std::span<Field> fields;  // The others are zero.
  bool is_box = false;  // The runtime may have one with this content already.
};

// A lock on a virtual object, which deoptimisation must take.
struct ElidedLock {
  const Node* object;
  uint32_t newer_locks;  // Those above it that have really been taken.
};

struct Virtuals {
  std::span<VirtualObject> objects;
  std::span<ElidedLock> locks;  // The oldest first.
};

// The instruction that a node was made for. See code/origins.h.
struct Origin {
  MethodHandle method;
  const Origin* caller;  // The invocation, if the method was inlined.
  uint16_t bci;
};

// The interpreter's view of one activation at one instruction.
struct FrameState {
  FrameState* caller = nullptr;  // Set if the method was inlined.
  MethodHandle method = MethodHandle::kNone;
  // The locals, then the stack, by JVM slot. A dead slot, and the second half
  // of a long or double, is null.
  std::span<Node*> values;
  // Only in an innermost state: what its callers refer to is here as well.
  Virtuals* virtuals = nullptr;
  uint16_t local_count = 0;
  uint16_t bci = 0;
  uint16_t lock_count = 0;
  Resume resume = Resume::kExecute;
  // Whether an exception handler of this method covers the instruction.
  bool has_handler = false;
  // Only in an innermost state: the newest lock was due to be released, and
  // deoptimisation must do that first. `lock_count` is without it.
  bool has_extra_lock = false;
  uint32_t visit = 0;  // See `Graph::NewVisit`.
};

// NOLINTNEXTLINE(performance-enum-size): as wide as `Node::flags`.
enum NodeFlag : uint32_t {
  // What is known of a reference.
  kNonNull = 1 << 0,
  kExactClass = 1 << 1,
  // The manner of an access.
  kImmutable = 1 << 2,     // Every load gives the same value.
  kUnsafe = 1 << 3,        // The index counts bytes, and the cell may be any.
  kBarrier = 1 << 4,       // The barrier set takes part.
  kWeak = 1 << 5,          // A weak reference, or a load of its referent.
  kInitializing = 1 << 6,  // No safepoint since the object was allocated.
  kNullableBase = 1 << 7,  // With a null base, the index is an address.
  kBit = 1 << 8,           // An int that is 0 or 1.
  // An access to an array, which needs a bounds check; or a leaf that writes
  // only to arrays of references.
  kElement = 1 << 9,
  kPeek = 1 << 10,  // With `kWeak`: the value is only compared.
  // With `kUnsafe`: to a primitive array or outside the heap, and in no order.
  // A leaf that has it writes nothing else.
  kBulkData = 1 << 11,
  kFinal = 1 << 12,      // A load of what no other thread writes.
  kReadsOnly = 1 << 13,  // A leaf that changes nothing that Java can see.
  kRecursive = 1 << 14,  // The thread holds this lock further out as well.
  kOfNonNull = 1 << 15,  // A class test of an object that is not null.
  // A call that only puts a stack trace into its receiver.
  kTraces = 1 << 16,
};

struct Node {
  bool Is(Op other) const { return op == other; }
  bool Has(OpTrait trait) const {
    return (kOpTraits[static_cast<size_t>(op)] & trait) != 0;
  }
  bool Has(NodeFlag flag) const { return (flags & flag) != 0; }

  bool IsVector() const { return lanes > 1; }
  bool IsConstant() const { return op == Op::kConstant; }
  bool IsConstant(int64_t value) const { return IsConstant() && imm == value; }
  bool IsNull() const { return IsConstant() && type == Type::kRef; }

  // `imm` as the handle or enumerator that the operation keeps there.
  template <typename T>
  T As() const {
    return static_cast<T>(imm);
  }

  // An access that may be to a mapped file has a state, for the case that it
  // faults. That has only what the exception's handlers need.
  bool MayFault() const { return state != nullptr && IsAccess(op); }
  // Whether the code may go on after a safepoint here. A guard that stops never
  // comes back, and nor does an access.
  bool MayResume() const {
    return state != nullptr && !Is(Op::kGuard) && !IsAccess(op);
  }

  // The index of an access: an int that counts cells, or with `kUnsafe` a long
  // that counts bytes. From an address, a long may count cells too. The
  // constant 0 stands for none.
  Node* Index() const { return inputs[1]; }

  Op op = Op::kConstant;
  Type type = Type::kVoid;
  Condition condition = Condition::kEqual;
  Cell cell = Cell::kBoolean;
  Ordering ordering = Ordering::kPlain;
  // How many values of `cell` it computes, or stores, side by side.
  uint8_t lanes = 1;
  uint8_t spare_inputs = 0;  // The room behind `inputs`.
  // Of an access to a field: a hash of its name, or 0 if that is unknown.
  uint8_t field_tag = 0;
  uint32_t flags = 0;
  uint32_t id = 0;
  // An int constant is sign-extended, and a float's bits are zero-extended.
  int64_t imm = 0;
  std::span<Node*> inputs;
  FrameState* state = nullptr;
  Block* block = nullptr;
  Node* replacement = nullptr;
  // A class that the reference, unless it is null, is an instance of.
  ClassHandle known_class = ClassHandle::kNone;
  const Origin* origin = nullptr;  // Null if it is not known.
};

// The node that stands for `node` now.
inline Node* Resolve(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

// The value that `node` is, less any refinement.
inline Node* Unrefined(Node* node) {
  while (node->Is(Op::kRefine)) node = node->inputs[0];
  return node;
}

struct Block {
  explicit Block(Zone* zone)
      : phis(zone), nodes(zone), predecessors(zone), successors(zone) {}

  Node* terminator() const { return nodes.back(); }

  void Append(Node* node) {
    node->block = this;
    (node->Is(Op::kPhi) ? phis : nodes).push_back(node);
  }

  void InsertBeforeTerminator(Node* node) {
    node->block = this;
    nodes.insert(nodes.end() - 1, node);
  }

  void LinkTo(Block* successor) {
    successors.push_back(successor);
    successor->predecessors.push_back(this);
  }

  size_t PredecessorIndex(const Block* predecessor) const {
    return static_cast<size_t>(std::ranges::find(predecessors, predecessor) -
                               predecessors.begin());
  }

  // Forgets the edge from a predecessor, and its input to each phi.
  void RemovePredecessor(size_t index);

  // These need `AnalyzeControlFlow`.
  bool Dominates(const Block* other) const {
    return other->tree_index - tree_index < tree_size;
  }
  bool IsLoopHeader() const { return loop == this; }
  bool IsInLoop(const Block* header) const {
    const Block* candidate = loop;
    while (candidate != nullptr && candidate != header) {
      candidate = candidate->outer_loop;
    }
    return candidate != nullptr;
  }

  uint32_t id = 0;  // The index in `Graph::blocks`.
  // The expected number of executions for each call of the method.
  float frequency = 1;
  // A slow path that soon rejoins. Registers are allocated as if it were in
  // line, so that it keeps no value alive for long; its code is out of line.
  bool is_aside = false;
  ZoneVector<Node*> phis;
  ZoneVector<Node*> nodes;
  ZoneVector<Block*> predecessors;
  ZoneVector<Block*> successors;
  std::span<uint32_t> cases;  // See `Op::kSwitch`.

  Block* dominator = nullptr;
  // The block's preorder number in the dominator tree, and its subtree's size.
  uint32_t tree_index = 0;
  uint32_t tree_size = 0;
  Block* loop = nullptr;        // The header of the innermost natural loop.
  Block* outer_loop = nullptr;  // Of a header: the next header outwards.
};

// What passes know of the world outside the graph.
struct Surroundings {
  Hierarchy* classes = nullptr;
  int vector_size = 0;  // In bytes, of the widest that a loop may be given.
  bool has_wide_references = false;  // See `Layout`.
};

class Graph {
 public:
  explicit Graph(Surroundings surroundings = {})
      : surroundings_(surroundings), blocks_(&zone_), constants_(&zone_) {}

  Zone& zone() { return zone_; }
  const Surroundings& surroundings() const { return surroundings_; }

  // A reference is laid out as an int is, or as a long.
  Cell StorageOf(Cell cell) const {
    if (cell != Cell::kRef) return cell;
    return surroundings_.has_wide_references ? Cell::kLong : Cell::kInt;
  }
  int SizeShift(Cell cell) const { return jit::SizeShift(StorageOf(cell)); }
  int SizeOf(Cell cell) const { return jit::SizeOf(StorageOf(cell)); }
  int32_t FirstElementOffset(Cell cell) const {
    return jit::FirstElementOffset(StorageOf(cell));
  }

  // The first block is the entry.
  ZoneVector<Block*>& blocks() { return blocks_; }
  const ZoneVector<Block*>& blocks() const { return blocks_; }
  Block* entry() const { return blocks_.front(); }

  // Whether vectors may be live anywhere, as those of the Vector API are.
  // Otherwise each is over by the next `kLeaveVectors`, before any safepoint.
  bool has_lasting_vectors() const { return has_lasting_vectors_; }
  void NoteLastingVectors() { has_lasting_vectors_ = true; }

  // Every node's id is below this.
  uint32_t node_count() const { return node_count_; }

  // Of the nodes that are made from now on.
  void set_origin(const Origin* origin) { origin_ = origin; }

  // Forgets every block and node.
  void Clear();

  Block* NewBlock(float frequency);

  // The node is in no block yet.
  Node* NewNode(Op op, Type type, std::span<Node* const> inputs);
  Node* NewNode(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return NewNode(op, type, std::span(inputs.begin(), inputs.size()));
  }
  Node* NewFence(FenceKind kind, Node* object = nullptr);
  // Has the same inputs and state.
  Node* Clone(const Node* node);
  void AddInput(Node* node, Node* input);

  // Equal constants are one node.
  Node* Floating(Op op, Type type, int64_t imm);
  Node* Constant(Type type, int64_t bits);
  Node* Int(int32_t value) { return Constant(Type::kInt, value); }
  Node* Long(int64_t value) { return Constant(Type::kLong, value); }
  Node* Float(float value) {
    return Constant(Type::kFloat, std::bit_cast<uint32_t>(value));
  }
  Node* Double(double value) {
    return Constant(Type::kDouble, std::bit_cast<int64_t>(value));
  }
  Node* Null() { return Constant(Type::kRef, 0); }
  Node* Class(ClassHandle handle) {
    return Floating(Op::kClass, Type::kLong, static_cast<int64_t>(handle));
  }
  Node* Method(MethodHandle handle) {
    return Floating(Op::kMethod, Type::kLong, static_cast<int64_t>(handle));
  }
  Node* ClassIndex(ClassHandle handle) {
    return Floating(Op::kClassIndex, Type::kInt, static_cast<int64_t>(handle));
  }
  Node* Thread() { return Floating(Op::kThread, Type::kLong, 0); }

  // A number that no `FrameState::visit` holds yet. States share their callers,
  // so a walk stamps those that it has seen.
  uint32_t NewVisit() { return ++visit_; }

 private:
  Surroundings surroundings_;
  Zone zone_;
  ZoneVector<Block*> blocks_;
  std::pmr::unordered_multimap<int64_t, Node*> constants_;
  const Origin* origin_ = nullptr;
  uint32_t node_count_ = 0;
  uint32_t visit_ = 0;
  bool has_lasting_vectors_ = false;
};

// Calls `visit(Node*&)` for each value in the states of `node` that the walk
// numbered `stamp` has not seen yet.
template <typename Visit>
void ForEachStateValue(const Node* node, uint32_t stamp, Visit visit) {
  for (FrameState* state = node->state;
       state != nullptr && state->visit != stamp; state = state->caller) {
    state->visit = stamp;
    for (Node*& value : state->values) {
      if (value != nullptr) visit(value);
    }
    if (state->virtuals == nullptr) continue;
    for (const VirtualObject& object : state->virtuals->objects) {
      for (VirtualObject::Field& field : object.fields) visit(field.value);
    }
  }
}

// The same for the node's inputs as well.
template <typename Visit>
void ForEachUse(const Node* node, uint32_t stamp, Visit visit) {
  for (Node*& input : node->inputs) visit(input);
  ForEachStateValue(node, stamp, visit);
}

// Calls `visit(Node*)` for every phi and node in every block.
template <typename Visit>
void ForEachNode(const Graph& graph, Visit visit) {
  for (const Block* block : graph.blocks()) {
    for (Node* phi : block->phis) visit(phi);
    for (Node* node : block->nodes) visit(node);
  }
}

// A copy that shares only its callers with the state.
FrameState* CloneWithoutCallers(Zone& zone, const FrameState& state);

// A copy of a node and its states, with each value put through `map`.
Node* CloneWith(Graph& graph, const Node* node, FunctionRef<Node*(Node*)> map);

// Rewrites every use of a replaced node, and takes such nodes out of their
// blocks.
void ApplyReplacements(Graph& graph);

// How often each node is used, by id. A state counts once however many nodes
// share it.
std::span<uint32_t> CountUses(Graph& graph);

}  // namespace tenon::jit

#endif  // TENON_JIT_IR_GRAPH_H_
