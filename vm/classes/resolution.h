// Resolving the constant pool (JVMS 5.4.3). What returns a pointer returns null
// if it throws, and an entry that failed to link fails the same way again.
//
// Class::resolved holds, by the entry's tag:
//   Class                            Class*
//   FieldRef                         Field*
//   MethodRef, InterfaceMethodRef    Method*; null if signature polymorphic
//   String, MethodType, MethodHandle Root*
//   Dynamic                          Root*, which holds a box for a primitive
//   Integer, Float, Long, Double     The bits, once a method that loads it ran

#ifndef TENON_VM_CLASSES_RESOLUTION_H_
#define TENON_VM_CLASSES_RESOLUTION_H_

#include <cstdint>

#include "vm/core/metadata.h"

namespace tenon::vm {

Class* ResolveClass(Thread& thread, Class* holder, uint16_t index);
Field* ResolveField(Thread& thread, Class* holder, uint16_t index);
Method* ResolveMethod(Thread& thread, Class* holder, uint16_t index);

// The same by name, with the checks of access and loader constraints unless
// `accessor` is null. `as_interface` tells which kind of reference it is.
Field* ResolveField(Thread& thread, Class* accessor, Class* named,
                    const Symbol* name, const Symbol* descriptor);
Method* ResolveMethod(Thread& thread, Class* accessor, Class* named,
                      const Symbol* name, const Symbol* descriptor,
                      bool as_interface);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_RESOLUTION_H_
