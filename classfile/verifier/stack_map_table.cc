#include "classfile/verifier/stack_map_table.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace tenon::classfile::verifier {
namespace {

// The first frame type of each sort.
constexpr uint8_t kSameWithOneItem = 64;
constexpr uint8_t kReserved = 128;
constexpr uint8_t kSameWithOneItemExtended = 247;
constexpr uint8_t kSameExtended = 251;  // Below it chop, above it append.
constexpr uint8_t kFull = 255;

enum class Item : uint8_t {
  kTop,
  kInteger,
  kFloat,
  kDouble,
  kLong,
  kNull,
  kUninitializedThis,
  kObject,
  kUninitialized,
};

}  // namespace

StackMapTable::StackMapTable(Machine& machine)
    : machine_(machine),
      reader_(machine.code().debug_tables().stack_map_table) {
  if (reader_.at_end()) return;
  const uint16_t count = reader_.U2();
  entries_.reserve(count);
  types_ = machine.frame().locals;
  Entry entry = {.locals = {0, static_cast<uint32_t>(types_.size())}};
  for (uint32_t i = 0; i < count && machine.ok(); ++i) {
    entry.bci += ReadEntry(entry) + (i == 0 ? 0 : 1);
    entry.this_is_uninitialized =
        HasUninitializedThis(entry.locals) || HasUninitializedThis(entry.stack);
    if (!reader_.ok()) break;
    if (entry.locals.size > machine.code().max_locals ||
        entry.stack.size > machine.code().max_stack) {
      Malformed("bad type array size");
    }
    if (!machine.IsInstruction(entry.bci)) {
      machine.set_bci(0);
      machine.Fail("StackMapTable error: bad offset",
                   "No instruction starts at {}", {entry.bci});
    }
    entries_.push_back(entry);
  }
  if (!reader_.at_end()) Malformed("wrong attribute size");
}

const StackMapTable::Entry* StackMapTable::Find(uint32_t bci) const {
  const auto entry = std::ranges::lower_bound(entries_, bci, {}, &Entry::bci);
  return entry != entries_.end() && entry->bci == bci ? &*entry : nullptr;
}

uint32_t StackMapTable::ReadEntry(Entry& entry) {
  const uint8_t sort = reader_.U1();
  entry.stack = {};
  if (sort < kReserved) {
    if (sort >= kSameWithOneItem) entry.stack = ReadTypes(1, {});
    return sort % kSameWithOneItem;
  }
  const uint16_t delta = reader_.U2();
  if (sort < kSameWithOneItemExtended) {
    Malformed("reserved frame type");
  } else if (sort == kSameWithOneItemExtended) {
    entry.stack = ReadTypes(1, {});
  } else if (sort <= kSameExtended) {
    Chop(entry.locals, kSameExtended - sort);
  } else if (sort < kFull) {
    entry.locals = ReadTypes(sort - kSameExtended, entry.locals);
  } else {
    entry.locals = ReadTypes(reader_.U2(), {});
    entry.stack = ReadTypes(reader_.U2(), {});
  }
  return delta;
}

StackMapTable::Range StackMapTable::ReadTypes(uint32_t count, Range prefix) {
  auto start = static_cast<uint32_t>(types_.size());
  if (prefix.start + prefix.size == start) {
    start = prefix.start;
  } else {
    types_.resize(start + prefix.size);
    std::copy_n(types_.begin() + prefix.start, prefix.size,
                types_.begin() + start);
  }
  for (; count > 0 && reader_.ok(); --count) {
    types_.push_back(ReadType());
    if (types_.back().takes_two_slots()) types_.push_back(kSecondHalf);
  }
  return {start, static_cast<uint32_t>(types_.size() - start)};
}

Type StackMapTable::ReadType() {
  switch (static_cast<Item>(reader_.U1())) {
    case Item::kTop:
      return kTop;
    case Item::kInteger:
      return kInt;
    case Item::kFloat:
      return Type(Type::Kind::kFloat);
    case Item::kDouble:
      return Type(Type::Kind::kDouble);
    case Item::kLong:
      return Type(Type::Kind::kLong);
    case Item::kNull:
      return kNull;
    case Item::kUninitializedThis:
      return kUninitializedThis;
    case Item::kObject: {
      const uint16_t index = reader_.U2();
      if (machine_.pool().TagAt(index) == Tag::kClass) {
        return machine_.ClassAt(index);
      }
      Malformed("bad class index");
      return kTop;
    }
    case Item::kUninitialized: {
      const uint16_t bci = reader_.U2();
      if (!machine_.IsInstruction(bci) ||
          Instruction(machine_.code().bytecode, bci).opcode() != Opcode::kNew) {
        Malformed("bad offset for Uninitialized");
      }
      return Type(Type::Kind::kUninitialized, bci);
    }
  }
  Malformed("bad verification type");
  return kTop;
}

void StackMapTable::Chop(Range& locals, uint32_t count) {
  for (; count > 0; --count) {
    if (locals.size == 0) return Malformed("bad chop");
    locals.size -= TypesIn(locals).back() == kSecondHalf ? 2 : 1;
  }
}

bool StackMapTable::HasUninitializedThis(Range range) const {
  return std::ranges::any_of(TypesIn(range), [](const Type& type) {
    return type.is(Type::Kind::kUninitializedThis);
  });
}

void StackMapTable::Malformed(std::string_view problem) {
  machine_.FailFormat("StackMapTable format error: {}", {problem});
}

}  // namespace tenon::classfile::verifier
