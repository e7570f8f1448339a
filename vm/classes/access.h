// Access control (JVMS 5.4.4).

#ifndef TENON_VM_CLASSES_ACCESS_H_
#define TENON_VM_CLASSES_ACCESS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "vm/core/metadata.h"
#include "vm/objects/exceptions.h"

namespace tenon::vm {

// Why `accessor` may not use `target`, or nothing if it may.
std::optional<std::string> ClassAccessProblem(Class* accessor, Class* target);

// A member of `holder` with `flags`, named through `named`. False also if it
// throws, which only a virtual machine error while loading a nest host does.
bool CanAccessMember(Thread& thread, Class* accessor, Class* named,
                     Class* holder, uint16_t flags);

// Null if it throws.
Class* NestHostOf(Thread& thread, Class* klass);
// False also if it throws.
bool AreNestmates(Thread& thread, Class* first, Class* second);

// "A is in module m of loader 'app'", as linkage errors end.
std::string DescribePlace(Class* klass);
std::string DescribePlaces(Class* first, Class* second);

// The ClassCastException, which ends that way too.
Thrown ThrowClassCast(Thread& thread, Class* from, Class* to);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_ACCESS_H_
