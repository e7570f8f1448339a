// Following references as JVMTI describes them. The world is stopped, and
// nothing reaches a safepoint.

#ifndef TENON_VM_JVMTI_TRAVERSAL_H_
#define TENON_VM_JVMTI_TRAVERSAL_H_

#include <jvmti.h>

#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "base/virtual_memory.h"
#include "vm/core/metadata.h"
#include "vm/core/thread.h"

namespace tenon::vm::jvmti {

// The specification numbers a class's fields with all that it inherits.
class FieldNumbers {
 public:
  struct Entry {
    const Field* field;
    jint index;
  };

  // Its own, and those of its superclasses.
  const std::vector<Entry>& Of(const Class& klass);

 private:
  std::unordered_map<const Class*, std::vector<Entry>> known_;
};

class Traversal {
 public:
  struct Reference {
    jvmtiHeapReferenceKind kind;
    const jvmtiHeapReferenceInfo* info;  // Null if the kind has none.
    Ref from;                            // Null for a root.
    Ref to;
  };

  // These two return JVMTI_VISIT_OBJECTS and JVMTI_VISIT_ABORT, as a callback
  // does.
  using OnReference = FunctionRef<jint(const Reference&)>;
  using OnObject = FunctionRef<jint(Ref)>;
  using TagOf = FunctionRef<jlong(Ref)>;

  Traversal(OnReference on_reference, OnObject on_object, TagOf tag_of);

  // From the roots, if `start` is null.
  void Run(Ref start);

 private:
  // Returns whether it is the first time.
  bool Mark(Ref object);
  void Follow(const Reference& reference);
  void FollowRoots();
  void FollowRootsOf(Thread& thread);
  void Scan(Ref object);
  void ScanClass(Class& klass, Ref mirror);
  void ScanFields(Ref object, const Class& klass, bool is_static,
                  std::vector<size_t>& done);

  const OnReference on_reference_;
  const OnObject on_object_;
  const TagOf tag_of_;
  FieldNumbers numbers_;
  VirtualMemory marks_;  // A bit for each possible reference.
  std::vector<Ref> pending_;
  bool is_aborted_ = false;
};

}  // namespace tenon::vm::jvmti

#endif  // TENON_VM_JVMTI_TRAVERSAL_H_
