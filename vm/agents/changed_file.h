#ifndef TENON_VM_AGENTS_CHANGED_FILE_H_
#define TENON_VM_AGENTS_CHANGED_FILE_H_

#include "classfile/class_file.h"
#include "vm/agents/agents.h"
#include "vm/core/metadata.h"

namespace tenon::vm::agents {

// A method as it was before a redefinition. Only frames that were running then,
// and their stack traces, lead to it.
struct ObsoleteMethod {
  Method method;
  ObsoleteMethod* next = nullptr;
};

// The file of a class that an agent has transformed or redefined. It is told
// from any other by having no `bytes`, so there are none to archive.
struct ChangedFile : classfile::ClassFile {
  ChangedFile(const ClassFile& parsed, classfile::ByteSpan original)
      : ClassFile(parsed), original(original) {
    bytes = {};
  }

  // Null if the class is as its loader gave it.
  static const ChangedFile* Of(const Class& klass) {
    return WasChanged(klass) ? static_cast<const ChangedFile*>(klass.file)
                             : nullptr;
  }

  // What a retransformation starts from.
  classfile::ByteSpan original;
  ObsoleteMethod* obsolete_methods = nullptr;  // Of all earlier versions.
};

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_CHANGED_FILE_H_
