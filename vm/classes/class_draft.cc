#include "vm/classes/class_draft.h"

#include <utility>

#include "classfile/shared_text.h"
#include "vm/classes/class_builder.h"
#include "vm/core/class_table.h"
#include "vm/core/loader.h"
#include "vm/core/symbols.h"
#include "vm/objects/exceptions.h"
#include "vm/settings/class_options.h"

namespace tenon::vm {
namespace {

void ReleaseNames(const Class& klass) {
  SymbolTable& symbols = Symbols();
  const auto release_all = [&](auto members) {
    for (const auto& member : members) {
      symbols.Release(member.name);
      symbols.Release(member.descriptor);
    }
  };
  release_all(klass.fields);
  release_all(klass.methods);
  symbols.Release(klass.name);
}

template <typename T>
void Push(std::atomic<T*>& list, T* item, T*& next) {
  next = list;
  while (!list.compare_exchange_weak(next, item)) {
  }
}

}  // namespace

ClassDraft::~ClassDraft() {
  if (class_ != nullptr) {
    LeaveClassTable(*class_);
    ReleaseNames(*class_);
  }
  if (shared_text_ != nullptr) {
    classfile::ReleaseText(shared_text_, Symbols());
  }
}

classfile::ByteSpan ClassDraft::ShareText(classfile::ByteSpan bytes) {
  const classfile::ByteSpan shared =
      classfile::ShareText(bytes, Symbols(), arena_);
  if (const uint8_t* earlier = std::exchange(shared_text_, shared.data())) {
    classfile::ReleaseText(earlier, Symbols());
  }
  return shared;
}

// Permanent symbols are the cheaper, and the boot loader has few failures.
const Symbol* ClassDraft::Name(std::string_view text) const {
  return &group_ == BootLoader() ? Intern(text) : Hold(text).Detach();
}

Class* ClassDraft::NewClass(Thread& thread, size_t vtable_room) {
  // A class is written to as it is used, just as its code is.
  Arena* apart = class_options().code_arena;
  Arena& arena = apart != nullptr ? *apart : arena_;
  auto* klass =
      new (arena.Allocate(Bytes(sizeof(Class) + vtable_room * sizeof(Method*))))
          Class;
  klass->loader = loader_;
  klass->group = &group_;
  if (EnterInClassTable(klass)) return class_ = klass;
  return Throw(thread, Throwable::kOutOfMemoryError,
               "Metaspace: a VM holds at most 4,194,303 classes");
}

void ClassDraft::Complete(Ref mirror) {
  Class* klass = std::exchange(class_, nullptr);
  shared_text_ = nullptr;
  arena_.Keep();
  Push(group_.members, klass, klass->next_in_group);
  if (mirror) AttachMirror(klass, mirror);
  if (&group_ == loader_) Push(loader_->defined, klass, klass->next_in_loader);
}

void ReleaseSymbolsOf(const Class& klass) {
  ReleaseNames(klass);
  if (klass.file != nullptr && klass.file->text_holder != nullptr) {
    classfile::ReleaseText(klass.file->text_holder, Symbols());
  }
}

}  // namespace tenon::vm
