// Digests and ciphers. Their leaves take the fields of the library's objects.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/frontend/intrinsics/routines.h"
#include "jit/frontend/intrinsics/tables.h"
#include "jit/handles.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit::intrinsics {
namespace {

constexpr Field kIntState = {"state", "[I"};
constexpr Field kLongState = {"state", "[J"};
constexpr Field kKey = {"K", "[I"};
constexpr Field kPrevious = {"r", "[B"};
constexpr Field kUsed = {"used", "I"};

// A field of a class that need not be the method's.
struct Member {
  ClassHandle holder;
  int32_t offset;
};

// `holder` is a descriptor. Nothing if that class is not loaded.
std::optional<Member> FindMember(Call& call, std::string_view holder,
                                 const Field& field) {
  const ClassHandle klass =
      call.runtime.DeclaredClass(call.callee.holder, holder);
  if (klass == ClassHandle::kNone) return std::nullopt;
  const std::optional<int32_t> offset =
      call.runtime.FieldOffset(klass, field.name, field.descriptor);
  if (!offset) return std::nullopt;
  return Member{klass, *offset};
}

Node* Reference(Call& call, Node* object, int32_t offset) {
  return call.builder.Load({Cell::kRef, object, offset});
}

template <Entry kEntry, Need... kNeeds>
Result DigestBlock(Call& call) {
  if (!Has<kNeeds...>(call)) return std::nullopt;
  const std::span arguments = call.arguments;
  return CallRoutine(
      call, kEntry,
      std::array{Reference(call, arguments[0], call.field_offset), arguments[1],
                 arguments[2], arguments[2]});
}

// The real method does any other digest, a block at a time.
Result DigestBlocks(Call& call) {
  struct Digest {
    std::string_view holder;
    const Field& state;
    Entry entry;
    bool is_possible;
  };
  Builder& builder = call.builder;
  const std::span arguments = call.arguments;
  std::vector<Path> paths;
  for (const auto& [holder, field, entry, is_possible] :
       {Digest{"Lsun/security/provider/SHA2;", kIntState, Entry::kSha256,
               Has<kHasSha>(call)},
        Digest{"Lsun/security/provider/SHA;", kIntState, Entry::kSha1,
               Has<kHasSha>(call)},
        Digest{"Lsun/security/provider/MD5;", kIntState, Entry::kMd5, true},
        Digest{"Lsun/security/provider/SHA5;", kLongState, Entry::kSha512,
               true}}) {
    const std::optional<Member> state = FindMember(call, holder, field);
    if (!is_possible || !state) continue;
    const Fork fork = builder.Branch(
        {Condition::kInstanceOf, arguments[0], call.graph.Class(state->holder)},
        0.5F);
    builder.Enter(fork.if_true);
    Node* end =
        CallRoutine(call, entry,
                    std::array{Reference(call, arguments[0], state->offset),
                               arguments[1], arguments[2], arguments[3]});
    paths.push_back({builder.Leave(), end});
    builder.Enter(fork.if_false);
  }
  Node* end = call.CallRealMethod();
  paths.push_back({builder.Leave(), end});
  return builder.Join(paths);
}

// A mode has a leaf only if its cipher is AES. `expand` gets the round keys.
template <typename Expand>
Result WithAes(Call& call, Expand expand) {
  if (!Has<kHasAes, kHasVectors>(call)) return std::nullopt;
  const std::optional<Member> keys =
      FindMember(call, "Lcom/sun/crypto/provider/AESCrypt;", kKey);
  const std::optional<Member> embedded = FindMember(
      call, "Lcom/sun/crypto/provider/FeedbackCipher;",
      {"embeddedCipher", "Lcom/sun/crypto/provider/SymmetricCipher;"});
  if (!keys || !embedded) return std::nullopt;
  Node* cipher = Reference(call, call.arguments[0], embedded->offset);
  return ExpandIf(
      call, {Condition::kInstanceOf, cipher, call.graph.Class(keys->holder)},
      [&] { return expand(Reference(call, cipher, keys->offset)); });
}

template <Entry kEntry>
Result Codebook(Call& call) {
  return WithAes(call, [&](Node* keys) {
    const std::span<Node*> inputs =
        call.graph.zone().Copy<Node*>(call.arguments);
    inputs[0] = keys;
    return CallRoutine(call, kEntry, inputs);
  });
}

template <Entry kEntry>
Result Chain(Call& call) {
  const std::span arguments = call.arguments;
  return WithAes(call, [&](Node* keys) {
    return CallRoutine(
        call, kEntry,
        std::array{keys, Reference(call, arguments[0], call.field_offset),
                   arguments[1], arguments[2], arguments[3], arguments[4],
                   arguments[5]});
  });
}

Result Count(Call& call) {
  constexpr std::string_view kMode = "Lcom/sun/crypto/provider/CounterMode;";
  const std::optional<Member> counter =
      FindMember(call, kMode, {"counter", "[B"});
  const std::optional<Member> pad =
      FindMember(call, kMode, {"encryptedCounter", "[B"});
  if (!counter || !pad) return std::nullopt;
  const std::span arguments = call.arguments;
  Node* mode = arguments[0];
  const Access used = {Cell::kInt, mode, call.field_offset};
  return WithAes(call, [&](Node* keys) {
    Node* answer =
        Ask(call, Entry::kCryptCtr,
            std::array{keys, Reference(call, mode, counter->offset),
                       Reference(call, mode, pad->offset), arguments[1],
                       arguments[2], arguments[4], arguments[5], arguments[3],
                       call.builder.Load(used)});
    return ExpandIf(call, IsAccepted(call, answer), [&] {
      call.builder.Store(
          used, call.builder.Compute(Op::kConvert, Type::kInt, {answer}));
      return arguments[3];
    });
  });
}

constexpr Row kDigest[] = {
    {"implCompressMultiBlock0", "([BII)I", DigestBlocks},
};
constexpr Row kMd5[] = {
    {"implCompress0", "([BI)V", DigestBlock<Entry::kMd5>, &kIntState},
};
constexpr Row kSha1[] = {
    {"implCompress0", "([BI)V", DigestBlock<Entry::kSha1, kHasSha>, &kIntState},
};
constexpr Row kSha2[] = {
    {"implCompress0", "([BI)V", DigestBlock<Entry::kSha256, kHasSha>,
     &kIntState},
};
constexpr Row kSha5[] = {
    {"implCompress0", "([BI)V", DigestBlock<Entry::kSha512>, &kLongState},
};
constexpr Row kSha3[] = {
    {"keccak", "([J)V", Routine<Entry::kKeccak>},
};
constexpr Row kAes[] = {
    {"implEncryptBlock", "([BI[BI)V", Routine<Entry::kEncryptAes, kHasAes>,
     &kKey},
    {"implDecryptBlock", "([BI[BI)V", Routine<Entry::kDecryptAes, kHasAes>,
     &kKey},
};
constexpr Row kEcb[] = {
    {"implECBEncrypt", "([BII[BI)I", Codebook<Entry::kEncryptEcb>},
    {"implECBDecrypt", "([BII[BI)I", Codebook<Entry::kDecryptEcb>},
};
constexpr Row kCbc[] = {
    {"implEncrypt", "([BII[BI)I", Chain<Entry::kEncryptCbc>, &kPrevious},
    {"implDecrypt", "([BII[BI)I", Chain<Entry::kDecryptCbc>, &kPrevious},
};
constexpr Row kCtr[] = {
    {"implCrypt", "([BII[BI)I", Count, &kUsed},
};
constexpr Row kGhash[] = {
    {"processBlocks", "([BII[J[J)V", Routine<Entry::kGhash, kHasAes>},
};
constexpr Row kChaCha20[] = {
    {"implChaCha20Block", "([I[B)I", Routine<Entry::kChaCha20, kHasVectors>},
};
constexpr Row kPoly1305[] = {
    {"processMultipleBlocks", "([BII[J[J)V", Routine<Entry::kPoly1305>},
};

constexpr Holder kTable[] = {
    {"sun/security/provider/DigestBase", kDigest},
    {"sun/security/provider/MD5", kMd5},
    {"sun/security/provider/SHA", kSha1},
    {"sun/security/provider/SHA2", kSha2},
    {"sun/security/provider/SHA5", kSha5},
    {"sun/security/provider/SHA3", kSha3},
    {"com/sun/crypto/provider/AESCrypt", kAes},
    {"com/sun/crypto/provider/ElectronicCodeBook", kEcb},
    {"com/sun/crypto/provider/CipherBlockChaining", kCbc},
    {"com/sun/crypto/provider/CounterMode", kCtr},
    {"com/sun/crypto/provider/GHASH", kGhash},
    {"com/sun/crypto/provider/ChaCha20Cipher", kChaCha20},
    {"com/sun/crypto/provider/Poly1305", kPoly1305},
};

}  // namespace

Table CryptoTable() { return kTable; }

}  // namespace tenon::jit::intrinsics
