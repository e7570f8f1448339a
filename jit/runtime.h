// Everything that the compiler asks of the virtual machine.
//
// No question loads, links or initialises a class. What the interpreter has not
// resolved yet is simply unknown, and compiles to a deoptimisation.

#ifndef TENON_JIT_RUNTIME_H_
#define TENON_JIT_RUNTIME_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "classfile/class_file.h"
#include "classfile/constant_pool.h"
#include "classfile/descriptor.h"
#include "jit/context_profile.h"
#include "jit/handles.h"
#include "jit/ir/opcodes.h"

namespace tenon::jit {

// Where compiled code finds the fields of the runtime's structures.
struct Layout {
  struct {
    int32_t stack_limit;
    int32_t code_base;
    int32_t class_table;
    int32_t lock_top;
    int32_t lock_end;
    int32_t current_thread;
    int32_t carrier_thread;
    int32_t scoped_value_cache;
    // Argument slots beyond the registers, and the locals of a replaced frame.
    int32_t arguments;
  } thread;
  struct {
    int32_t display;
    int32_t depth;  // A byte.
    int32_t component;
    int32_t super;  // Of an interface too; null for a primitive type or Object.
    int32_t flags;  // A char, as in the class file.
    int32_t mirror;         // Points to a root.
    int32_t has_finalizer;  // A boolean.
    int32_t state;          // A byte.
    int32_t initializing_thread;
    int32_t selections;  // Points to a hash table, or is null.
  } klass;
  // Where a class has its hash table of the supertypes that no display holds.
  struct {
    int32_t slots;  // Points to ints.
    int32_t multiplier;
    int32_t mask;
  } supertypes;
  // A class's table of interface methods. An entry is a selector and a method.
  struct {
    int32_t selector_hash;
    int32_t mask;
    int32_t entries;
  } selections;
  int32_t method_profile;  // Points to what holds `countdown`.
  int32_t countdown;       // Of quick code.
  int32_t method_entry;    // Holds an offset from the code base.
  int32_t mirror_class;
  // From a method handle to its form, that to its member name, and that to its
  // method.
  int32_t handle_form;
  int32_t form_entry;
  int32_t member_target;
  int32_t referent;
  uint8_t display_size;
  uint8_t initializing_state;
  // Whether one takes 8 bytes in an object, and not 4. Elsewhere it has a word.
  bool has_wide_references = false;
};

// A supertype's class index is in slot `index * multiplier >> shift & mask`,
// unless that is marked as crowded.
inline constexpr int kSupertypeHashShift = 16;
inline constexpr int32_t kCrowdedSupertypeSlot = -1;

constexpr classfile::BasicType BasicTypeOf(Cell cell) {
  return classfile::TypeOf("ZBCSIJFDL"[static_cast<int>(cell)]);
}

constexpr Cell CellOf(classfile::BasicType type) {
  constexpr Cell kCells[] = {Cell::kBoolean, Cell::kChar, Cell::kFloat,
                             Cell::kDouble,  Cell::kByte, Cell::kShort,
                             Cell::kInt,     Cell::kLong, Cell::kRef};
  return kCells[static_cast<int>(type) -
                static_cast<int>(classfile::BasicType::kBoolean)];
}

constexpr Type TypeOf(classfile::BasicType type) {
  return type == classfile::BasicType::kVoid ? Type::kVoid
                                             : TypeOf(CellOf(type));
}

// The bits of a primitive, or an `ObjectHandle`.
struct Value {
  Type type;
  int64_t bits;
};

struct ClassFacts {
  enum class State : uint8_t { kUnusable, kInitializing, kInitialized };

  State state;
  bool is_interface;
  bool is_concrete;  // `new` can make one.
  bool is_leaf;      // It can have no subtype.
  bool has_finalizer;
  bool is_reference;  // A subclass of java.lang.ref.Reference.
  bool is_array;
  bool is_primitive;
  uint8_t depth;           // In the display, if below its size.
  Cell element;            // Of an array.
  ClassHandle component;   // Of an array.
  uint32_t instance_size;  // In bytes.
};

struct MethodFacts {
  // The signature-polymorphic methods that only pass a call on.
  enum class Linker : uint8_t { kNone, kInvokeBasic, kLinkToMember };

  ClassHandle holder;
  std::string_view holder_name;
  std::string_view name;
  std::string_view descriptor;
  uint16_t flags;
  classfile::VmAnnotations annotations;
  const classfile::Code* code;  // Null if it has none.
  const classfile::ConstantPool* pool;
  Linker linker;
  bool is_in_boot_loader;
  bool has_run;
  bool is_excluded;        // From compilation, by the user.
  uint32_t compiled_size;  // Of its own code; 0 if there is none.
  // It is a constructor, and its class declares a final instance field.
  bool sets_final_fields = false;
};

struct FieldFacts {
  ClassHandle holder;
  ClassHandle declared_class;  // See `Runtime::DeclaredClass`.
  int32_t offset;              // In the instance, or in the holder's mirror.
  Cell cell;
  bool is_volatile;
  bool is_final;
  bool is_constant;          // Final, beyond even reflection's reach.
  bool is_stable;            // Constant once it is not zero.
  bool is_call_site_target;  // Constant until the runtime says otherwise.
  bool is_referent;
  uint8_t tag = 0;  // See `Node::field_tag`.
};

// What an instance holds, with what it inherits.
struct InstanceFacts {
  struct Field {
    int32_t offset;
    Cell cell;
    uint8_t tag;
  };

