#include "vm/archive/profile.h"

#include <cstring>

#include "cds/fingerprint.h"
#include "vm/archive/conditions.h"
#include "vm/archive/record_stream.h"
#include "vm/memory/ref.h"

namespace tenon::vm::archive {
namespace {

constexpr std::string_view kMagic = "Tenon archive profile 3";

std::string SealOf(std::string_view code) {
  return BuildId() + (HasWideReferences() ? " wide " : "") +
         cds::Fingerprint::Of(code).ToHex();
}

template <typename T>
std::optional<T> TakeValue(std::string_view& stream) {
  const std::string_view record = TakeRecord(stream);
  if (record.size() != sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(static_cast<void*>(&value), record.data(), sizeof value);
  return value;
}

std::string EncodeMethods(const Profile::ClassUse& use) {
  std::string encoded;
  for (const Profile::MethodUse& method : use.methods) {
    AppendRecord(encoded, method.name);
    AppendRecord(encoded, method.descriptor);
    AppendRecord(encoded, method.linked);
    AppendRecord(encoded, method.ran ? "ran" : "");
    AppendRecord(encoded, cds::BytesOf(method.index));
  }
  return encoded;
}

}  // namespace

uint64_t Profile::Clue::HashOf(std::string_view class_name) {
  return cds::Fingerprint::Of(class_name).low;
}

std::string Profile::Encode() const {
  std::string encoded;
  AppendRecord(encoded, kMagic);
  AppendRecord(encoded, cds::BytesOf(generation));
  AppendRecord(encoded, leans_on_base ? "leans" : "");
  AppendRecord(encoded, code);
  AppendRecord(encoded, SealOf(code));
  AppendRecord(encoded, code_use);
  std::string list;
  for (const File& file : files) {
    AppendRecord(list, file.path);
    AppendRecord(list, cds::BytesOf(file.identity));
  }
  AppendRecord(encoded, list);
  for (const ClassUse& use : classes) {
    AppendRecord(encoded, use.name);
    AppendRecord(encoded, use.bytes);
    AppendRecord(encoded, use.clue ? cds::BytesOf(*use.clue) : "");
    AppendRecord(encoded, EncodeMethods(use));
  }
  return encoded;
}

std::optional<Profile> Profile::Decode(std::string_view encoded) {
  if (TakeRecord(encoded) != kMagic) return std::nullopt;
  Profile profile;
  profile.generation = TakeValue<uint32_t>(encoded).value_or(0);
  profile.leans_on_base = !TakeRecord(encoded).empty();
  profile.code = TakeRecord(encoded);
  if (TakeRecord(encoded) != SealOf(profile.code)) profile.code = {};
  profile.code_use = TakeRecord(encoded);
  for (std::string_view list = TakeRecord(encoded); !list.empty();) {
    profile.files.push_back(
        {TakeRecord(list),
         TakeValue<cds::FileIdentity>(list).value_or(cds::FileIdentity())});
  }
  while (!encoded.empty()) {
    ClassUse& use = profile.classes.emplace_back();
    use.name = TakeRecord(encoded);
    use.bytes = TakeRecord(encoded);
    use.clue = TakeValue<Clue>(encoded);
    for (std::string_view methods = TakeRecord(encoded); !methods.empty();) {
      use.methods.push_back({TakeRecord(methods), TakeRecord(methods),
                             TakeRecord(methods), !TakeRecord(methods).empty(),
                             TakeValue<uint16_t>(methods).value_or(0)});
    }
  }
  return profile;
}

}  // namespace tenon::vm::archive
