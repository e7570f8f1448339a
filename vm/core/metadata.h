// Classes, fields and methods, as plain data in their group's arena.
// Generated code reads them, so their fields are public.

#ifndef TENON_VM_CORE_METADATA_H_
#define TENON_VM_CORE_METADATA_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/arena_map.h"
#include "base/symbol.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "vm/core/resolved_entries.h"
#include "vm/core/supertype_table.h"
#include "vm/memory/ref.h"
#include "vm/memory/root.h"

namespace tenon::classfile {
struct VerificationRecord;
}  // namespace tenon::classfile

namespace tenon::modules {
class ModuleEntry;
class PackageEntry;
}  // namespace tenon::modules

namespace tenon::vm {

using classfile::BasicType;
using classfile::VmAnnotation;

struct ClassGroup;
struct Loader;
struct Method;
struct MethodCode;
struct ResolutionFailure;
struct Thread;

inline constexpr BasicType kPrimitiveTypes[] = {
    BasicType::kBoolean, BasicType::kChar, BasicType::kFloat,
    BasicType::kDouble,  BasicType::kByte, BasicType::kShort,
    BasicType::kInt,     BasicType::kLong, BasicType::kVoid};

// The size of a field or an array element.
inline uint32_t SizeOf(BasicType type) {
  return type == BasicType::kReference ? heap_slot_size
                                       : classfile::PrimitiveSize(type);
}

// All that the collector needs to know of a class.
struct Shape {
  enum class Kind : uint8_t {
    kPlain,  // An instance with no references.
    kInstance,
    kPrimitiveArray,
    kReferenceArray,
    kMirror,  // An instance followed by static fields. See pinned_fields.h.
    // Subclasses of java.lang.ref.Reference. `runs` leaves out the fields
    // `referent` and `discovered`.
    kSoftReference,
    kWeakReference,
    kFinalReference,
    kPhantomReference,
  };
  // Adjacent reference fields.
  struct Run {
    uint32_t offset;
    uint32_t count;
  };

  Kind kind = Kind::kPlain;
  uint8_t element_shift = 0;  // Arrays: the logarithm of an element's size.
  uint16_t run_count = 0;
  uint32_t size = 0;  // Of an instance, in bytes; an array's base offset.
  const Run* runs = nullptr;
  // What marking follows besides the fields. See class_group.h.
  bool is_unloadable = false;
  bool may_anchor = false;  // A ClassLoader or a mirror.
};

inline uint32_t HashOfMember(const Symbol* name, const Symbol* descriptor) {
  return name->hash() + descriptor->hash() * 31;
}

struct Field {
  bool Is(uint16_t any_of_flags) const { return (flags & any_of_flags) != 0; }
  bool is_static() const { return Is(classfile::kAccStatic); }
  // A final field that not even reflection may change.
  bool IsTrustedFinal() const;

  Class* holder = nullptr;
  const classfile::FieldInfo* info = nullptr;
  const Symbol* name = nullptr;
  const Symbol* descriptor = nullptr;
  uint32_t offset = 0;  // In an instance, or in the mirror if it is static.
  uint16_t flags = 0;
  BasicType type = BasicType::kVoid;
};

// The C++ side of a native method. `arguments` are in the method's frame, where
// the collector sees them. It throws by leaving an exception in the thread.
using NativeFunction = Slot (*)(Thread& thread, Method* method,
                                Slot* arguments);

struct Method {
  enum class Kind : uint8_t {
    kBytecode,
    kNative,
    kThrowing,  // An abstract method, or the result of a failed selection.
    // Made on demand for each descriptor. See PolymorphicMethod.
    kInvokeBasic,
    kLinkToStatic,
    kLinkToSpecial,
    kLinkToVirtual,
    kLinkToInterface,
  };
  static constexpr int32_t kNoVtableIndex = -1;

  bool Is(uint16_t any_of_flags) const { return (flags & any_of_flags) != 0; }
  bool is_static() const { return Is(classfile::kAccStatic); }
  bool Has(VmAnnotation annotation) const {
    return info->vm_annotations.Has(annotation);
  }
  uint32_t hash() const { return HashOfMember(name, descriptor); }
  // Whether stack traces leave it out.
  bool IsHidden() const;
  // "void java.io.Writer.write(char[], int, int)"
  std::string ExternalName() const;

  // From Thread::code_base. Whoever sets it must keep the old code valid.
  std::atomic<int64_t> entry_offset = 0;
  std::atomic<MethodCode*> code = nullptr;  // Null until it is first called.
  Class* holder = nullptr;
  const classfile::MethodInfo* info = nullptr;
  const Symbol* name = nullptr;
  const Symbol* descriptor = nullptr;
  // Null until BindNative, whose private word `native_data` is.
  std::atomic<NativeFunction> native_function = nullptr;
  std::atomic<void*> native_data = nullptr;
  // None if nothing can override the method, or if an interface declares it.
  int32_t vtable_index = kNoVtableIndex;
  uint16_t flags = 0;
  uint8_t argument_slots = 0;  // With the receiver.
  Kind kind = Kind::kBytecode;
  // Whether a class that overrides it through the vtable has been defined.
  std::atomic<bool> overridden = false;
  bool is_replaced = false;  // By a redefinition. See ArenaOf.
};

// An interface call: a resolved method, and the class through which it was
// named, which the receiver must be an instance of. There is one for each pair.
struct Selector {
  uint32_t hash() const { return hash_code; }

