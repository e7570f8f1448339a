// The part of image.h that copies the heap.

#include <cstring>
#include <unordered_map>

#include "absl/strings/str_cat.h"
#include "heap/header.h"
#include "vm/archive/image.h"
#include "vm/archive/process_state.h"
#include "vm/core/loader.h"
#include "vm/core/reference_slots.h"
#include "vm/core/special_accesses.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"

namespace tenon::vm::archive {
namespace {

struct MetadataField {
  KnownClass holder;
  uint32_t offset;
};

constinit MetadataField metadata_fields[] = {
    {KnownClass("java/lang/Class"), pinned::kMirrorClass},
    {KnownClass("java/lang/ClassLoader"), pinned::kLoaderRecord},
    {KnownClass("java/lang/Module"), pinned::kModuleEntry},
    {KnownClass("java/lang/invoke/ResolvedMethodName"),
     pinned::kResolvedMethod},
    {KnownClass("java/lang/invoke/MemberName"), pinned::kMemberTarget},
    {KnownClass("java/lang/invoke/MemberName"), pinned::kMemberSelector},
};

class HeapCopier {
 public:
  // Where the object will be. `holder` is for messages.
  Ref Forward(Ref object, Ref holder = nullptr) {
    if (!object) return nullptr;
    const auto [place, is_new] = places_.try_emplace(object.bits(), size_);
    if (is_new) {
      size_ += SizeOfObject(object).count();
      queue_.push_back({object, holder});
    }
    return ArchivedAt(place->second);
  }

  // Null if nothing else has reached it.
  Ref ForwardWeakly(Ref object) const {
    const auto place = places_.find(object.bits());
    return place != places_.end() ? ArchivedAt(place->second) : nullptr;
  }

  Section CopyAll(std::string& objections) {
    // NOLINTNEXTLINE(modernize-loop-convert): copying adds to the queue.
    for (size_t i = 0; i < queue_.size(); ++i) {
      const auto [object, holder] = queue_[i];
      if (MustNotBeArchived(object.klass())) {
        absl::StrAppend(&objections, "\nA ", object.klass()->ExternalName(),
                        " is held by ", Describe(holder));
      }
      Copy(object);
    }
    return std::move(section_);
  }

 private:
  struct Pending {
    Ref object;
    Ref holder;
  };

  static Ref ArchivedAt(size_t offset) {
    return Ref((memory::kArchiveOffset.count() + offset) >> heap::kWordShift);
  }

  static std::string Describe(Ref holder) {
    if (!holder) return "the VM";
    return known::klass.HasInstance(holder)
               ? "the class " + ClassOfMirror(holder)->ExternalName()
               : "a " + holder.klass()->ExternalName();
  }

  template <typename T>
  void Write(size_t offset, T value) {
    std::memcpy(&section_.bytes[offset], &value, sizeof(value));
  }

  void Copy(Ref object) {
    // A backtrace names methods in a form that cannot be relocated.
    if (known::throwable.HasInstance(object) &&
        known::backtrace_depth.Get(object) != 0) {
      known::backtrace.Set(object, nullptr);
      known::backtrace_depth.Set(object, 0);
    }
    const size_t start = section_.bytes.size();
    section_.bytes.append(object.address().As<char>(),
                          SizeOfObject(object).count());
    const heap::Header header = object.header();
    Write(start, heap::Header::OfClass(header.class_index())
                     .WithHash(header.hash())
                     .bits());
    ForEachSlotIn(object, [&](size_t slot) {
      const Ref target =
          Forward(memory::Load(&object.At<HeapSlot>(slot)), object);
      std::memcpy(&section_.bytes[start + slot], &target, heap_slot_size);
    });
    for (MetadataField& field : metadata_fields) {
      if (field.holder.HasInstance(object)) {
        section_.SetPointer(start + field.offset);
      }
    }
  }

  std::unordered_map<uint64_t, size_t> places_;
  std::vector<Pending> queue_;
  size_t size_ = 0;
  Section section_;
};

}  // namespace

Section CopyHeap(std::string& objections) {
  const auto visit_roots = [](RootVisitor visit) {
    for (Loader* loader = universe->loaders; loader != nullptr;
         loader = loader->next) {
      loader->roots.Visit(visit);
    }
  };
  HeapCopier copier;
  visit_roots([&copier](Ref* root) { copier.Forward(LoadRoot(*root)); });
  Section heap = copier.CopyAll(objections);
  visit_roots([&copier](Ref* root) { *root = copier.Forward(*root); });
  universe->strings.VisitWeakly(
      [&copier](Ref* root) { *root = copier.ForwardWeakly(LoadRoot(*root)); });
  return heap;
}

}  // namespace tenon::vm::archive
