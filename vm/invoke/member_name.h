// java.lang.invoke.MemberName: how the JDK names a field or a method to the VM.
// Once resolved it holds the Field* or Method*, as pinned_fields.h describes.

#ifndef TENON_VM_INVOKE_MEMBER_NAME_H_
#define TENON_VM_INVOKE_MEMBER_NAME_H_

#include <cstdint>

#include "classfile/constant_pool.h"
#include "vm/core/handle.h"
#include "vm/core/metadata.h"
#include "vm/core/pinned_fields.h"

namespace tenon::vm {

using classfile::ReferenceKind;

// The bits of MemberName.flags, above the modifiers.
namespace member_flags {
inline constexpr int32_t kMethod = 0x10000;
inline constexpr int32_t kConstructor = 0x20000;
inline constexpr int32_t kField = 0x40000;
inline constexpr int32_t kCallerSensitive = 0x100000;
inline constexpr int32_t kTrustedFinal = 0x200000;
inline constexpr int32_t kHidden = 0x400000;
inline constexpr int kKindShift = 24;
inline constexpr int32_t kKindMask = 0xf;
}  // namespace member_flags

constexpr bool IsFieldKind(ReferenceKind kind) {
  return kind <= ReferenceKind::kPutStatic;
}

// All of a method's MemberName flags but the reference kind.
int32_t MemberFlagsOf(const Method* method);

// A symbolic reference to a method, as a method handle makes it.
struct MethodReference {
  ReferenceKind kind;
  Class* named;
  const Symbol* name;
  const Symbol* descriptor;
};

// Resolves it as the instruction of its kind would in `caller`, and with the
// same errors. A null caller may access anything. Returns null if it throws.
Method* ResolveForHandle(Thread& thread, Class* caller,
                         const MethodReference& reference);

// A view of one, valid until the next safepoint.
class MemberName {
 public:
  explicit MemberName(Ref object) : object_(object) {}

  ReferenceKind kind() const;
  bool is_field() const;
  // Each is null until the name is resolved.
  Method* method() const { return object_.At<Method*>(pinned::kMemberTarget); }
  Field* field() const { return object_.At<Field*>(pinned::kMemberTarget); }

  // `dispatch` is false to call this very method even if it is overridden.
  void SetMethod(Method* method, Class* named, bool dispatch) const;
  void SetField(Field* field, bool is_setter) const;

 private:
  Ref object_;
};

// Looks up the class, name and type that `member` holds. Returns false if it
// throws.
bool ResolveMemberName(Thread& thread, Handle member, Class* caller);
// The reverse: fills in whichever of the three a resolved `member` lacks.
void ExpandMemberName(Thread& thread, Handle member);

// A ResolvedMethodName is how a StackFrameInfo holds its method. It stays with
// the bytecode that ran, if the class is redefined.
Ref NewResolvedMethodName(Thread& thread, Method* method);
Method* MethodOfResolvedName(Ref name);

}  // namespace tenon::vm

#endif  // TENON_VM_INVOKE_MEMBER_NAME_H_
