#include "vm/compilation/reuse/profiles.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "classfile/bytecodes.h"
#include "vm/compilation/code/history.h"
#include "vm/compilation/reuse/store.h"
#include "vm/compilation/reuse/words.h"
#include "vm/core/quick_opcodes.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler {
namespace {

using State = History::ArchivedProfile::State;

struct SiteProfile {
  std::array<uint64_t, 2> fingerprints;
  std::array<uint16_t, 3> counts;
  uint16_t bci;
};

classfile::Instructions InstructionsOf(const MethodCode& code) {
  return classfile::Instructions(code.method->info->code->bytecode);
}

void Add(uint16_t& count, uint16_t more) {
  count = static_cast<uint16_t>(std::min(count + more, UINT16_MAX));
}

void Merge(const SiteProfile& archived, Site& site) {
  Add(site.counts.back(), archived.counts.back());
  for (size_t i = 0; i < archived.fingerprints.size(); ++i) {
    if (archived.counts[i] == 0) continue;
    const Class* klass = Store::Get().FindClass(archived.fingerprints[i]);
    size_t place = klass != nullptr ? 0 : site.seen_classes.size();
    while (place < site.seen_classes.size() && site.seen_classes[place] != 0 &&
           site.seen_classes[place] != klass->index) {
      ++place;
    }
    if (place < site.seen_classes.size()) {
      site.seen_classes[place] = klass->index;
    }
    Add(site.counts[place], archived.counts[i]);
  }
}

}  // namespace

std::string EncodeProfile(MethodCode& code) {
  std::vector<SiteProfile> sites;
  for (const classfile::Instruction instruction : InstructionsOf(code)) {
    if (!HasSite(instruction)) continue;
    const Site& site = code.SiteAt(instruction.bci());
    if (site.counts == decltype(site.counts){}) continue;
    SiteProfile& profile = sites.emplace_back(
        SiteProfile{{}, site.counts, static_cast<uint16_t>(instruction.bci())});
    for (size_t i = 0; i < site.seen_classes.size(); ++i) {
      const Class* klass = class_table[site.seen_classes[i]];
      if (klass != nullptr) profile.fingerprints[i] = FingerprintOf(*klass);
    }
  }
  WordWriter writer;
  writer.PutArray(
      std::span(code.profile(), code.method->info->code->bytecode.size()));
  writer.PutArray(sites);
  return writer.Take();
}

std::string NameOnly(const Fingerprints& classes, std::string_view profile) {
  WordReader reader(profile);
  WordWriter writer;
  writer.PutArray(reader.GetArray<uint8_t>());
  const std::span<const SiteProfile> sites = reader.GetArray<SiteProfile>();
  writer.Put(uint64_t{sites.size()});
  for (SiteProfile site : sites) {
    for (uint64_t& fingerprint : site.fingerprints) {
      if (!classes.contains(fingerprint)) fingerprint = kNoFingerprint;
    }
    writer.Put(site);
  }
  return writer.Take();
}

void ForEachClassInProfile(std::string_view profile,
                           FunctionRef<void(uint64_t)> visit) {
  WordReader reader(profile);
  reader.GetArray<uint8_t>();
  for (const SiteProfile& site : reader.GetArray<SiteProfile>()) {
    for (const uint64_t fingerprint : site.fingerprints) visit(fingerprint);
  }
}

void MakeProfileDue(MethodCode& code) {
  State needless = State::kNeedless;
  History::Of(code).archived_profile.state.compare_exchange_strong(needless,
                                                                   State::kDue);
}

void RestoreProfileIfDue(MethodCode& code) {
  History* history = History::IfAny(code);
  State due = State::kDue;
  if (history == nullptr ||
      !history->archived_profile.state.compare_exchange_strong(
          due, State::kRestored)) {
    return;
  }
  const Packed& packed = Store::Get().packed();
  const std::span<const Label> items = packed.ItemsOf(KeyOf(*code.method));
  if (items.empty() || items.front().kind != Label::Kind::kProfile) return;
  WordReader reader(packed.BodyOf(items.front()));
  const std::span<const uint8_t> bytes = reader.GetArray<uint8_t>();
  if (bytes.size() != code.method->info->code->bytecode.size()) return;
  uint8_t* own = code.profile();
  for (const classfile::Instruction instruction : InstructionsOf(code)) {
    const uint32_t flags = instruction.bci();
    own[flags] |= bytes[flags];
    for (uint32_t i = flags + 1; i < flags + instruction.length(); ++i) {
      own[i] = std::max(own[i], bytes[i]);
    }
  }
  for (const SiteProfile& site : reader.GetArray<SiteProfile>()) {
    Merge(site, code.SiteAt(site.bci));
  }
}

}  // namespace tenon::vm::compiler
