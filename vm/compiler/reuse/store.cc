#include "vm/compiler/reuse/store.h"

#include <algorithm>
#include <tuple>

#include "vm/compiler/reuse/words.h"
#include "vm/core/class_table.h"
#include "vm/core/universe.h"

namespace tenon::vm::compiler {
namespace {

// Each is tried in turn, so there must not be many.
constexpr ptrdiff_t kMostPiecesForOneEntry = 6;

bool IsSuperseded(std::span<const Item> from_it) {
  const Label& label = from_it.front().label;
  ptrdiff_t better = 0;
  for (const Item& later : from_it.subspan(1)) {
    if (later.label.key != label.key) break;
    if (later.label.kind != label.kind) continue;
    if (label.kind == Label::Kind::kProfile) return true;
    better += later.label.HasEntryOf(label) ? 1 : 0;
  }
  return better >= kMostPiecesForOneEntry;
}

}  // namespace

std::string Packed::Encode(std::vector<Item> items) {
  std::ranges::stable_sort(items, {}, [](const Item& item) {
    return std::tuple(item.label.key, item.label.kind);
  });
  std::vector<Label> labels;
  WordWriter bodies;
  for (size_t i = 0; i < items.size(); ++i) {
    if (IsSuperseded(std::span(items).subspan(i))) continue;
    labels.push_back(items[i].label);
    labels.back().position = static_cast<uint32_t>(bodies.size());
    bodies.PutArray(items[i].body);
  }

  const Packed partial = {.labels = labels};
  std::vector<ArchivedClass> classes;
  std::vector<ArchivedMethod> methods;
  ForEachLoadedClass([&](const Class* klass) {
    // Every file has its fingerprint taken, so that no run has to.
    const uint64_t fingerprint = FingerprintOf(*klass);
    if (fingerprint == kNoFingerprint || !klass->is_jdk) return;
    classes.push_back({fingerprint, klass->index});
    for (uint32_t i = 0; i < klass->methods.size(); ++i) {
      const Method& method = klass->methods[i];
      if (method.code != nullptr && partial.HasCodeForCalls(KeyOf(method))) {
        methods.push_back({klass->index, i});
      }
    }
  });
  std::ranges::sort(classes, {}, &ArchivedClass::fingerprint);

  WordWriter writer;
  writer.Put(uint64_t{universe->class_count});
  writer.PutArray(labels);
  writer.PutArray(classes);
  writer.PutArray(methods);
  writer.PutArray(bodies.Take());
  return writer.Take();
}

Packed Packed::Decode(std::string_view encoded) {
  if (encoded.empty()) return {};
  WordReader reader(encoded);
  return {.class_count = reader.Get<uint64_t>(),
          .labels = reader.GetArray<Label>(),
          .classes = reader.GetArray<ArchivedClass>(),
          .methods = reader.GetArray<ArchivedMethod>(),
          .bodies = reader.GetText()};
}

std::span<const Label> Packed::ItemsOf(MethodKey key) const {
  return std::ranges::equal_range(labels, key, {}, &Label::key);
}

bool Packed::HasCodeForCalls(MethodKey key) const {
  return std::ranges::any_of(
      ItemsOf(key), [](const Label& label) { return label.HasEntryOf({}); });
}

std::string_view Packed::BodyOf(const Label& label) const {
  return WordReader(bodies.substr(label.position)).GetText();
}

Packed Store::Offered() {
  const Packed packed = Packed::Decode(offered_);
  if (has_classes_) return packed;
  return {.labels = packed.labels, .bodies = packed.bodies};
}

Store& Store::Get() {
  static Store* const store = [] {
    auto* made = new Store;
    // From here on, definitions report themselves.
    open_ = made;
    ForEachLoadedClass(
        static_cast<uint32_t>(made->packed_.class_count),
        [&](const Class* klass) { made->OnClassDefined(*klass); });
    return made;
  }();
  return *store;
}

Store::Store() : packed_(Offered()), verdicts_(packed_.labels.size()) {}

void Store::OnClassDefined(const Class& klass) {
  const uint64_t fingerprint = FingerprintOf(klass);
  if (fingerprint == kNoFingerprint) return;
  const MutexLock lock(mutex_);
  class_indices_[fingerprint] = klass.index;
}

Class* Store::FindClass(uint64_t fingerprint) {
  uint32_t index = 0;
  {
    const MutexLock lock(mutex_);
    const auto defined = class_indices_.find(fingerprint);
    if (defined != class_indices_.end()) index = defined->second;
  }
  if (index == 0) {
    const auto archived = std::ranges::equal_range(
        packed_.classes, fingerprint, {}, &Packed::ArchivedClass::fingerprint);
    if (archived.empty()) return nullptr;
    index = static_cast<uint32_t>(archived.front().index);
  }
  // The class may have been unloaded or redefined.
  Class* klass = ReviveClassAt(index);
  return klass != nullptr && FingerprintOf(*klass) == fingerprint ? klass
                                                                  : nullptr;
}

}  // namespace tenon::vm::compiler
