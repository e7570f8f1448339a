#ifndef TENON_VM_AGENTS_CHANGED_FILE_H_
#define TENON_VM_AGENTS_CHANGED_FILE_H_

#include <string>

#include "classfile/class_file.h"
#include "classfile/shared_text.h"
#include "vm/agents/agents.h"
#include "vm/core/metadata.h"

namespace tenon::vm::agents {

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

  std::string BytesToRetransform() const {
    if (original.data() == text_holder) return classfile::RestoreText(original);
    return {original.begin(), original.end()};
  }

  classfile::ByteSpan original;
};

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_CHANGED_FILE_H_