  // `Object.clone` would copy these fields, and do nothing else.
  bool is_cloneable = false;
  // Those of a reference object are left out.
  std::vector<Field> fields = {};
};

// The classes that have been seen at a call or a type test.
struct ReceiverProfile {
  struct Seen {
    ClassHandle klass = ClassHandle::kNone;
    uint32_t count = 0;
  };

  // Of the objects that were not null.
  uint64_t Total() const {
    uint64_t total = others;
    for (const Seen& each : seen) total += each.count;
    return total;
  }

  std::array<Seen, ClassCounts::kMostClasses> seen = {};
  uint32_t others = 0;
  bool saw_null = false;
};

struct CallFacts {
  enum class Kind : uint8_t { kStatic, kDirect, kVirtual, kInterface };

  Kind kind;
  MethodHandle method;                              // As resolved.
  SelectorHandle selector = SelectorHandle::kNone;  // For `kInterface`.
  int32_t vtable_offset = 0;                        // For `kVirtual`.
  // An argument after those on the operand stack.
  std::optional<ObjectHandle> appendix = std::nullopt;
  bool checks_first_argument = false;  // For null.
  ReceiverProfile receivers = {};
};

struct InstructionProfile {
  bool HasTrapped(Trap trap) const {
    return (traps >> static_cast<int>(trap) & 1) != 0;
  }

  bool threw = false;  // Or an exception passed through it.
  uint8_t traps = 0;
  // Of a conditional branch. Only their ratio and a zero mean anything.
  uint8_t taken = 0;
  uint8_t not_taken = 0;
};

class Runtime : public Hierarchy {
 public:
  virtual const Layout& layout() const = 0;

  virtual ClassFacts Describe(ClassHandle klass) = 0;
  virtual ClassHandle PrimitiveArrayClass(Cell element) = 0;
  // Unknown if no such array has been made.
  virtual ClassHandle ArrayClassOf(ClassHandle component) = 0;
  // What a reference declared in `holder` with this field descriptor is sure to
  // be an instance of. Unknown if that says nothing, or if it involves an
  // interface, which verification does not check.
  virtual ClassHandle DeclaredClass(ClassHandle holder,
                                    std::string_view descriptor) = 0;

  // Of the field that the class declares under this name and descriptor.
  virtual std::optional<int32_t> FieldOffset(ClassHandle holder,
                                             std::string_view name,
                                             std::string_view descriptor) = 0;

  virtual InstanceFacts DescribeInstance(ClassHandle klass) = 0;

  virtual MethodFacts Describe(MethodHandle method) = 0;

  // What the instruction at `bci` refers to.
  virtual std::optional<FieldFacts> FieldAt(MethodHandle method,
                                            uint32_t bci) = 0;
  virtual std::optional<CallFacts> CallAt(MethodHandle method,
                                          uint32_t bci) = 0;
  // The same by constant pool index.
  virtual ClassHandle ClassAt(MethodHandle method, uint16_t index) = 0;
  virtual std::optional<Value> ConstantAt(MethodHandle method,
                                          uint16_t index) = 0;

  virtual InstructionProfile ProfileAt(MethodHandle method, uint32_t bci) = 0;
  // Of checkcast or instanceof.
  virtual ReceiverProfile OperandsAt(MethodHandle method, uint32_t bci) = 0;
  // How often a switch took the case of the given index; -1 is the default.
  virtual uint32_t CaseCount(MethodHandle method, uint32_t bci, int index) = 0;

  // What the method's own code has counted, or null. It lasts as long as this.
  virtual const ContextProfile* ContextProfileOf(MethodHandle method) = 0;
  // Those that are no longer loaded count among the others.
  virtual ReceiverProfile ClassesIn(const ClassCounts& counts) = 0;

  // What a virtual or interface call runs on an instance of exactly `receiver`.
  // Unknown if no such instance could get there.
  virtual MethodHandle Select(const CallFacts& call, ClassHandle receiver) = 0;
  // What it runs on every instance of `bound` (which may be unknown), for as
  // long as nothing overrides that method.
  virtual MethodHandle SelectUnique(const CallFacts& call,
                                    ClassHandle bound) = 0;
  // Where a linker sends a call, given its method handle or member name.
  virtual std::optional<CallFacts> Link(MethodHandle linker,
                                        ObjectHandle object) = 0;

  virtual ClassHandle ClassOf(ObjectHandle object) = 0;
  virtual ObjectHandle MirrorOf(ClassHandle klass) = 0;
  // Unknown if the object is no mirror.
  virtual ClassHandle ClassMirroredBy(ObjectHandle object) = 0;

  // Each of these is unknown if the code has to load the value for itself.
  // The instruction at `bci` is the one that loads `field`.
  virtual std::optional<Value> ReadField(MethodHandle method, uint32_t bci,
                                         const FieldFacts& field,
                                         ObjectHandle object) = 0;
  // The length, or an element. Unknown too if the array has no such element.
  virtual std::optional<Value> ReadArray(ObjectHandle array, int64_t offset,
                                         Cell cell) = 0;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_RUNTIME_H_
