#include "vm/compilation/reuse/store.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "vm/compilation/reuse/piece.h"
#include "vm/compilation/reuse/profiles.h"
#include "vm/compilation/reuse/words.h"
#include "vm/core/class_table.h"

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

void ForEachClassNamedBy(const Item& item, FunctionRef<void(uint64_t)> visit) {
  if (item.label.kind == Label::Kind::kProfile) {
    return ForEachClassInProfile(item.body, visit);
  }
  const Piece piece(item.body);
  for (const Step& step : piece.steps()) {
    if (step.question == Question::kSomeClass) visit(step.digest);
  }
}

}  // namespace

std::string Packed::Encode(std::vector<Item> items) {
  std::ranges::stable_sort(items, {}, [](const Item& item) {
    return std::tuple(item.label.key, item.label.kind);
  });
  std::vector<Label> labels;
  WordWriter bodies;
  std::map<uint64_t, uint32_t> indices;  // By fingerprint.
  for (size_t i = 0; i < items.size(); ++i) {
    if (IsSuperseded(std::span(items).subspan(i))) continue;
    labels.push_back(items[i].label);
    labels.back().position = static_cast<uint32_t>(bodies.size());
    bodies.PutArray(items[i].body);
    ForEachClassNamedBy(items[i], [&](uint64_t fingerprint) {
      if (fingerprint != kNoFingerprint) indices.try_emplace(fingerprint);
    });
  }

  const Packed partial = {.labels = labels};
  std::vector<ArchivedMethod> methods;
  ForEachLoadedClass([&](const Class* klass) {
    // Every file has its fingerprint taken, so that no run has to.
    const uint64_t fingerprint = FingerprintOf(*klass);
    if (fingerprint == kNoFingerprint || !klass->is_jdk) return;
    if (indices.contains(fingerprint)) indices[fingerprint] = klass->index;
    for (uint32_t i = 0; i < klass->methods.size(); ++i) {
      const Method& method = klass->methods[i];
      if (method.code != nullptr && partial.HasCodeForCalls(KeyOf(method))) {
        methods.push_back({klass->index, i});
      }
    }
  });
  std::vector<NamedClass> classes;
  classes.reserve(indices.size());
  for (const auto [fingerprint, index] : indices) {
    classes.push_back({fingerprint, index});
  }

  WordWriter writer;
  writer.Put(uint64_t{ClassIndexLimit()});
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
          .classes = reader.GetArray<NamedClass>(),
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

Store::Store()
    : packed_(Offered()),
      verdicts_(packed_.labels.size()),
      class_indices_(packed_.classes.size()) {}

const Packed::NamedClass* Store::Named(uint64_t fingerprint) const {
  const auto found = std::ranges::equal_range(packed_.classes, fingerprint, {},
                                              &Packed::NamedClass::fingerprint);
  return found.empty() ? nullptr : &found.front();
}

void Store::OnClassDefined(const Class& klass) {
  if (const Packed::NamedClass* named = Named(FingerprintOf(klass))) {
    class_indices_[named - packed_.classes.data()] = klass.index;
  }
}

Class* Store::FindClass(uint64_t fingerprint) {
  const Packed::NamedClass* named = Named(fingerprint);
  if (named == nullptr) return nullptr;
  uint32_t index = class_indices_[named - packed_.classes.data()];
  if (index == 0) index = static_cast<uint32_t>(named->index);
  // The class may have been unloaded or redefined.
  Class* klass = ReviveClassAt(index);
  return klass != nullptr && !IsUnseen(klass) &&
                 FingerprintOf(*klass) == fingerprint
             ? klass
             : nullptr;
}

}  // namespace tenon::vm::compiler
