// What a run hands on to the next archive.

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/mutex.h"
#include "base/units.h"
#include "vm/compiler/archiving.h"
#include "vm/compiler/code.h"
#include "vm/compiler/options.h"
#include "vm/compiler/reuse/profiles.h"
#include "vm/compiler/reuse/reuse.h"
#include "vm/compiler/reuse/store.h"
#include "vm/compiler/reuse/words.h"
#include "vm/core/class_table.h"

namespace tenon::vm::compiler {
namespace {

// A server that makes classes for months must not keep all their code, and what
// it compiles late would not shorten its next start.
constexpr Bytes kMostToKeep = MiB(32);
constexpr int64_t kNanosecondsOfKeeping = 300'000'000'000;

struct Kept {
  Label label;
  std::string piece;
  const Kept* older;
};

constinit int64_t end_of_keeping = 0;
constinit std::atomic<const Kept*> newest_kept = nullptr;
constinit std::atomic<size_t> kept_count = 0;
constinit std::atomic<size_t> kept_bytes = 0;

void Put(WordWriter& writer, const Label& label, std::string_view body) {
  writer.Put(label);
  writer.PutArray(body);
}

// What belongs to classes that this run did not have is left behind.
void SaveArchivedItems(WordWriter& writer) {
  const Packed packed = Store::Offered();
  Store* store = Store::IfOpen();
  std::unordered_set<MethodKey> saved;
  ForEachLoadedClass([&](const Class* klass) {
    if (!klass->is_jdk && klass->index < packed.class_count) return;
    for (const Method& method : klass->methods) {
      const std::span<const Label> items = packed.ItemsOf(KeyOf(method));
      if (items.empty() || !saved.insert(items.front().key).second) continue;
      for (const Label& label : items) {
        if (store == nullptr ||
            store->VerdictOn(label) != Verdict::kOtherClass) {
          Put(writer, label, packed.BodyOf(label));
        }
      }
    }
  });
}

void SaveProfiles(WordWriter& writer) {
  ForEachLoadedClass([&](const Class* klass) {
    if (FingerprintOf(*klass) == kNoFingerprint) return;
    for (const Method& method : klass->methods) {
      MethodCode* code = method.code;
      const auto* history =
          code != nullptr ? static_cast<History*>(code->compiler_data.load())
                          : nullptr;
      if (history != nullptr && history->reuse.is_profile_kept) {
        Put(writer, {KeyOf(method), Label::Kind::kProfile},
            EncodeProfile(*code));
      }
    }
  });
}

}  // namespace

void StartKeepingCode() {
  if (!MayReuseCode()) return;
  end_of_keeping = MonotonicNanoseconds() + kNanosecondsOfKeeping;
}

bool IsKeepingCode() {
  return MonotonicNanoseconds() < end_of_keeping &&
         kept_bytes < kMostToKeep.count();
}

void KeepCode(const Task& task, bool is_quick, std::string piece) {
  if (piece.empty()) return;
  ++kept_count;
  kept_bytes += piece.size();
  const Label label = {
      .key = KeyOf(*task.code->method),
      .kind = is_quick ? Label::Kind::kQuick : Label::Kind::kThorough,
      .is_at_loop = task.loop_entry.has_value(),
      .bci = task.loop_entry ? task.loop_entry->bci : uint16_t{0}};
  auto* kept = new Kept{label, std::move(piece), newest_kept};
  while (!newest_kept.compare_exchange_weak(kept->older, kept)) {
  }
}

std::string SaveCode() {
  WordWriter writer;
  SaveArchivedItems(writer);
  std::vector<const Kept*> kept;
  for (const Kept* each = newest_kept; each != nullptr; each = each->older) {
    kept.push_back(each);
  }
  for (size_t i = kept.size(); i-- > 0;) {
    Put(writer, kept[i]->label, kept[i]->piece);
  }
  SaveProfiles(writer);
  return writer.Take();
}

std::string PackCode(std::string_view saved) {
  const std::string aligned(saved);
  std::vector<Item> items;
  for (WordReader reader(aligned); !reader.empty();) {
    items.push_back({reader.Get<Label>(), reader.GetText()});
  }
  return Packed::Encode(std::move(items));
}

std::string DescribePackedCode(std::string_view encoded) {
  const Packed packed = Packed::Decode(encoded);
  size_t pieces = 0;
  std::unordered_set<MethodKey> methods;
  for (const Label& label : packed.labels) {
    if (label.kind == Label::Kind::kProfile) continue;
    ++pieces;
    methods.insert(label.key);
  }
  return absl::StrCat(pieces, " pieces of ", methods.size(), " methods, ",
                      encoded.size() / 1024, " KB");
}

CodeUse CodeUseSoFar() {
  static constexpr std::array kWords = {
#define TENON_WORDS(name, words) words,
      TENON_VERDICTS(TENON_WORDS)
#undef TENON_WORDS
  };
  CodeUse use = {.compiled = kept_count, .report = "none was asked for"};
  Store* store = Store::IfOpen();
  if (store == nullptr) return use;
  std::array<size_t, kWords.size()> counts = {};
  size_t total = 0;
  for (const Label& label : store->packed().labels) {
    if (label.kind == Label::Kind::kProfile) continue;
    ++counts[static_cast<size_t>(store->VerdictOn(label).load())];
    ++total;
  }
  use.reused = std::exchange(counts[static_cast<size_t>(Verdict::kUsed)], 0);
  use.report = absl::StrCat(use.reused, " of ", total, " pieces used");
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    absl::StrAppend(&use.report, "; ", kWords[i], ": ", counts[i]);
  }
  return use;
}

}  // namespace tenon::vm::compiler
