#include "vm/recorder/constants.h"

#include <atomic>

#include "base/check.h"
#include "modules/module_entry.h"
#include "vm/core/known_field.h"
#include "vm/core/string_chars.h"
#include "vm/recorder/schema.h"
#include "vm/threads/java_thread.h"
#include "xxhash.h"

namespace tenon::vm::recorder {
namespace {

using Key = Constants::Key;

constinit KnownField<Ref> thread_holder("java/lang/Thread", "holder");
constinit KnownField<Ref> holder_group("java/lang/Thread$FieldHolder", "group");
constinit KnownField<Ref> group_parent("java/lang/ThreadGroup", "parent");
constinit KnownField<Ref> group_name("java/lang/ThreadGroup", "name");
constinit KnownField<Ref> loader_name("java/lang/ClassLoader", "name");

// By SampledFrame::Kind, which is the key too. Some readers know these keys,
// and never look them up.
constexpr std::string_view kFrameKinds[] = {"Interpreted", "JIT compiled",
                                            "Inlined", "Native"};

constinit std::atomic<Key> last_key = 0;

int64_t PoolOf(const char* name) {
  const Type* type = FindType(name);
  if (type == nullptr) Fatal("the flight recorder has no type %s", name);
  return type->id;
}

int LineOf(const sampling::SampledFrame& frame) {
  const classfile::Code* code = frame.method->info->code;
  return code != nullptr ? code->LineAt(frame.bci) : -1;
}

uint64_t HashOf(const Trace& trace) {
  uint64_t hash = trace.is_truncated ? 1 : 0;
  for (const auto& [method, bci, kind] : trace.frames) {
    const uint64_t words[] = {Address(method).value(),
                              uint64_t{bci} << 8 | static_cast<uint8_t>(kind)};
    hash = XXH3_64bits_withSeed(words, sizeof(words), hash);
  }
  return hash;
}

}  // namespace

Constants::Constants()
    : thread_pool_(PoolOf("java.lang.Thread")),
      group_pool_(PoolOf("jdk.types.ThreadGroup")),
      class_pool_(PoolOf("java.lang.Class")),
      loader_pool_(PoolOf("jdk.types.ClassLoader")),
      package_pool_(PoolOf("jdk.types.Package")),
      module_pool_(PoolOf("jdk.types.Module")),
      method_pool_(PoolOf("jdk.types.Method")),
      symbol_pool_(PoolOf("jdk.types.Symbol")),
      trace_pool_(PoolOf("jdk.types.StackTrace")),
      frame_kind_pool_(PoolOf("jdk.types.FrameType")),
      string_pool_(PoolOf("java.lang.String")) {}

Key Constants::Add(int64_t pool, const Encoder& fields) {
  return Add(pool, fields, ++last_key);
}

Key Constants::Add(int64_t pool, const Encoder& fields, Key key) {
  Pool& added = untaken_[pool];
  ++added.count;
  added.entries.Number(key).Raw(fields.bytes());
  untaken_size_ += fields.bytes().size();
  return key;
}

Key Constants::OfWord(int64_t pool, std::string_view text) {
  Key& key = by_content_[pool][std::string(text)];
  if (key == 0) key = Add(pool, Encoder().Text(text));
  return key;
}

void Constants::AddString(Key key, std::string_view text) {
  Add(string_pool_, Encoder().Text(text), key);
}

Key Constants::OfSymbol(const Symbol* symbol) {
  return symbol != nullptr ? OfWord(symbol_pool_, symbol->view()) : 0;
}

Key Constants::OfGroup(Ref group) {
  if (!group) return 0;
  const Ref name = group_name.Get(group);
  Encoder fields;
  fields.Number(OfGroup(group_parent.Get(group)));
  fields.Text(name ? ToUtf8(name) : "");
  Key& key = by_content_[group_pool_][fields.bytes()];
  if (key == 0) key = Add(group_pool_, fields);
  return key;
}

Key Constants::OfThread(Ref java_thread) {
  const Key key = java_thread ? IdOfThread(java_thread) : 0;
  if (key == 0 || !threads_.insert(key).second) return key;
  const std::string name = NameOfThread(java_thread);
  Encoder fields;
  if (IsVirtual(java_thread)) {
    const Encoder group = Encoder().Number(0).Text("VirtualThreads");
    Key& group_key = by_content_[group_pool_][group.bytes()];
    if (group_key == 0) group_key = Add(group_pool_, group);
    fields.Text({}).Number(0).Text(name).Number(key).Number(group_key);
  } else {
    int32_t os_id = 0;
    WithLiveThread(java_thread, [&](Thread& live) { os_id = live.os_id; });
    const Ref holder = thread_holder.Get(java_thread);
    fields.Text(name).Number(os_id).Text(name).Number(key);
    fields.Number(OfGroup(holder ? holder_group.Get(holder) : nullptr));
  }
  return Add(thread_pool_, fields.Number(IsVirtual(java_thread)), key);
}

Key Constants::OfLoader(const Loader* loader) {
  if (loader == nullptr) return 0;
  if (const Key known = OfLoaderIfKnown(loader)) return known;
  Encoder fields;
  if (loader->is_boot()) {
    fields.Number(0).Number(OfWord(symbol_pool_, "bootstrap"));
  } else {
    const Ref object = loader->java_object();
    const Ref name = loader_name.Get(object);
    fields.Number(OfClass(object.klass()));
    fields.Number(name ? OfWord(symbol_pool_, ToUtf8(name)) : 0);
  }
  return places_[loader] = Add(loader_pool_, fields);
}

Key Constants::OfLoaderIfKnown(const Loader* loader) const {
  const auto known = places_.find(loader);
  return known != places_.end() ? known->second : 0;
}

Key Constants::OfModule(const Class& klass) {
  const modules::ModuleEntry& module = klass.package->module();
  if (const auto known = places_.find(&module); known != places_.end()) {
    return known->second;
  }
  Encoder fields;
  fields.Number(OfSymbol(module.name())).Number(OfSymbol(module.version()));
  fields.Number(OfSymbol(module.location())).Number(OfLoader(klass.loader));
  return places_[&module] = Add(module_pool_, fields);
}

Key Constants::OfPackage(const Class& klass) {
  const modules::PackageEntry* package = klass.package;
  if (package == nullptr || package->name()->view().empty()) return 0;
  if (const auto known = places_.find(package); known != places_.end()) {
    return known->second;
  }
  Encoder fields;
  fields.Number(OfSymbol(package->name())).Number(OfModule(klass));
  fields.Number(package->IsExportedTo(klass.loader->modules->unnamed_module()));
  return places_[package] = Add(package_pool_, fields);
}

Constants::EncodedClass& Constants::Know(const Class& klass) {
  EncodedClass& known = classes_[&klass];
  if (known.key != 0) return known;
  Encoder fields;
  fields.Number(OfLoader(klass.loader)).Number(OfSymbol(klass.name));
  fields.Number(OfPackage(klass)).Number(klass.flags).Number(klass.is_hidden);
  known.key = Add(class_pool_, fields);
  return known;
}

Key Constants::OfClass(const Class* klass) {
  return klass != nullptr ? Know(*klass).key : 0;
}

Key Constants::OfDeadClass(const Class& klass) {
  if (const auto known = classes_.find(&klass); known != classes_.end()) {
    return known->second.key;
  }
  Encoder fields;
  fields.Number(OfLoaderIfKnown(klass.loader)).Number(OfSymbol(klass.name));
  fields.Number(0).Number(klass.flags).Number(klass.is_hidden);
  return Add(class_pool_, fields);
}

// Its loader may go as well, with its packages and modules, and others be made
// at their addresses. Those that stay are only encoded once more.
void Constants::Forget(const Class& klass) {
  const auto known = classes_.extract(&klass);
  if (known && !known.mapped().methods.empty()) ForgetAddressesOfMethods();
  if (!klass.is_hidden && !places_.empty()) places_ = decltype(places_)();
}

Key Constants::OfMethod(const Method* method) {
  if (method == nullptr) return 0;
  EncodedClass& holder = Know(*method->holder);
  Key& key = holder.methods[{method->name, method->descriptor}];
  if (key != 0) return key;
  Encoder fields;
  fields.Number(holder.key).Number(OfSymbol(method->name));
  fields.Number(OfSymbol(method->descriptor)).Number(method->flags);
  return key = Add(method_pool_, fields.Number(method->IsHidden()));
}

Constants::KnownFrame& Constants::PlaceOf(const sampling::SampledFrame& frame) {
  return frames_[(Address(frame.method).value() + frame.bci) % kKnownFrames];
}

Key Constants::OfTrace(const Trace& trace) {
  if (trace.frames.empty()) return 0;
  Key& key = traces_[HashOf(trace)];
  if (key != 0) return key;
  frames_.resize(kKnownFrames);
  if (!std::exchange(has_frame_kinds_, true)) {
    for (Key kind = 0; const std::string_view name : kFrameKinds) {
      Add(frame_kind_pool_, Encoder().Text(name), kind++);
    }
  }
  for (const sampling::SampledFrame& frame : trace.frames) {
    __builtin_prefetch(&PlaceOf(frame));
  }
  Encoder fields;
  fields.Number(trace.is_truncated).Number(trace.frames.size());
  for (const sampling::SampledFrame& frame : trace.frames) {
    KnownFrame& known = PlaceOf(frame);
    if (known.method != frame.method || known.bci != frame.bci) {
      known = {frame.method, frame.bci, LineOf(frame), OfMethod(frame.method)};
    }
    const auto kind = static_cast<size_t>(frame.kind);
    fields.Number(known.method_key).Number(static_cast<uint32_t>(known.line));
    fields.Number(frame.bci).Number(kind);
  }
  return key = Add(trace_pool_, fields);
}

void Constants::ForgetAddressesOfMethods() {
  frames_.clear();
  if (!traces_.empty()) traces_ = decltype(traces_)();
}

std::string Constants::Take() {
  if (untaken_.empty()) return "";
  Encoder body;
  body.Number(untaken_.size());
  for (const auto& [type, pool] : untaken_) {
    body.Number(type).Number(pool.count).Raw(pool.entries.bytes());
  }
  untaken_.clear();
  untaken_size_ = 0;
  return body.Take();
}

}  // namespace tenon::vm::recorder
