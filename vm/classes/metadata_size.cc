#include "vm/classes/metadata_size.h"

#include <algorithm>
#include <atomic>
#include <span>
#include <string_view>
#include <unordered_set>

#include "base/arena.h"
#include "base/mutex.h"
#include "classfile/shared_text.h"
#include "vm/classes/unseen_classes.h"
#include "vm/core/loader.h"
#include "vm/core/symbols.h"
#include "vm/core/universe.h"

namespace tenon::vm {
namespace {

using classfile::ClassFile;

// A counted symbol's header, padding and share of the table.
constexpr size_t kSymbolOverhead = 52;
// RecentMetadataSize looks at this many classes in an average call.
constexpr uint32_t kClassesPerCall = 128;

constinit std::atomic<size_t> charged_for_files = 0;
constinit std::atomic<size_t> charged_for_classes = 0;
constinit std::atomic<uint32_t> calls_since_count = INT32_MAX;

// Many loaders may define one class, and would share its text.
bool IsFirstUse(const ClassFile& file) {
  static constinit Mutex mutex;
  static auto* used = new std::unordered_set<const ClassFile*>;
  MutexLock lock(mutex);
  return used->insert(&file).second;
}

// What the text adds to that of the classes before it.
size_t CostOfText(std::string_view text) {
  static auto* seen = new std::unordered_set<std::string_view>;
  const bool is_new =
      Symbols().Find(text) == nullptr && seen->insert(text).second;
  return is_new ? kSymbolOverhead + text.size() : 0;
}

// They are never unloaded, so this needs no lock.
std::span<Class*> ArchivedClasses() {
  const UnseenClasses* unseen = universe->unseen;
  return {class_table, unseen != nullptr ? unseen->class_count : 0};
}

Bytes SizeAsLastCounted() {
  return LastingMemory::size() + Bytes(charged_for_files + charged_for_classes);
}

}  // namespace

Bytes MetadataSize() {
  size_t sum = 0;
  for (const Class* klass : ArchivedClasses()) {
    if (klass != nullptr && !IsUnseen(klass)) sum += klass->footprint;
  }
  charged_for_classes = sum;
  calls_since_count = 0;
  return SizeAsLastCounted();
}

Bytes RecentMetadataSize() {
  return ++calls_since_count > ArchivedClasses().size() / kClassesPerCall
             ? MetadataSize()
             : SizeAsLastCounted();
}

void ChargeForArchivedFile(ClassGroup& group, const ClassFile& file) {
  const bool pays_for_text = !group.is_unloadable || IsFirstUse(file);
  const size_t size =
      file.footprint + (pays_for_text ? file.text_footprint : 0);
  group.charged_bytes += size;
  charged_for_files += size;
}

void Refund(const ClassGroup& group) {
  charged_for_files -= group.charged_bytes;
}

void RecordFootprint(ClassFile& file, Bytes size,
                     const ClassDefinition& definition) {
  // The boot loader reads the runtime image in place.
  size_t kept = 0;
  if (!definition.permanent || !definition.loader->is_boot()) {
    const auto note = [&file](std::string_view text) {
      file.text_footprint += CostOfText(text);
    };
    kept =
        classfile::MeasureSharing(file.bytes, note).value_or(file.bytes.size());
  }
  file.footprint = size.count() - file.bytes.size() + kept;
}

void RecordFootprint(Class& klass, Bytes size, Bytes names) {
  // Long names are shared text too, and have been counted as that.
  const ClassFile& file = *klass.file;
  klass.footprint = size.count() + file.footprint +
                    std::max<size_t>(file.text_footprint, names.count());
}

}  // namespace tenon::vm
