// The threads, classes, methods, stack traces and words that events name by a
// key. A chunk must have each that it names.
//
// A constant is encoded at its first use in a chunk, so nothing has to outlive
// its class. A reader that has met a key in one chunk does not look at it in
// the next, so no key is used twice; only threads keep theirs, which is their
// identifier, and the kinds of frame.

#ifndef TENON_VM_RECORDER_CONSTANTS_H_
#define TENON_VM_RECORDER_CONSTANTS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "vm/core/loader.h"
#include "vm/core/metadata.h"
#include "vm/recorder/encoder.h"
#include "vm/recorder/traces.h"

namespace tenon::vm::recorder {

// Those of one chunk. Null has the key 0. Nothing here reaches a safepoint.
class Constants {
 public:
  using Key = uint64_t;

  // The schema is loaded.
  Constants();

  // These read the heap, so the caller is running.
  Key OfThread(Ref java_thread);
  Key OfClass(const Class* klass);
  Key OfLoader(const Loader* loader);
  Key OfMethod(const Method* method);
  Key OfTrace(const Trace& trace);

  // Of a type that has nothing but a text, such as a collection's cause.
  Key OfWord(int64_t pool, std::string_view text);
  // Java chooses these keys.
  void AddString(Key key, std::string_view text);

  // For a class that is being unloaded.
  Key OfDeadClass(const Class& klass);
  Key OfLoaderIfKnown(const Loader* loader) const;
  void Forget(const Class& klass);
  // For when one may have come to mean other code.
  void ForgetAddressesOfMethods();

  // Those that are new since the last call, as the body of a checkpoint. Empty
  // if there are none.
  std::string Take();
  size_t untaken_size() const { return untaken_size_; }

 private:
  struct Pool {
    size_t count = 0;
    Encoder entries;
  };
  struct EncodedClass {
    Key key = 0;
    // By name and descriptor, which a redefinition keeps.
    std::map<std::pair<const Symbol*, const Symbol*>, Key> methods;
  };

  // A sample meets most of its frames again, but finds no metadata in the
  // processor's cache. With these it touches one line for each.
  struct KnownFrame {
    const Method* method = nullptr;
    uint32_t bci = 0;
    int32_t line = 0;
    Key method_key = 0;
  };
  static constexpr size_t kKnownFrames = 8191;

  KnownFrame& PlaceOf(const sampling::SampledFrame& frame);
  Key Add(int64_t pool, const Encoder& fields);
  Key Add(int64_t pool, const Encoder& fields, Key key);
  EncodedClass& Know(const Class& klass);
  Key OfSymbol(const Symbol* symbol);
  Key OfPackage(const Class& klass);
  Key OfModule(const Class& klass);
  Key OfGroup(Ref group);

  const int64_t thread_pool_;
  const int64_t group_pool_;
  const int64_t class_pool_;
  const int64_t loader_pool_;
  const int64_t package_pool_;
  const int64_t module_pool_;
  const int64_t method_pool_;
  const int64_t symbol_pool_;
  const int64_t trace_pool_;
  const int64_t frame_kind_pool_;
  const int64_t string_pool_;

  std::map<int64_t, Pool> untaken_;
  size_t untaken_size_ = 0;
  std::unordered_set<Key> threads_;
  std::unordered_map<const Class*, EncodedClass> classes_;
  std::unordered_map<const void*, Key> places_;  // Loaders, packages, modules.
  std::unordered_map<int64_t, std::unordered_map<std::string, Key>> by_content_;
  // These two go by the addresses of methods. Traces are known by a hash.
  std::vector<KnownFrame> frames_;
  std::unordered_map<uint64_t, Key> traces_;
  bool has_frame_kinds_ = false;
};

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_CONSTANTS_H_