  uint32_t hash_code = 0;
  bool is_special = false;  // It selects exactly `method`, for invokespecial.
  Class* named = nullptr;
  Method* method = nullptr;
  Selector* twin = nullptr;  // For the same pair, with the other `is_special`.
};

enum class ClassState : uint8_t {
  kLoaded,
  kLinked,
  kFailed,  // Its initialiser threw.
  kInitializing,
  kInitialized,
};

// Only an archive's classes are anything but seen. See unseen_classes.h.
enum class Visibility : uint8_t {
  kSeen,
  kUnasked,  // It counts as loaded, but its package may not be defined yet.
  kUnseen,
  kDropped,
};

// A class, an interface, an array class or a primitive type. Its vtable follows
// it in memory.
//
// A class is "primary" if it has a place in the display: it is no interface and
// no array of one, and it has fewer than kDisplaySize supertypes above it. Then
// S is a subtype of it exactly if S->display[depth] is it. Any other supertype
// is found by IsSecondarySubtypeOf.
struct Class {
  static constexpr uint8_t kDisplaySize = 8;

  bool Is(uint16_t any_of_flags) const { return (flags & any_of_flags) != 0; }
  bool is_interface() const { return Is(classfile::kAccInterface); }
  bool is_array() const { return component != nullptr; }
  bool is_primitive() const { return type != BasicType::kReference; }
  bool is_primary() const { return depth < kDisplaySize; }
  bool is_initialized() const {
    return state.load(std::memory_order_acquire) == ClassState::kInitialized;
  }
  bool is_record() const;

  bool IsSubtypeOf(const Class* other) const {
    return other->is_primary() ? display[other->depth] == other
                               : IsSecondarySubtypeOf(other);
  }
  bool IsSecondarySubtypeOf(const Class* other) const;
  // Follows `super` alone.
  bool IsSubclassOf(const Class* other) const;
  bool IsInSamePackageAs(const Class* other) const;

  Method** vtable() { return reinterpret_cast<Method**>(this + 1); }
  const classfile::ConstantPool& pool() const { return file->constant_pool; }
  modules::ModuleEntry* module() const;
  // For an array, the type that is left when all dimensions are taken off.
  Class* bottom();

  // Among the members that the class itself declares; null if there is none.
  Field* DeclaredField(const Symbol* field_name,
                       const Symbol* descriptor) const;
  Method* DeclaredMethod(const Symbol* method_name,
                         const Symbol* descriptor) const;

  // As Class.getName gives it.
  std::string ExternalName() const;
  // "I", "Ljava/lang/String;", "[J".
  std::string Descriptor() const;

  Shape shape;
  uint32_t index = 0;  // In class_table.
  std::atomic<ClassState> state = ClassState::kLoaded;
  uint8_t depth = 0;  // kDisplaySize if it is not primary.
  BasicType type = BasicType::kReference;
  bool has_finalizer = false;
  Class* component = nullptr;
  ArenaMap<Selector, Method> selections;  // Filled on demand by Select.
  std::array<Class*, kDisplaySize> display = {};
  // Every interface that it implements and every superclass too deep for the
  // display, itself included: as a table, and as a list.
  SupertypeTable secondary_table;
  Class** secondary_supers = nullptr;
  uint32_t secondary_count = 0;

  uint16_t flags = 0;  // As in the class file.
  bool is_hidden = false;
  // Read from the runtime image, or a hidden class in one of its modules.
  bool is_jdk = false;
  bool has_constant_values = false;
  std::atomic<Visibility> visibility = Visibility::kSeen;
  Method* initializer = nullptr;
  Root* mirror = nullptr;
  std::atomic<Class*> array_class = nullptr;
  // By constant pool index: what the entry resolved to, or null. See
  // resolution.h.
  ResolvedEntries resolved;

  // "java/lang/String", "[I", "int". A hidden class's ends in "+0x" and digits.
  const Symbol* name = nullptr;
  const classfile::ClassFile* file = nullptr;  // Null: array or primitive.
  Loader* loader = nullptr;
  ClassGroup* group = nullptr;  // The loader, or a hidden class's own.
  modules::PackageEntry* package = nullptr;  // Null: array or primitive.
  Class* super = nullptr;  // Object for an interface or an array.
  std::span<Class*> interfaces;
  // In the order of the class file. See member_index.h.
  std::span<Field> fields;
  std::span<Method> methods;
  uint32_t vtable_length = 0;
  uint32_t fields_end = 0;  // Where a subclass's fields may begin.

  Class* next_in_group = nullptr;
  Class* next_in_loader = nullptr;

  std::atomic<Class*> nest_host = nullptr;  // Null until NestHostOf.
  ArenaMap<Method, Selector> selectors;
  std::atomic<ResolutionFailure*> failures = nullptr;
  // If it is set before linking, VerifyClass only confirms it.
  std::atomic<const classfile::VerificationRecord*> verification = nullptr;
  Thread* initializing_thread = nullptr;
  // Whether it stores into a final field outside an initialiser, once known.
  mutable std::atomic<std::optional<bool>> updates_finals_late;
  uint32_t footprint = 0;  // Of an archived class. See metadata_size.h.
  Root* initialization_error = nullptr;
};

inline bool IsUnseen(const Class* klass) {
  return klass->visibility.load(std::memory_order_acquire) >=
         Visibility::kUnseen;
}

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_METADATA_H_
