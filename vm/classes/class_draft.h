// A class that is being defined, with all that it has taken: memory, symbols
// and an index. Unless it is completed, it gives them back.

#ifndef TENON_VM_CLASSES_CLASS_DRAFT_H_
#define TENON_VM_CLASSES_CLASS_DRAFT_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/arena.h"
#include "classfile/class_file.h"
#include "vm/core/loader.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

class ClassDraft {
 public:
  ClassDraft(Loader* loader, ClassGroup& group)
      : loader_(loader), group_(group), arena_(group.arena) {}
  ClassDraft(const ClassDraft&) = delete;
  ClassDraft& operator=(const ClassDraft&) = delete;
  ~ClassDraft();

  Loader* loader() const { return loader_; }
  ClassGroup& group() const { return group_; }
  Arena& arena() { return arena_; }

  // classfile::ShareText. Any earlier result is of no more use.
  classfile::ByteSpan ShareText(classfile::ByteSpan bytes);
  // For the name of the class or of a member, or a member's descriptor.
  const Symbol* Name(std::string_view text) const;
  // The vtable has `vtable_room` entries, of which none is in use yet. It must
  // have all its names before anything else fails. Returns null if it throws.
  Class* NewClass(Thread& thread, size_t vtable_room);

  // Makes the class a member of its group and its loader. `mirror` is the
  // result of NewMirror. Reaches no safepoint.
  void Complete(Ref mirror);

 private:
  Loader* loader_;
  ClassGroup& group_;
  DraftArena arena_;
  const uint8_t* shared_text_ = nullptr;
  Class* class_ = nullptr;
};

// Ends the holds of a completed class that is being unloaded.
void ReleaseSymbolsOf(const Class& klass);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_CLASS_DRAFT_H_
