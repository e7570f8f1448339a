#include "vm/agents/renumbering.h"

#include "vm/agents/byte_writer.h"

namespace tenon::vm::agents {
namespace {

using classfile::ClassFile;
using classfile::InnerClass;
using classfile::Table;

Table<InnerClass> RenumberInnerClasses(Table<InnerClass> entries,
                                       MergedPool& pool) {
  ByteWriter table;
  table.U2(entries.size());
  for (const auto [inner, outer, name, flags] : entries) {
    table.U2(pool.IndexOf(inner))
        .U2(pool.IndexOf(outer))
        .U2(pool.IndexOf(name))
        .U2(flags);
  }
  return Table<InnerClass>(pool.lineage().Keep(table.bytes()).data());
}

template <typename Member>
std::span<Member> RenumberMembers(std::span<const Member>& members,
                                  MergedPool& pool, Arena& arena) {
  const std::span<Member> copies = arena.Copy(members);
  for (Member& member : copies) RenumberReflectionData(member, pool, arena);
  members = copies;
  return copies;
}

}  // namespace

std::optional<std::string> Renumber(Lineage& lineage, ClassFile& next,
                                    Arena& arena) {
  MergedPool pool(lineage, next);
  // Code comes first, so that ldc has the best chance of a one-byte index.
  const std::span methods = arena.Copy(next.methods);
  next.methods = methods;
  for (classfile::MethodInfo& method : methods) {
    if (method.code == nullptr) continue;
    method.code = RenumberCode(*method.code, pool, arena);
    if (method.code == nullptr) {
      return "the method " + std::string(method.name) +
             " is too long once its constants are renumbered";
    }
  }
  for (classfile::MethodInfo& method : methods) {
    RenumberReflectionData(method, pool, arena);
  }
  // A field has had its first value since the class was loaded.
  const std::span fields = RenumberMembers(next.fields, pool, arena);
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i].constant_value_index = lineage.fields[i].constant_value_index;
  }
  RenumberMembers(next.record_components, pool, arena);
  RenumberReflectionData(next, pool, arena);
  for (uint16_t* index :
       {&next.this_class_index, &next.super_class_index,
        &next.source_file_index, &next.nest_host_index,
        &next.enclosing_class_index, &next.enclosing_method_index}) {
    *index = pool.IndexOf(*index);
  }
  for (classfile::IndexTable* table :
       {&next.interfaces, &next.nest_members, &next.permitted_subclasses}) {
    *table = pool.IndicesOf(*table);
  }
  next.inner_classes = RenumberInnerClasses(next.inner_classes, pool);
  if (const classfile::ByteSpan text = next.source_debug_extension;
      !text.empty()) {
    next.source_debug_extension =
        lineage.Keep({Address(text.data()).As<char>(), text.size()});
  }
  if (pool.Finish(next)) return std::nullopt;
  return "its versions have more than 65,535 constants between them";
}

}  // namespace tenon::vm::agents
