// java.lang.ClassLoader.

#include "vm/natives/class_loader_natives.h"

#include <string>
#include <vector>

#include "classfile/names.h"
#include "vm/classes/access.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/initialization.h"
#include "vm/classes/unseen_classes.h"
#include "vm/core/frame.h"
#include "vm/natives/assertions.h"
#include "vm/natives/tables.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/strings.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm {
namespace {

// The flags of Lookup's definitions.
constexpr int32_t kNestmate = 1;
constexpr int32_t kHidden = 2;
constexpr int32_t kStrongLink = 4;
constexpr int32_t kHonorVmAnnotations = 8;

Class* DefineNamed(Thread& thread, ClassDefinition definition, Ref java_name,
                   Ref java_source) {
  const std::string name = java_name ? InternalNameOf(java_name) : "";
  const std::string source = java_source ? ToUtf8(java_source) : "";
  definition.name = name;
  definition.source = source;
  return DefineClass(thread, definition);
}

Class* DefineFromArray(Thread& thread, ClassDefinition definition, Ref name,
                       Ref source, Ref array, int32_t offset, int32_t length) {
  if (!array) return Throw(thread, Throwable::kNullPointerException);
  if (offset < 0 || length < 0 || length > array.length() - offset) {
    return Throw(thread, Throwable::kArrayIndexOutOfBoundsException);
  }
  const auto in_heap = array.Elements<uint8_t>().subspan(offset, length);
  const std::vector<uint8_t> bytes(in_heap.begin(), in_heap.end());
  definition.bytes = bytes;
  return DefineNamed(thread, definition, name, source);
}

Class* DefineFromBuffer(Thread& thread, Ref loader, Ref name, Ref buffer,
                        int32_t offset, int32_t length, Handle domain,
                        Ref source) {
  const Local keep_memory_alive(thread, buffer);
  const auto* start =
      Address(known::buffer_address.Get(buffer)).As<const uint8_t>();
  return DefineNamed(thread,
                     {.loader = LoaderOf(loader),
                      .bytes = {start + offset, static_cast<size_t>(length)},
                      .protection_domain = domain},
                     name, source);
}

Class* DefineForLookup(Thread& thread, Ref /*loader*/, Class* lookup,
                       Handle name, Handle array, int32_t offset,
                       int32_t length, Handle domain, bool initialize,
                       int32_t flags, Handle class_data) {
  ClassDefinition definition = {
      .loader = lookup->loader,
      .protection_domain = domain,
      .hidden = (flags & kHidden) != 0,
      .may_unload_alone = (flags & (kHidden | kStrongLink)) == kHidden,
      .honor_vm_annotations = (flags & kHonorVmAnnotations) != 0,
      .class_data = class_data,
  };
  if ((flags & kNestmate) != 0) {
    definition.nest_host = NestHostOf(thread, lookup);
    if (definition.nest_host == nullptr) return nullptr;
  }
  Class* klass = DefineFromArray(thread, definition, *name, nullptr, *array,
                                 offset, length);
  if (klass == nullptr) return nullptr;
  const GroupPin pin(*klass->group);
  const bool ready =
      initialize ? InitializeClass(thread, klass) : LinkClass(thread, klass);
  return ready ? klass : nullptr;
}

Class* FindBootstrapClass(Thread& thread, Ref binary_name) {
  if (!binary_name) return nullptr;
  const std::string name = InternalNameOf(binary_name);
  if (!classfile::IsClassName(name)) return nullptr;
  return TryLoadClass(thread, BootLoader(), name);
}

// Whether findLoadedClass was called by the library's own loadClass, and not by
// a program that wants to know.
bool IsAboutToLoad(Thread& thread) {
  JavaFrames frames(thread);
  JavaFrame frame;
  while (frames.Next(frame)) {
    const std::string_view name = frame.method->name->view();
    if (!name.starts_with("findLoadedClass")) {
      return frame.method->holder->loader->is_boot() &&
             (name.starts_with("loadClass") || name.starts_with("findClass"));
    }
  }
  return false;
}

Class* FindLoaded(Thread& thread, Ref self, Ref binary_name) {
  if (!binary_name) return nullptr;
  const std::string name = InternalNameOf(binary_name);
  if (!classfile::IsClassName(name)) return nullptr;
  Loader* loader = LoaderOf(self);
  if (Class* loaded = FindLoadedClass(loader, name)) {
    return Reveal(thread, loaded) ? loaded : nullptr;
  }
  return !loader->is_unloadable && IsAboutToLoad(thread)
             ? FindLoadedOrArchivedClass(thread, loader, name)
             : nullptr;
}

constexpr NativeEntry kClassLoader[] = {
    {"registerNatives", DoNothing},
    {"defineClass0", kNative<DefineForLookup>},
    {"defineClass1", kNative<DefineClassFromBytes>},
    {"defineClass2", kNative<DefineFromBuffer>},
    {"findBootstrapClass", kNative<FindBootstrapClass>},
    {"findLoadedClass0", kNative<FindLoaded>},
    {"retrieveDirectives", kNative<NewAssertionDirectives>},
};

constexpr NativeClass kClasses[] = {{"java/lang/ClassLoader", kClassLoader}};

}  // namespace

Class* DefineClassFromBytes(Thread& thread, Ref loader, Ref name, Ref array,
                            int32_t offset, int32_t length, Handle domain,
                            Ref source) {
  return DefineFromArray(
      thread, {.loader = LoaderOf(loader), .protection_domain = domain}, name,
      source, array, offset, length);
}

std::span<const NativeClass> ClassLoaderNatives() { return kClasses; }

}  // namespace tenon::vm
