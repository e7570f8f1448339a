#include "vm/classes/layout.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "base/check.h"
#include "heap/header.h"
#include "vm/core/loader.h"
#include "vm/core/mount.h"
#include "vm/core/pinned_fields.h"

namespace tenon::vm {
namespace {

struct PinnedField {
  std::string_view name;
  uint32_t offset = 0;
};

struct PinnedClass {
  std::string_view name;  // Under java/lang/.
  uint32_t end;           // Of its hidden and pinned fields.
  std::array<PinnedField, 3> fields;
  Shape::Kind kind = Shape::Kind::kPlain;  // kPlain: nothing special.
};

constexpr std::string_view kPinnedPrefix = "java/lang/";
template <uint32_t kSlot>
constexpr auto kPinnedClasses = std::to_array<PinnedClass>({
    {"Class", pinned::kMirrorStaticReferences + 4, {}, Shape::Kind::kMirror},
    {"ClassLoader", pinned::kLoaderRecord + 8, {}},
    {"Module", pinned::kModuleEntry + 8, {}},
    {"String",
     pinned::StringCoder(kSlot) + 1,
     {{{"value", pinned::kStringValue},
       {"coder", pinned::StringCoder(kSlot)}}}},
    {"ref/Reference",
     pinned::ReferenceNext(kSlot) + kSlot,
     {{{"referent", pinned::kReferent},
       {"discovered", pinned::Discovered(kSlot)},
       {"next", pinned::ReferenceNext(kSlot)}}},
     Shape::Kind::kWeakReference},
    {"ref/SoftReference", 0, {}, Shape::Kind::kSoftReference},
    {"ref/FinalReference", 0, {}, Shape::Kind::kFinalReference},
    {"ref/PhantomReference", 0, {}, Shape::Kind::kPhantomReference},
    {"invoke/MethodHandle",
     pinned::kMethodHandleForm + kSlot,
     {{{"form", pinned::kMethodHandleForm}}}},
    {"invoke/LambdaForm",
     pinned::kLambdaFormEntry + kSlot,
     {{{"vmentry", pinned::kLambdaFormEntry}}}},
    {"invoke/ResolvedMethodName", pinned::kResolvedMethod + 8, {}},
    {"invoke/MemberName", pinned::kMemberSelector + 8, {}},
});

template <uint32_t kSlot>
constexpr PinnedClass kStackChunk = {"jdk/internal/vm/StackChunk",
                                     pinned::ChunkReferences(kSlot) + kSlot};

const PinnedClass* StackChunk() {
  return HasWideReferences() ? &kStackChunk<8> : &kStackChunk<4>;
}

const PinnedClass* FindPinned(const Class* klass) {
  const std::string_view name = klass->name->view();
  if (!klass->loader->is_boot()) return nullptr;
  if (name == StackChunk()->name) return StackChunk();
  if (!name.starts_with(kPinnedPrefix)) return nullptr;
  const auto& all = HasWideReferences() ? kPinnedClasses<8> : kPinnedClasses<4>;
  const auto* found = std::ranges::find(all, name.substr(kPinnedPrefix.size()),
                                        &PinnedClass::name);
  return found != all.end() ? found : nullptr;
}

// Hands out aligned places, and uses the padding for smaller fields.
class Packer {
 public:
  explicit Packer(uint32_t start) : end_(start) {}

  // References go first, and so come out adjacent.
  void PlaceAll(std::span<Field> fields, bool statics) {
    const auto place_if = [&](auto wanted) {
      for (Field& field : fields) {
        if (field.is_static() == statics && field.offset == 0 &&
            wanted(field.type)) {
          field.offset = Take(SizeOf(field.type));
        }
      }
    };
    place_if([](BasicType type) { return type == BasicType::kReference; });
    for (const uint32_t size : {8, 4, 2, 1}) {
      place_if([size](BasicType type) { return SizeOf(type) == size; });
    }
  }

  uint32_t end() const { return end_; }

 private:
  uint32_t Take(uint32_t size) {
    for (uint32_t hole = size; hole < holes_.size(); hole *= 2) {
      if (holes_[hole] == 0) continue;
      const uint32_t offset = std::exchange(holes_[hole], 0);
      for (uint32_t rest = size; rest < hole; rest *= 2) {
        holes_[rest] = offset + rest;
      }
      return offset;
    }
    for (uint32_t hole = 1; hole < size; hole *= 2) {
      if ((end_ & hole) != 0) holes_[hole] = std::exchange(end_, end_ + hole);
    }
    return std::exchange(end_, end_ + size);
  }

  uint32_t end_;
  std::array<uint32_t, 5> holes_ = {};  // By size: where one is, or 0.
};

void PlacePinned(Class* klass, const PinnedClass& pins) {
  for (const PinnedField& pin : pins.fields) {
    if (pin.name.empty()) continue;
    const auto field = std::ranges::find(
        klass->fields, pin.name, [](const Field& f) { return f.name->view(); });
    TENON_CHECK(field != klass->fields.end());
    field->offset = pin.offset;
  }
}

void ListReferences(Class* klass, Arena& arena) {
  Shape& shape = klass->shape;
  std::vector<uint32_t> offsets;
  if (FindPinned(klass) == StackChunk()) {
    offsets = {pinned::kChunkWords, pinned::ChunkReferences()};
  }
  for (const Field& field : klass->fields) {
    const bool is_weak = shape.kind >= Shape::Kind::kSoftReference &&
                         field.offset <= pinned::Discovered();
    if (!field.is_static() && field.type == BasicType::kReference && !is_weak) {
      offsets.push_back(field.offset);
    }
  }
  if (offsets.empty()) return;
  std::ranges::sort(offsets);

  std::vector<Shape::Run> runs(shape.runs, shape.runs + shape.run_count);
  for (const uint32_t offset : offsets) {
    if (runs.empty() ||
        runs.back().offset + runs.back().count * heap_slot_size != offset) {
      runs.push_back({offset, 0});
    }
    ++runs.back().count;
  }
  shape.runs = arena.Copy(std::span(runs)).data();
  shape.run_count = static_cast<uint16_t>(runs.size());
  if (shape.kind == Shape::Kind::kPlain) shape.kind = Shape::Kind::kInstance;
}

}  // namespace

void LayOutInstances(Class* klass, Arena& arena) {
  uint32_t start = kHeaderSize;
  if (klass->super != nullptr) {
    klass->shape = klass->super->shape;
    start = klass->super->fields_end;
  }
  if (const PinnedClass* pins = FindPinned(klass)) {
    TENON_CHECK(pins->end == 0 || start == kHeaderSize);
    start = std::max(start, pins->end);
    PlacePinned(klass, *pins);
    if (pins->kind != Shape::Kind::kPlain) klass->shape.kind = pins->kind;
    klass->shape.may_anchor =
        pins->name == "Class" || pins->name == "ClassLoader";
  }
  klass->shape.is_unloadable = klass->group->is_unloadable;
  Packer packer(start);
  packer.PlaceAll(klass->fields, /*statics=*/false);
  klass->fields_end = packer.end();
  klass->shape.size = AlignUp(packer.end(), heap::kWordSize);
  ListReferences(klass, arena);
}

MirrorLayout LayOutStatics(Class* klass, uint32_t start) {
  Packer packer(start);
  packer.PlaceAll(klass->fields, /*statics=*/true);
  const auto references =
      std::ranges::count_if(klass->fields, [](const Field& field) {
        return field.is_static() && field.type == BasicType::kReference;
      });
  return {AlignUp(packer.end(), heap::kWordSize),
          static_cast<uint32_t>(references)};
}

}  // namespace tenon::vm
