#include "vm/compilation/reuse/saving.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/mutex.h"
#include "base/units.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/history.h"
#include "vm/compilation/code/options.h"
#include "vm/compilation/reuse/profiles.h"
#include "vm/compilation/reuse/store.h"
#include "vm/compilation/reuse/words.h"
#include "vm/compiler/archiving.h"
#include "vm/core/class_table.h"

namespace tenon::vm::compiler {
namespace {

// A server that makes classes for months must not keep all their code, and what
// it compiles late would not shorten its next start.
constexpr Bytes kMostToKeep = MiB(32);
constexpr int64_t kNanosecondsOfKeeping = 300'000'000'000;

struct Kept {
  Label label;
  NewPiece piece;
};
using KeptPieces = std::vector<std::shared_ptr<const Kept>>;

constinit int64_t end_of_keeping = 0;
constinit Mutex kept_mutex;
// The oldest first. SaveCode has seen the first `saved_count`.
constinit KeptPieces* unforgotten TENON_GUARDED_BY(kept_mutex) = nullptr;
constinit size_t saved_count TENON_GUARDED_BY(kept_mutex) = 0;
// These two include what has been forgotten.
constinit std::atomic<size_t> kept_count = 0;
constinit std::atomic<size_t> kept_bytes = 0;

// Writes the items that rest on none but the given classes.
class Sieve {
 public:
  explicit Sieve(Fingerprints classes) : classes_(std::move(classes)) {}

  void Put(const Label& label, std::span<const uint64_t> rests_on,
           std::string_view body) {
    if (!std::ranges::all_of(rests_on, [&](uint64_t fingerprint) {
          return classes_.contains(fingerprint);
        })) {
      return;
    }
    writer_.Put(label);
    writer_.PutArray(rests_on);
    if (label.kind == Label::Kind::kProfile) {
      writer_.PutArray(NameOnly(classes_, body));
    } else {
      writer_.PutArray(body);
    }
  }

  std::string Take() { return writer_.Take(); }

 private:
  const Fingerprints classes_;
  WordWriter writer_;
};

// What the loaded classes have to offer. It points into none of them.
struct Survey {
  struct Profile {
    MethodKey key;
    uint64_t fingerprint;
    std::string body;
  };

  void Add(const Class& klass, const Packed& packed);

  Fingerprints classes;
  std::unordered_set<MethodKey> with_archived_items;
  std::vector<Profile> profiles;
};

void Survey::Add(const Class& klass, const Packed& packed) {
  const uint64_t fingerprint = FingerprintOf(klass);
  if (fingerprint == kNoFingerprint) return;
  classes.insert(fingerprint);
  for (const Method& method : klass.methods) {
    const MethodKey key = KeyOf(method);
    if (!packed.ItemsOf(key).empty()) with_archived_items.insert(key);
    MethodCode* code = method.code;
    const auto* history = code != nullptr ? History::IfAny(*code) : nullptr;
    if (history != nullptr && history->archived_profile.is_kept) {
      profiles.push_back({key, fingerprint, EncodeProfile(*code)});
    }
  }
}

Survey TakeSurvey(const Packed& packed,
                  FunctionRef<bool(const Class&)> may_rest_on) {
  const uint64_t archived_classes = Store::Offered().class_count;
  Survey survey;
  // Classes are redefined under this lock.
  const MutexLock lock(registry_mutex);
  ForEachLoadedClass([&](const Class* klass) {
    const bool is_stand_in = !klass->is_jdk && klass->index < archived_classes;
    if (klass->file != nullptr && !is_stand_in && may_rest_on(*klass)) {
      survey.Add(*klass, packed);
    }
  });
  return survey;
}

KeptPieces PiecesToSave() {
  const MutexLock lock(kept_mutex);
  if (unforgotten == nullptr) return {};
  saved_count = unforgotten->size();
  return *unforgotten;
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

void KeepCode(const Method& method, std::optional<jit::LoopEntry> loop_entry,
              bool is_quick, NewPiece piece) {
  ++kept_count;
  kept_bytes += piece.encoded.size();
  const Label label = {
      .key = KeyOf(method),
      .kind = is_quick ? Label::Kind::kQuick : Label::Kind::kThorough,
      .is_at_loop = loop_entry.has_value(),
      .bci = loop_entry ? loop_entry->bci : uint16_t{0}};
  piece.encoded.shrink_to_fit();
  auto kept = std::make_shared<const Kept>(label, std::move(piece));
  const MutexLock lock(kept_mutex);
  if (unforgotten == nullptr) unforgotten = new KeptPieces;
  unforgotten->push_back(std::move(kept));
}

void ForgetSavedCode() {
  KeptPieces saved;  // Freed after the lock is.
  const MutexLock lock(kept_mutex);
  if (saved_count == 0) return;
  saved = *unforgotten;
  unforgotten->erase(unforgotten->begin(),
                     unforgotten->begin() +
                         static_cast<ptrdiff_t>(std::exchange(saved_count, 0)));
}

std::string SaveCode(std::string_view newer,
                     FunctionRef<bool(const Class&)> may_rest_on) {
  // Taken first, so that the survey has each piece's classes and profiles.
  const KeptPieces kept = PiecesToSave();
  const Packed packed =
      newer.empty() ? Store::Offered() : Packed::Decode(newer);
  Survey survey = TakeSurvey(packed, may_rest_on);
  Sieve sieve(std::move(survey.classes));
  // These were sifted on their way in. What belongs to classes that this run
  // did not have is left behind.
  Store* store = newer.empty() ? Store::IfOpen() : nullptr;
  for (const Label& label : packed.labels) {
    if (survey.with_archived_items.contains(label.key) &&
        (store == nullptr || store->VerdictOn(label) != Verdict::kOtherClass)) {
      sieve.Put(label, {}, packed.BodyOf(label));
    }
  }
  for (const std::shared_ptr<const Kept>& each : kept) {
    sieve.Put(each->label, each->piece.fingerprints, each->piece.encoded);
  }
  for (const auto& [key, fingerprint, body] : survey.profiles) {
    sieve.Put({key, Label::Kind::kProfile}, {&fingerprint, 1}, body);
  }
  return sieve.Take();
}

std::string PackCode(std::string_view saved) {
  Fingerprints loaded;
  ForEachLoadedClass(
      [&](const Class* klass) { loaded.insert(FingerprintOf(*klass)); });
  Sieve sieve(std::move(loaded));
  std::string aligned(saved);
  for (WordReader reader(aligned); !reader.empty();) {
    const Label& label = reader.Get<Label>();
    const std::span<const uint64_t> rests_on = reader.GetArray<uint64_t>();
    sieve.Put(label, rests_on, reader.GetText());
  }
  aligned = sieve.Take();
  std::vector<Item> items;
  for (WordReader reader(aligned); !reader.empty();) {
    const Label& label = reader.Get<Label>();
    reader.GetArray<uint64_t>();
    items.push_back({label, reader.GetText()});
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
