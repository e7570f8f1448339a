// Builds the metadata and the mirror of a class whose supertypes are loaded.
// Nobody else can see the class until its loader publishes it.

#ifndef TENON_VM_CLASSES_CLASS_BUILDER_H_
#define TENON_VM_CLASSES_CLASS_BUILDER_H_

#include <span>

#include "vm/classes/class_draft.h"
#include "vm/core/class_table.h"
#include "vm/core/handle.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

// Both return null if they throw.
Class* BuildClass(Thread& thread, ClassDraft& draft,
                  const classfile::ClassFile* file, bool hidden, Class* super,
                  std::span<Class*> interfaces);
// Completes it too, or returns the one that another thread has. `widened` is
// its place in the display: Number[] for Integer[], Object for Object[] and
// int[].
Class* BuildArrayClass(Thread& thread, Class* component, Class* widened);

// Completes it too.
Class* BuildPrimitiveClass(Thread& thread, BasicType type);

// Null if it throws, or while java.lang.Class is not loaded.
Ref NewMirror(Thread& thread, Class* klass, Handle protection_domain = nullptr,
              Handle class_data = nullptr);
// Reaches no safepoint.
void AttachMirror(Class* klass, Ref mirror);

// Makes the method one that runs what `info`, a part of `file`, describes.
void SetBody(Method& method, const classfile::ClassFile& file,
             const classfile::MethodInfo& info);

// The entry offset of a stub.
int64_t EntryOffsetOf(const uint8_t* stub);

// Whether `method` takes the place of `inherited`, which has the same name and
// descriptor, without the help of a third method (JVMS 5.4.5).
bool OverridesDirectly(const Method& method, const Method& inherited);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_CLASS_BUILDER_H_
