// Pointers are found by their value. The image's address is chosen so that no
// other metadata can be mistaken for one: its low half is larger than any
// offset, count, index or archived reference. What holds arbitrary bits (class
// bytes, code, symbols, numeric constants) is known, and is left out. Padding
// can hold the upper part of a stale pointer, next to a small field; that is
// harmless, because relocation changes only the upper half of a word.

#include "vm/archive/image.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "base/check.h"
#include "vm/compiler/compiler.h"
#include "vm/core/loader.h"
#include "vm/core/method_code.h"
#include "vm/interpreter/prelinking.h"
#include "vm/settings/class_options.h"

namespace tenon::vm::archive {
namespace {

constexpr Address kImageStart(0x3eff'c000'0000);
constexpr Bytes kImageCapacity = GiB(1);

constinit Address image_top = kImageStart;

void* TakeFromImage(Bytes size) {
  if (image_top + size > kImageStart + kImageCapacity) {
    Fatal("an archive holds at most 1 GB of metadata");
  }
  return std::exchange(image_top, image_top + size.AlignUp(Bytes(16))).As();
}

// A piece that is large enough to keep the busiest code in one run of pages.
void* TakeForCode(Bytes size) {
  constexpr Bytes kPiece = MiB(1);
  static constinit Address top;
  static constinit Address end;
  if (top + size > end) {
    top = Address(TakeFromImage(std::max(size, kPiece) + kPageSize))
              .AlignUp(kPageSize);
    end = top + std::max(size, kPiece);
  }
  return std::exchange(top, top + size.AlignUp(Bytes(16))).As();
}

void ForgetRun(Method& method) {
  method.native_function = nullptr;
  if (method.kind != Method::Kind::kThrowing) method.native_data = nullptr;
  MethodCode* code = method.code;
  if (code == nullptr) return;
  UnquickenFirstUses(code);
  ClearProfile(code);
  code->reference_map = nullptr;
  code->compiler_data = nullptr;
  compiler::OnMethodArchived(code);
}

// What failed to link here may be found by a real run.
void ForgetRun(Class& klass) {
  klass.failures = nullptr;
  if (!klass.is_hidden && klass.nest_host == &klass) klass.nest_host = nullptr;
  for (Method& method : klass.methods) ForgetRun(method);
}

class PointerFinder {
 public:
  PointerFinder()
      : words_(kImageStart.As<uint64_t>(), image_top.As<uint64_t>()),
        is_data_(words_.size()) {}

  void ExcludeData(const Class& klass) {
    const classfile::ClassFile& file = *klass.file;
    Exclude(file.bytes.data(), file.bytes.size());
    Exclude(&file.major_version,
            (Address(&file.name) - Address(&file.major_version)).count());
    for (uint32_t i = 1; i < file.constant_pool.size(); ++i) {
      const classfile::Tag tag = file.constant_pool.TagAt(i);
      if (tag >= classfile::Tag::kInteger && tag <= classfile::Tag::kDouble) {
        Exclude(&klass.resolved[i], sizeof(void*));
      }
    }
    for (const Method& method : klass.methods) {
      if (const MethodCode* code = method.code) {
        const classfile::ByteSpan original = method.info->code->bytecode;
        Exclude(original.data(), original.size());
        Exclude(code->bytes, original.size());
      }
    }
  }

  // Every word that the range touches.
  void Exclude(const void* start, size_t size) {
    const size_t offset = (Address(start) - kImageStart).count();
    for (size_t word = offset / 8; word * 8 < offset + size; ++word) {
      is_data_[word] = true;
    }
  }

  void Mark(Section& section) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      const Address value(words_[i]);
      if (value >= kImageStart && value <= image_top && !is_data_[i]) {
        section.SetPointer(i * sizeof(void*));
      }
    }
  }

 private:
  std::span<const uint64_t> words_;
  std::vector<bool> is_data_;
};

}  // namespace

Snapshot* OpenImage() {
  if (mmap(kImageStart.As(), kImageCapacity.count(), PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE,
           -1, 0) != kImageStart.As()) {
    return nullptr;
  }
  auto* snapshot = new (TakeFromImage(Bytes(sizeof(Snapshot)))) Snapshot;
  class_options().metadata_source = TakeFromImage;
  // Each of the three fills pages of its own: what is seldom read once a class
  // is linked, what is written whenever it runs, and the rest.
  class_options().class_file_arena =
      new Arena(Arena::Sharing::kOneThread, TakeFromImage);
  class_options().code_arena =
      new Arena(Arena::Sharing::kOneThread, TakeForCode);
  return snapshot;
}

Section CloseImage(Snapshot& snapshot, std::string_view compiled_code) {
  auto* copy = static_cast<char*>(TakeFromImage(Bytes(compiled_code.size())));
  snapshot.compiled_code = {copy,
                            compiled_code.copy(copy, compiled_code.size())};
  Arena& arena = universe->boot_loader->arena;
  snapshot.classes =
      arena.Copy(std::span(class_table, universe->class_count.load()));
  universe->strings.MoveTo(arena);
  universe->polymorphic_methods.ForEach(
      [](const Symbol* /*key*/, Method* method) { ForgetRun(*method); });

  PointerFinder finder;
  finder.Exclude(copy, compiled_code.size());
  for (Class* klass : snapshot.classes) {
    if (klass == nullptr || klass->file == nullptr) continue;
    ForgetRun(*klass);
    finder.ExcludeData(*klass);
  }
  universe->symbols.ForEach([&finder](const Symbol* symbol) {
    finder.Exclude(symbol, sizeof(Symbol) + symbol->view().size());
  });
  universe->symbols.Seal();
  for (Loader* loader = universe->loaders; loader != nullptr;
       loader = loader->next) {
    loader->arena.Seal();
  }

  Section image;
  image.bytes.assign(kImageStart.As<char>(), image_top.As<char>());
  finder.Mark(image);
  return image;
}

}  // namespace tenon::vm::archive
