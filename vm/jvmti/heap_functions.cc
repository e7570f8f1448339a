// The functions that concern objects, their tags and walks of the heap. A walk
// finds only what is reachable, as the rest might as well have been collected.

#include <cstring>
#include <span>
#include <vector>

#include "vm/classes/unloading.h"
#include "vm/classes/unseen_classes.h"
#include "vm/core/string_chars.h"
#include "vm/diagnostics/heap_walk.h"
#include "vm/jvmti/request.h"
#include "vm/jvmti/tags.h"
#include "vm/jvmti/traversal.h"
#include "vm/objects/identity_hash.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm::jvmti {
namespace {

jlong SizeOf(Ref object) {
  return static_cast<jlong>(SizeOfObject(object).count());
}

jint LengthOf(Ref object) {
  return object.klass()->is_array() ? object.length() : -1;
}

jvmtiError GetObjectSize(const Request& /*request*/, jobject reference,
                         jlong* size) {
  const Ref object = jni::Resolve(reference);
  if (!object) return JVMTI_ERROR_INVALID_OBJECT;
  *size = SizeOf(object);
  return JVMTI_ERROR_NONE;
}

jvmtiError GetObjectHashCode(const Request& request, jobject reference,
                             jint* hash) {
  const Ref object = jni::Resolve(reference);
  if (!object) return JVMTI_ERROR_INVALID_OBJECT;
  *hash = IdentityHash(request.thread(), object);
  return JVMTI_ERROR_NONE;
}

jvmtiError GetTag(const Request& request, jobject reference, jlong* tag) {
  const Ref object = jni::Resolve(reference);
  if (!object) return JVMTI_ERROR_INVALID_OBJECT;
  *tag = TagOf(request.env, object);
  return JVMTI_ERROR_NONE;
}

jvmtiError SetTag(const Request& request, jobject reference, jlong tag) {
  const Ref object = jni::Resolve(reference);
  if (!object) return JVMTI_ERROR_INVALID_OBJECT;
  SetTagOf(request.env, request.thread(), object, tag);
  return JVMTI_ERROR_NONE;
}

jvmtiError GetObjectsWithTags(const Request& request, jint wanted_count,
                              const jlong* first_wanted, jint* count,
                              jobject** object_result, jlong** tag_result) {
  if (first_wanted == nullptr || count == nullptr) {
    return JVMTI_ERROR_NULL_POINTER;
  }
  if (wanted_count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const std::span wanted(first_wanted, wanted_count);
  if (std::ranges::count(wanted, 0) != 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<jobject> objects;
  std::vector<jlong> tags;
  ForEachTagged(
      request.env,
      [&](jlong tag) { return std::ranges::count(wanted, tag) != 0; },
      [&](Ref object, jlong tag) {
        if (object_result != nullptr) objects.push_back(request.Give(object));
        tags.push_back(tag);
      });
  if (object_result != nullptr) GiveArray(objects, count, object_result);
  if (tag_result != nullptr) GiveArray(tags, count, tag_result);
  *count = static_cast<jint>(tags.size());
  return JVMTI_ERROR_NONE;
}

jvmtiError ForceGarbageCollection(const Request& request) {
  CollectEverything(request.thread());
  return JVMTI_ERROR_NONE;
}

// An object as a callback is shown it. What that does to the tag is kept.
class Shown {
 public:
  Shown(const Request& request, Ref object)
      : tag(object ? TagOf(request.env, object) : 0),
        class_tag(object ? TagOf(request.env, MirrorOf(object.klass())) : 0),
        request_(request),
        object_(object),
        first_tag_(tag) {}
  Shown(const Shown&) = delete;
  Shown& operator=(const Shown&) = delete;
  ~Shown() {
    if (tag != first_tag_) {
      SetTagOf(request_.env, request_.thread(), object_, tag);
    }
  }

  jlong tag;
  const jlong class_tag;

 private:
  const Request& request_;
  const Ref object_;
  const jlong first_tag_;
};

// It stops the world, once an archive's unused objects are out of the way.
class Walk {
 public:
  explicit Walk(const Request& request)
      : stopped_(Prepared(request.thread()), "WalkHeap") {}

 private:
  static Thread& Prepared(Thread& thread) {
    DropUnseenClasses(thread);
    return thread;
  }

  const StoppedWorld stopped_;
};

// The arguments of FollowReferences and IterateThroughHeap.
class Reporter {
 public:
  Reporter(const Request& request, jint filter, const Class* klass,
           const jvmtiHeapCallbacks& callbacks, const void* data)
      : request_(request),
        filter_(filter),
        class_(klass),
        callbacks_(callbacks),
        data_(const_cast<void*>(data)) {}

  jint ReportReference(const Traversal::Reference& reference) {
    const auto [kind, info, from, to] = reference;
    Shown shown(request_, to);
    if (callbacks_.heap_reference_callback == nullptr || !Passes(to, shown)) {
      return JVMTI_VISIT_OBJECTS;
    }
    Shown other(request_, from != to ? from : nullptr);
    Shown& referrer = from != to ? other : shown;
    return callbacks_.heap_reference_callback(
        kind, info, shown.class_tag, referrer.class_tag, SizeOf(to), &shown.tag,
        from ? &referrer.tag : nullptr, LengthOf(to), data_);
  }

  // The object itself, unless it has been shown by its references, and then its
  // primitive values.
  jint ReportObject(Ref object, bool is_shown) {
    Shown shown(request_, object);
    if (!Passes(object, shown)) return 0;
    if (!is_shown && callbacks_.heap_iteration_callback != nullptr &&
        (callbacks_.heap_iteration_callback(shown.class_tag, SizeOf(object),
                                            &shown.tag, LengthOf(object),
                                            data_) &
         JVMTI_VISIT_ABORT) != 0) {
      return JVMTI_VISIT_ABORT;
    }
    if (object.klass()->is_array()) return ReportElements(object, shown);
    const jint answer = ReportFields(object, shown);
    return answer == 0 ? ReportCharacters(object, shown) : answer;
  }

 private:
  static jvmtiPrimitiveType LetterOf(const Class& primitive) {
    return static_cast<jvmtiPrimitiveType>(primitive.Descriptor().front());
  }

  bool Passes(Ref object, const Shown& shown) const {
    const jint reasons =
        (shown.tag != 0 ? JVMTI_HEAP_FILTER_TAGGED
                        : JVMTI_HEAP_FILTER_UNTAGGED) |
        (shown.class_tag != 0 ? JVMTI_HEAP_FILTER_CLASS_TAGGED
                              : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
    return (filter_ & reasons) == 0 &&
           (class_ == nullptr || class_ == object.klass());
  }

  jint ReportElements(Ref array, Shown& shown) const {
    const Class& klass = *array.klass();
    if (callbacks_.array_primitive_value_callback == nullptr ||
        !klass.component->is_primitive()) {
      return 0;
    }
    return callbacks_.array_primitive_value_callback(
        shown.class_tag, SizeOf(array), &shown.tag, array.length(),
        LetterOf(*klass.component), &array.At<char>(klass.shape.size), data_);
  }

  jint ReportFields(Ref object, Shown& shown) {
    if (callbacks_.primitive_field_callback == nullptr) return 0;
    const bool is_static = object.klass()->shape.kind == Shape::Kind::kMirror;
    const Class& klass = is_static ? *ClassOfMirror(object) : *object.klass();
    for (const auto [field, index] : numbers_.Of(klass)) {
      if (field->type == BasicType::kReference ||
          field->is_static() != is_static ||
          (is_static && field->holder != &klass)) {
        continue;
      }
      const jvmtiHeapReferenceInfo info = {.field = {index}};
      jvalue value = {.j = 0};
      std::memcpy(&value, &object.At<char>(field->offset),
                  vm::SizeOf(field->type));
      if ((callbacks_.primitive_field_callback(
               is_static ? JVMTI_HEAP_REFERENCE_STATIC_FIELD
                         : JVMTI_HEAP_REFERENCE_FIELD,
               &info, shown.class_tag, &shown.tag, value,
               static_cast<jvmtiPrimitiveType>(
                   field->descriptor->view().front()),
               data_) &
           JVMTI_VISIT_ABORT) != 0) {
        return JVMTI_VISIT_ABORT;
      }
    }
    return 0;
  }

  jint ReportCharacters(Ref object, Shown& shown) const {
    // One that is being constructed has no characters yet.
    static constinit KnownField<Ref> string_value("java/lang/String", "value");
    if (callbacks_.string_primitive_value_callback == nullptr ||
        !known::string.HasInstance(object) || !string_value.Get(object)) {
      return 0;
    }
    const StringChars chars(object);
    std::vector<jchar> units(chars.length());
    for (size_t i = 0; i < units.size(); ++i) units[i] = chars[i];
    return callbacks_.string_primitive_value_callback(
        shown.class_tag, SizeOf(object), &shown.tag, units.data(),
        chars.length(), data_);
  }

  const Request& request_;
  const jint filter_;
  const Class* class_;
  const jvmtiHeapCallbacks& callbacks_;
  void* data_;
  FieldNumbers numbers_;
};

void Traverse(const Request& request, jobject start,
              Traversal::OnReference on_reference,
              Traversal::OnObject on_object) {
  const Walk walk(request);
  const auto tag_of = [&](Ref object) { return TagOf(request.env, object); };
  Traversal(on_reference, on_object, tag_of).Run(jni::Resolve(start));
}

// Until `visit` returns false.
void Iterate(const Request& request, FunctionRef<bool(Ref)> visit) {
  const Walk walk(request);
  bool goes_on = true;
  WalkHeap([&](Ref object) { goes_on = goes_on && visit(object); });
}

jvmtiError FollowReferences(const Request& request, jint filter, Class* klass,
                            jobject start, const jvmtiHeapCallbacks* callbacks,
                            const void* data) {
  if (callbacks == nullptr) return JVMTI_ERROR_NULL_POINTER;
  Reporter reporter(request, filter, klass, *callbacks, data);
  Traverse(
      request, start,
      [&](const Traversal::Reference& each) {
        return reporter.ReportReference(each);
      },
      [&](Ref object) {
        return reporter.ReportObject(object, /*is_shown=*/true);
      });
  return JVMTI_ERROR_NONE;
}

jvmtiError IterateThroughHeap(const Request& request, jint filter, Class* klass,
                              const jvmtiHeapCallbacks* callbacks,
                              const void* data) {
  if (callbacks == nullptr) return JVMTI_ERROR_NULL_POINTER;
  Reporter reporter(request, filter, klass, *callbacks, data);
  Iterate(request, [&](Ref object) {
    return (reporter.ReportObject(object, /*is_shown=*/false) &
            JVMTI_VISIT_ABORT) == 0;
  });
  return JVMTI_ERROR_NONE;
}

// Two of the functions of JVMTI 1.0. `klass` takes in its subclasses.
jvmtiError IterateOverInstancesOfClass(const Request& request, Class* klass,
                                       jvmtiHeapObjectFilter filter,
                                       jvmtiHeapObjectCallback callback,
                                       const void* data) {
  Iterate(request, [&](Ref object) {
    Shown shown(request, object);
    const int kind =
        shown.tag != 0 ? JVMTI_HEAP_OBJECT_TAGGED : JVMTI_HEAP_OBJECT_UNTAGGED;
    return (filter & kind) == 0 || !object.klass()->IsSubtypeOf(klass) ||
           callback(shown.class_tag, SizeOf(object), &shown.tag,
                    const_cast<void*>(data)) != JVMTI_ITERATION_ABORT;
  });
  return JVMTI_ERROR_NONE;
}

jvmtiError IterateOverHeap(const Request& request, jvmtiHeapObjectFilter filter,
                           jvmtiHeapObjectCallback callback, const void* data) {
  return IterateOverInstancesOfClass(request, known::object.IfLoaded(), filter,
                                     callback, data);
}

}  // namespace

void AddHeapFunctions(FunctionTable& table) {
  constexpr Can kTag = Can::kTagObjects;
  table.FollowReferences = InVm<FollowReferences, kTag, Nulls::kAllowed>;
  table.ForceGarbageCollection = InVm<ForceGarbageCollection>;
  table.GetObjectHashCode = InVm<GetObjectHashCode>;
  table.GetObjectSize = InVm<GetObjectSize>;
  table.GetObjectsWithTags = InVm<GetObjectsWithTags, kTag, Nulls::kAllowed>;
  table.GetTag = InVm<GetTag, kTag>;
  table.IterateOverHeap = InVm<IterateOverHeap, kTag>;
  table.IterateOverInstancesOfClass = InVm<IterateOverInstancesOfClass, kTag>;
  table.IterateOverObjectsReachableFromObject = [](auto...) {
    return Refuse(
        "IterateOverObjectsReachableFromObject: use FollowReferences");
  };
  table.IterateOverReachableObjects = [](auto...) {
    return Refuse("IterateOverReachableObjects: use FollowReferences");
  };
  table.IterateThroughHeap = InVm<IterateThroughHeap, kTag, Nulls::kAllowed>;
  table.SetTag = InVm<SetTag, kTag>;
}

}  // namespace tenon::vm::jvmti
