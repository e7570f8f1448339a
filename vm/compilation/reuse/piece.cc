#include "vm/compilation/reuse/piece.h"

#include <vector>

namespace tenon::vm::compiler {
namespace {

using jit::Assumption;
using jit::Datum;

bool HoldsHandle(Datum::Kind kind) {
  switch (kind) {
    case Datum::Kind::kObject:
    case Datum::Kind::kClass:
    case Datum::Kind::kClassIndex:
    case Datum::Kind::kHeader:
    case Datum::Kind::kMethod:
    case Datum::Kind::kSelector:
      return true;
    case Datum::Kind::kBits:
    case Datum::Kind::kEntry:
      return false;
  }
}

// These have no padding, which would hold whatever the memory did before.
struct StoredDatum {
  uint64_t kind;
  uint64_t value;
};
struct StoredOperand {
  uint32_t end_offset;
  uint32_t kind;
  uint64_t value;
};
struct StoredAssumption {
  uint32_t kind;
  int32_t offset;
  uintptr_t subject;
  int64_t value;
};

template <typename T>
void GetVector(WordReader& reader, std::vector<T>& vector) {
  const std::span<const T> elements = reader.GetArray<T>();
  vector.assign(elements.begin(), elements.end());
}

}  // namespace

void MapHandles(jit::CompiledMethod& code,
                FunctionRef<uintptr_t(uintptr_t)> map) {
  for (Datum& datum : code.data) {
    if (HoldsHandle(datum.kind)) datum.value = map(datum.value);
  }
  for (jit::Operand& operand : code.operands) {
    operand.datum.value = map(operand.datum.value);
  }
  for (jit::MethodHandle& method : code.methods) {
    method = jit::MethodHandle{map(static_cast<uintptr_t>(method))};
  }
  // The transcript stands for those that cannot fail once the code is in.
  std::erase_if(code.assumptions, [](const Assumption& assumption) {
    return assumption.kind != Assumption::Kind::kNotOverridden &&
           assumption.kind != Assumption::Kind::kCallSiteTarget &&
           assumption.kind != Assumption::Kind::kSessionsStayOpen;
  });
  for (Assumption& assumption : code.assumptions) {
    assumption.subject = map(assumption.subject);
    assumption.value =
        static_cast<int64_t>(map(static_cast<uintptr_t>(assumption.value)));
  }
}

std::string Piece::Encode(Header header, std::span<const Step> steps,
                          std::string_view texts,
                          const jit::CompiledMethod& code) {
  WordWriter writer;
  writer.Put(header);
  writer.PutArray(steps);
  writer.PutArray(texts);
  const auto& [instructions, data, operands, safepoints, records, origins,
               methods, assumptions] = code;
  writer.PutArray(instructions);
  writer.Put(uint64_t{data.size()});
  for (const auto& [kind, value] : data) {
    writer.Put(StoredDatum{static_cast<uint64_t>(kind), value});
  }
  writer.Put(uint64_t{operands.size()});
  for (const auto& [end_offset, datum] : operands) {
    writer.Put(StoredOperand{end_offset, static_cast<uint32_t>(datum.kind),
                             datum.value});
  }
  writer.PutArray(safepoints);
  writer.PutArray(records);
  writer.PutArray(origins);
  writer.PutArray(methods);
  writer.Put(uint64_t{assumptions.size()});
  for (const auto& [kind, offset, subject, value] : assumptions) {
    writer.Put(
        StoredAssumption{static_cast<uint32_t>(kind), offset, subject, value});
  }
  return writer.Take();
}

Piece::Piece(std::string_view encoded)
    : reader_(encoded),
      header_(reader_.Get<Header>()),
      steps_(reader_.GetArray<Step>()),
      texts_(reader_.GetText()) {}

jit::CompiledMethod Piece::Code() const {
  WordReader reader = reader_;
  jit::CompiledMethod code;
  GetVector(reader, code.instructions);
  const std::span<const StoredDatum> data = reader.GetArray<StoredDatum>();
  code.data.reserve(data.size());
  for (const auto& [kind, value] : data) {
    code.data.push_back({static_cast<Datum::Kind>(kind), value});
  }
  const std::span<const StoredOperand> operands =
      reader.GetArray<StoredOperand>();
  code.operands.reserve(operands.size());
  for (const auto& [end_offset, kind, value] : operands) {
    code.operands.push_back(
        {end_offset, {static_cast<Datum::Kind>(kind), value}});
  }
  GetVector(reader, code.safepoints);
  GetVector(reader, code.records);
  GetVector(reader, code.origins);
  GetVector(reader, code.methods);
  for (const auto& [kind, offset, subject, value] :
       reader.GetArray<StoredAssumption>()) {
    code.assumptions.push_back(
        {static_cast<Assumption::Kind>(kind), offset, subject, value});
  }
  return code;
}

}  // namespace tenon::vm::compiler
