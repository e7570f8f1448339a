// The Code attribute and the tables in it. The verifier judges the bytecode.
#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "classfile/class_parser.h"
#include "classfile/descriptor.h"

namespace tenon::classfile {
namespace {

// What tells one variable from another, with the name's index lowest.
std::vector<uint64_t> SortedIdentities(Table<LocalVariable> variables) {
  std::vector<uint64_t> identities;
  identities.reserve(variables.size());
  for (const LocalVariable variable : variables) {
    identities.push_back(uint64_t{variable.start_bci} << 48 |
                         uint64_t{variable.length} << 32 |
                         uint64_t{variable.slot} << 16 | variable.name_index);
  }
  std::ranges::sort(identities);
  return identities;
}

}  // namespace

// A method may spread a table over several attributes. They are joined in the
// arena, so that readers see one.
template <typename Entry>
class TableJoiner {
 public:
  void Add(Table<Entry> part) {
    if (first_.empty()) {
      first_ = part;
    } else {
      others_.push_back(part);
    }
  }

  bool is_split() const { return !others_.empty(); }

  Table<Entry> Join(Arena& arena) const {
    if (others_.empty()) return first_;
    std::vector<uint8_t> bytes(2);
    size_t count = 0;
    const auto append = [&](Table<Entry> part) {
      // Debugging entries beyond what one count can hold are dropped.
      const size_t taken = std::min(part.size(), UINT16_MAX - count);
      bytes.insert(bytes.end(), part.entry_bytes(),
                   part.entry_bytes() + taken * part.kEntrySize);
      count += taken;
    };
    append(first_);
    for (const Table<Entry> part : others_) append(part);
    bytes[0] = static_cast<uint8_t>(count >> 8);
    bytes[1] = static_cast<uint8_t>(count);
    return Table<Entry>(arena.Copy(std::span(bytes)).data());
  }

 private:
  Table<Entry> first_;
  std::vector<Table<Entry>> others_;
};

bool ClassParser::ParseCode(const Attribute& attribute, MethodInfo& method) {
  if (method.Is(kAccNative | kAccAbstract)) {
    return Malformed("Code attribute in native or abstract methods");
  }
  if (method.code != nullptr) return Repeated(attribute);
  Code& code = *arena_.New<Code>();
  method.code = &code;
  if (!Has(8)) return false;
  code.max_stack = U2();
  code.max_locals = U2();
  const uint32_t length = U4();
  if (method.argument_slots > code.max_locals) {
    return Malformed("Arguments can't fit into locals");
  }
  if (length == 0 || length > UINT16_MAX) {
    return Malformed("Invalid method Code length {}", {length});
  }
  if (!Skip(length)) return false;
  code.bytecode = {at_ - length, length};
  return ParseExceptionTable(code) && ParseCodeAttributes(code) &&
         Finish(attribute);
}

bool ClassParser::ParseCodeAttributes(Code& code) {
  TableJoiner<LineNumber> lines;
  TableJoiner<LocalVariable> variables;
  TableJoiner<LocalVariable> types;
  ByteSpan stack_map;
  const bool parsed = ForEachAttribute([&](const Attribute& attribute) {
    const std::string_view name = attribute.name;
    if (name == "LineNumberTable") {
      return ParseLineNumbers(attribute, code, lines);
    }
    if (name == "LocalVariableTable") {
      return ParseLocalVariables(attribute, code, variables);
    }
    if (name == "LocalVariableTypeTable" && Since(kJava5)) {
      return ParseLocalVariables(attribute, code, types);
    }
    if (name == "StackMapTable" && Since(kJava6)) {
      return ParseRawAttribute(attribute, stack_map);
    }
    return Skip(attribute.length);
  });
  if (!parsed) return false;
  const DebugTables tables = {lines.Join(arena_), variables.Join(arena_),
                              stack_map};
  if (lines.is_split() || variables.is_split()) {
    code.CopyTables(code.exception_table, tables, arena_);
  } else {
    code.PointTo(tables);
  }
  return !strict() || CheckLocalVariablesAreDistinct(tables.local_variables,
                                                     types.Join(arena_));
}

bool ClassParser::ParseExceptionTable(Code& code) {
  if (!ReadTable(code.exception_table)) return false;
  for (const ExceptionHandler handler : code.exception_table) {
    if (handler.start_bci >= handler.end_bci ||
        handler.end_bci > code.bytecode.size()) {
      return Malformed("Illegal exception table range");
    }
    if (handler.handler_bci >= code.bytecode.size()) {
      return Malformed("Illegal exception table handler");
    }
    if (!IsOrZero(handler.catch_type_index, Tag::kClass)) {
      return Malformed("Catch type in exception table has bad constant type");
    }
  }
  return true;
}

bool ClassParser::ParseLineNumbers(const Attribute& attribute, const Code& code,
                                   TableJoiner<LineNumber>& all) {
  Table<LineNumber> lines;
  if (!ReadTable(lines) || !Finish(attribute)) return false;
  if (strict()) {
    for (const LineNumber line : lines) {
      if (line.start_bci >= code.bytecode.size()) {
        return Malformed("Invalid pc in LineNumberTable");
      }
    }
  }
  all.Add(lines);
  return true;
}

bool ClassParser::ParseLocalVariables(const Attribute& attribute,
                                      const Code& code,
                                      TableJoiner<LocalVariable>& all) {
  const bool has_signatures = attribute.name == "LocalVariableTypeTable";
  Table<LocalVariable> variables;
  if (!ReadTable(variables) || !Finish(attribute)) return false;
  const auto invalid = [&](std::string_view what, uint16_t value) {
    return Malformed("Invalid {} {} in {}", {what, value, attribute.name});
  };
  for (size_t i = 0; strict() && i < variables.size(); ++i) {
    const auto [start, length, name, descriptor, slot] = variables[i];
    if (start >= code.bytecode.size()) return invalid("pc", start);
    if (length > code.bytecode.size() - start) return invalid("length", length);
    if (!Is(name, Tag::kUtf8)) return invalid("name index", name);
    if (!Is(descriptor, Tag::kUtf8)) {
      return invalid("signature index", descriptor);
    }
    if (!CheckFieldText(name, has_signatures ? 0 : descriptor)) return false;
    const int slots =
        has_signatures ? 1 : SlotCount(TypeOf(pool().Utf8At(descriptor)));
    if (slot + slots > code.max_locals) return invalid("index", slot);
  }
  all.Add(variables);
  return true;
}

bool ClassParser::CheckLocalVariablesAreDistinct(Table<LocalVariable> all,
                                                 Table<LocalVariable> types) {
  if (!Since(kJava5) || !all.present()) return true;
  if (all.size() < 2 && types.empty()) return true;
  const auto name_of = [this](uint64_t identity) {
    return pool().Utf8At(identity & 0xffff);
  };
  const auto check_distinct = [&](const std::vector<uint64_t>& identities,
                                  std::string_view table) {
    const auto repeated = std::ranges::adjacent_find(identities);
    return repeated == identities.end() ||
           Malformed("Duplicated {} attribute entry '{}'",
                     {table, name_of(*repeated)});
  };
  const std::vector variables = SortedIdentities(all);
  const std::vector typed = SortedIdentities(types);
  for (const uint64_t identity : typed) {
    if (!std::ranges::binary_search(variables, identity)) {
      return Malformed("LVTT entry for '{}' does not match any LVT entry",
                       {name_of(identity)});
    }
  }
  return check_distinct(variables, "LocalVariableTable") &&
         check_distinct(typed, "LocalVariableTypeTable");
}

}  // namespace tenon::classfile
