#include "vm/foreign/places.h"

#include <algorithm>
#include <array>

#include "base/check.h"
#include "vm/jni/c_call.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"

namespace tenon::vm::foreign {
namespace {

constexpr char kStorage[] = "jdk/internal/foreign/abi/VMStorage";

enum class StorageType : int8_t { kInteger, kVector, kX87, kStack, kSpecial };

// rdi, rsi, rdx, rcx, r8 and r9, as instructions number them.
constexpr std::array<int32_t, jni::kFirstVectorWord> kIntegerRegisters = {
    7, 6, 2, 1, 8, 9};
constexpr std::array kSpecialKinds = {Place::Kind::kTarget,
                                      Place::Kind::kResultBuffer,
                                      Place::Kind::kErrnoBuffer};

constinit KnownField<StorageType> storage_type(kStorage, "type");
constinit KnownField<int32_t> storage_index(kStorage, "indexOrOffset");
constinit KnownMethod to_descriptor("java/lang/invoke/MethodType",
                                    "toMethodDescriptorString",
                                    "()Ljava/lang/String;");

}  // namespace

Place PlaceOfArgument(Ref storage) {
  if (!storage) return {};
  const int32_t index = storage_index.Get(storage);
  switch (storage_type.Get(storage)) {
    case StorageType::kInteger: {
      const size_t word = std::ranges::find(kIntegerRegisters, index) -
                          kIntegerRegisters.begin();
      return word < jni::kFirstVectorWord ? Place{Place::Kind::kWord, word}
                                          : Place();
    }
    case StorageType::kVector:
      return {Place::Kind::kWord, jni::kFirstVectorWord + index};
    case StorageType::kStack: {
      const size_t word = jni::kFirstStackWord + index / sizeof(uint64_t);
      TENON_CHECK(index % sizeof(uint64_t) == 0 && word < jni::kMostWords);
      return {Place::Kind::kWord, word};
    }
    case StorageType::kSpecial:
      return {kSpecialKinds[index]};
    default:
      TENON_UNREACHABLE();  // No layout describes a `long double`.
  }
}

std::vector<bool> KindsOfResult(Ref storages) {
  std::vector<bool> kinds(storages.length());
  for (int32_t i = 0; i < storages.length(); ++i) {
    kinds[i] = storage_type.Get(ElementAt(storages, i)) == StorageType::kVector;
  }
  return kinds;
}

std::string DescriptorOf(Thread& thread, Handle method_type) {
  const Ref text = to_descriptor.Call<Ref>(thread, method_type);
  return text ? ToUtf8(text) : "";
}

}  // namespace tenon::vm::foreign
