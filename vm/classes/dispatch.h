// Finding members by name, and selecting the method that a call runs
// (JVMS 5.4.3.2 to 5.4.3.4, 5.4.6). Nothing here throws or reaches a safepoint.

#ifndef TENON_VM_CLASSES_DISPATCH_H_
#define TENON_VM_CLASSES_DISPATCH_H_

#include <string_view>

#include "vm/core/metadata.h"

namespace tenon::vm {

// Inherited members too. Null if there is none.
Field* FindField(Class* klass, const Symbol* name, const Symbol* descriptor);
// `klass` may be an interface.
Method* FindMethod(Class* klass, const Symbol* name, const Symbol* descriptor);

// A selection that fails gives a method that throws the error when called.

// For any resolved instance method of which `receiver` is a subtype.
Method* SelectMethod(Class* receiver, Method* resolved);

Selector* SelectorFor(Class* named, Method* resolved, bool is_special = false);
Method* Select(Class* receiver, const Selector* selector);

// What invokespecial in `caller` runs, given the class that it names.
Method* SelectSpecial(Class* caller, Class* named, Method* resolved);

// Runs a method of the kind kThrowing, which does throw.
void RunThrowingMethod(Thread& thread, const Method* method, Ref receiver);

// Whether `name` is one of MethodHandle's or VarHandle's methods that take any
// descriptor.
bool IsSignaturePolymorphic(const Class* klass, std::string_view name);

// MethodHandle.invokeBasic or linkTo*, for a descriptor, which is erased to
// basic types. Null for any other name. MethodHandle is loaded.
Method* PolymorphicMethod(std::string_view name, std::string_view descriptor);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_DISPATCH_H_
