// Partial escape analysis. A walk in reverse postorder follows each allocation
// as a *virtual* object, whose fields are just values. Loads, stores, tests and
// locks on it disappear, and states describe it. Where it escapes it is
// allocated after all, and is *real* from there on.
//
// The walk is optimistic. When it meets something that it cannot do, it *pins*
// an object, which leaves that allocation where it is, and another walk
// follows. Only a walk that is known to succeed changes the graph.
//
// An object that is virtual on one way into a block and real on another is
// *lost*. That is fine if nothing needs it any more. Otherwise it would be
// allocated on every path anyway, and pinning it gives up nothing.
//
// A phi of virtual objects becomes a virtual object itself, with a phi for each
// field. The objects that it absorbs are lost, so that one identity never has
// two names.
//
// An exception whose stack trace has been left out is *untraced*, and nothing
// may see it. So it is pinned if it escapes, and a trap that would describe it
// goes back to before the trace instead.

#ifndef TENON_JIT_PASSES_OBJECTS_OBJECT_FLOW_H_
#define TENON_JIT_PASSES_OBJECTS_OBJECT_FLOW_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "jit/ir/graph.h"

namespace tenon::jit {

class ObjectFlow {
 public:
  explicit ObjectFlow(Graph& graph);

  // Returns whether the graph has changed.
  bool Run();

 private:
  // States take the longest to look at, so the first walks do not.
  enum class Walk : uint8_t { kSketch, kCheck, kRewrite };

  // Counts of the nodes that walks have kept.
  struct Passed {
    uint32_t calls;
    uint32_t allocations;
  };

  // An allocation, or a phi that may turn out to be of virtual objects.
  struct Object {
    Node* node;
    Node* allocation;  // Gives the class and the size.
    uint32_t number;
    bool is_pinned = false;

    // What the current walk has found.
    struct {
      bool is_followed;
      bool is_untraced;
      // Whether a reference is stored into it after another allocation, so that
      // waiting makes that an initialising store. It does not wait for a call,
      // which may build a whole subtree: structures tend to be read in the
      // order in which the program allocates them, and that is worth more than
      // a barrier.
      bool gains_by_waiting;
      Passed passed_before;
      uint32_t escapes;
      float escape_frequency;
    } found = {};
  };

  struct Field {
    const Node* store;  // Names the cell.
    Node* value;        // May be the node of an `Object`.
  };

  // What an object is at one point. It is never changed, but replaced.
  struct Form {
    bool is_virtual() const { return real == nullptr && lost_to == nullptr; }

    std::span<const Field> fields = {};
    Node* real = nullptr;
    Object* lost_to = nullptr;  // What to pin if it is needed.
  };

  struct Lock {
    Object* elided;  // Null for a real one.
    const Lock* older;
  };

  struct Point {
    Block* block;
    std::span<const Form*> forms;  // By object; null before its definition.
    const Lock* locks;
    // A node with a state that the interpreter could still go on from, because
    // nothing has been done since that it would do again.
    const Node* restart;
    // Likewise, from before the latest trace that was left out.
    const Node* before_trace = nullptr;
  };

  struct Edge {
    const Block* to;
    size_t index;  // Among its predecessors.
    Point* point;
  };

  // A field that differs between the iterations of a loop.
  struct Variable {
    const Block* header;
    const Object* object;
    const Node* store;
    Node* phi;  // In the current walk, if there is one.
  };

  // escapes.cc: the walks, and what each node does.
  void FindObjects();
  bool Settle(Walk walk);
  void WalkGraph();
  void PinUnprofitable();
  void WalkBlock(Point& point);
  bool Dissolve(Node* node, Point& point);
  bool DissolveAccess(Node* node, Object* object, Point& point);
  bool DissolveLock(Node* node, Point& point);
  bool DissolveTest(Node* node, Point& point);
  bool DissolveTrace(const Node* call, Point& point);
  void Keep(Node* node, Point& point);

  void Pin(Object* object);
  Node* ValueOf(Node* value) const;
  Object* ObjectOf(Node* value) const;
  // These two count as a use of the object.
  const Form& FormOf(Object* object, const Point& point);
  Object* VirtualAt(Node* value, const Point& point);
  void SetForm(Point& point, const Object* object, Form form);
  Node* FieldOf(const Form& form, const Node* access) const;
  bool HoldsObjects(const Form& form) const;
  static bool SameCell(const Node* a, const Node* b);
  void Emit(Node* node, const Point& point);

  // Returns the real value.
  Node* Escape(Node* value, Point& point);

  // escape_states.cc
  void Describe(Node* node, const Point& point);
  bool HideUntraced(Node* node, const Point& point);
  FrameState* Translate(FrameState* state, const Point& point);
  Node* NameOf(Node* value, const Point& point);

  // escape_merges.cc: where paths meet.
  Point* Enter(Block* block);
  void Merge(Point& merged, std::span<const Edge> edges);
  bool CanAbsorb(const Node* phi, std::span<const Edge> edges);
  bool IsOnlyInput(const Object* input, const Object* phi,
                   const Edge& edge) const;
  void MergeFields(Point& merged, Object* object, std::span<const Edge> edges,
                   bool absorbs);
  void CompareLocks(const Lock* a, const Lock* b);
  void CloseLoop(Point& end, const Block* header);
  void CloseFields(const Edge& edge, const Object* object, const Form& last);
  void RewritePhis(Block* block);
  Variable* FindVariable(const Block* header, const Object* object,
                         const Node* store);
  static bool IsLocked(const Object* object, const Point& point);

  Graph& graph_;
  Zone& zone_;
  ZoneVector<Object*> objects_;
  std::span<Object*> object_by_node_;
  ZoneVector<Variable> variables_;

  Walk walk_ = Walk::kSketch;
  bool is_settled_ = false;
  std::span<Node*> values_;  // By node: what a dissolved one has become.
  // By block. A block that the walk has found unreachable has none.
  std::span<Point*> ends_;
  std::span<Point*> starts_;        // Of loops only.
  std::span<Block*> only_way_out_;  // Of a branch that is decided.
  Passed passed_ = {};
  uint32_t allocations_ = 0;

  ZoneVector<Node*> new_phis_;     // Of the block that is being entered.
  ZoneVector<Object*> described_;  // In the state that is being looked at.
};

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_OBJECTS_OBJECT_FLOW_H_
