// The methods of the class library whose loops are done by the runtime's
// leaves, with vector or special instructions.

#include <cstdint>
#include <optional>
#include <string_view>

#include "classfile/class_file.h"
#include "jit/frontend/builder.h"
#include "jit/frontend/frontend.h"
#include "jit/frontend/intrinsics/intrinsics.h"
#include "jit/handles.h"
#include "jit/ir/graph.h"

namespace tenon::jit {

struct Intrinsics::Routine {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;
  Entry entry;
  bool Capabilities::* needs = nullptr;
  // The leaf takes this int array of the receiver in place of the receiver.
  std::string_view field = {};
};

const Intrinsics::Routine* Intrinsics::FindRoutine(const MethodFacts& facts) {
  using enum Entry;
  constexpr std::string_view kLatin1 = "java/lang/StringLatin1";
  constexpr std::string_view kUtf16 = "java/lang/StringUTF16";
  constexpr std::string_view kCoding = "java/lang/StringCoding";
  constexpr std::string_view kArrays = "jdk/internal/util/ArraysSupport";
  constexpr std::string_view kNumber = "java/math/BigInteger";
  constexpr std::string_view kAes = "com/sun/crypto/provider/AESCrypt";
  constexpr auto kHasAes = &Capabilities::has_aes;
  constexpr auto kHasSha = &Capabilities::has_sha;
  static constexpr Routine kRoutines[] = {
      {kLatin1, "equals", "([B[B)Z", kEqualBytes},
      {kLatin1, "compareTo", "([B[B)I", kCompareBytes},
      {kLatin1, "indexOfChar", "([BIII)I", kFindByte},
      {kLatin1, "indexOf", "([BI[BII)I", kFindBytes},
      {kLatin1, "inflate", "([BI[CII)V", kWidenBytes},
      {kLatin1, "inflate", "([BI[BII)V", kWidenBytes},
      {kUtf16, "indexOfChar", "([BIII)I", kFindChar},
      {kUtf16, "compress", "([CI[BII)I", kNarrowLatin1},
      {kUtf16, "compress", "([BI[BII)I", kNarrowLatin1},
      {kCoding, "countPositives", "([BII)I", kCountAscii},
      {kCoding, "implEncodeISOArray", "([BI[BII)I", kNarrowLatin1},
      {kCoding, "implEncodeAsciiArray", "([CI[BII)I", kNarrowAscii},
      {"sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I",
       kNarrowLatin1},
      {kArrays, "vectorizedMismatch",
       "(Ljava/lang/Object;JLjava/lang/Object;JII)I", kMismatch},
      {kArrays, "vectorizedHashCode", "(Ljava/lang/Object;IIII)I",
       kHashElements},
      {kNumber, "implMultiplyToLen", "([II[II[I)[I", kMultiplyNumbers},
      {kNumber, "implSquareToLen", "([II[II)[I", kSquareNumber},
      {kNumber, "implMontgomeryMultiply", "([I[I[IIJ[I)[I", kMultiplyModulo},
      {kNumber, "implMontgomerySquare", "([I[IIJ[I)[I", kSquareModulo},
      {"java/util/zip/CRC32", "updateBytes0", "(I[BII)I", kCrc32, kHasAes},
      {"java/util/zip/CRC32C", "updateBytes", "(I[BII)I", kCrc32c},
      {"sun/security/provider/SHA", "implCompress0", "([BI)V", kSha1, kHasSha,
       "state"},
      {"sun/security/provider/SHA2", "implCompress0", "([BI)V", kSha256,
       kHasSha, "state"},
      {kAes, "implEncryptBlock", "([BI[BI)V", kEncryptAes, kHasAes, "K"},
      {kAes, "implDecryptBlock", "([BI[BI)V", kDecryptAes, kHasAes, "K"},
      {"com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)V", kGhash,
       kHasAes},
  };
  if (!facts.is_in_boot_loader ||
      !facts.annotations.Has(classfile::VmAnnotation::kIntrinsicCandidate)) {
    return nullptr;
  }
  for (const Routine& routine : kRoutines) {
    if (routine.name == facts.name && routine.holder == facts.holder_name &&
        routine.descriptor == facts.descriptor) {
      return &routine;
    }
  }
  return nullptr;
}

Intrinsics::Result Intrinsics::CallRoutine(const Routine& routine) {
  if (routine.needs != nullptr &&
      !(caller_.translation_.machine.*routine.needs)) {
    return std::nullopt;
  }
  const Arguments inputs = graph_.zone().Copy<Node*>(arguments_);
  if (!routine.field.empty()) {
    const std::optional<int32_t> offset =
        runtime_.FieldOffset(facts_.holder, routine.field, "[I");
    if (!offset) return std::nullopt;
    inputs[0] = builder_.Load({Cell::kRef, inputs[0], *offset});
  }
  Node* answer = builder_.CallLeaf(routine.entry, Type::kLong, inputs);
  Node* value = nullptr;
  if (ResultType() == Type::kInt) {
    value = builder_.Compute(Op::kConvert, Type::kInt, {answer});
  } else if (ResultType() == Type::kRef) {
    // Such a method returns the last array that it is given.
    for (Node* argument : arguments_) {
      if (argument->type == Type::kRef) value = argument;
    }
  }
  return OrRealMethod({Condition::kNotEqual, answer, graph_.Long(kDeclined)},
                      value);
}

}  // namespace tenon::jit
