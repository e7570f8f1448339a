#include "vm/agents/merged_pool.h"

#include <utility>

#include "vm/agents/byte_writer.h"

namespace tenon::vm::agents {
namespace {

using classfile::BootstrapMethod;
using classfile::ConstantPool;
using classfile::IndexTable;
using classfile::Tag;

std::u16string KeyOf(const BootstrapMethod& method) {
  std::u16string key(1, method.method_handle_index);
  for (const char16_t argument : method.arguments) key += argument;
  return key;
}

}  // namespace

MergedPool::MergedPool(Lineage& lineage, const classfile::ClassFile& next)
    : next_(next), lineage_(lineage), renumbered_(next.constant_pool.size()) {
  const classfile::ClassFile& old = lineage.file;
  for (uint16_t i = 0; i < old.constant_pool.size(); ++i) {
    entries_.push_back(Encode(old.constant_pool, i));
    entry_indices_.emplace(entries_.back(), i);
  }
  for (const BootstrapMethod& method : old.bootstrap_methods) {
    bootstrap_indices_.emplace(KeyOf(method), bootstrap_methods_.size());
    bootstrap_methods_.push_back(method);
  }
}

std::string MergedPool::Encode(const ConstantPool& pool, uint16_t index) {
  const auto same = [](uint16_t other) { return other; };
  return Encode(pool, index, same, same);
}

std::string MergedPool::Encode(const ConstantPool& pool, uint16_t index,
                               Renumber constant, Renumber bootstrap_method) {
  const Tag tag = pool.TagAt(index);
  ByteWriter entry;
  entry.U1(static_cast<uint8_t>(tag));
  switch (tag) {
    case Tag::kInvalid:
      return "";
    case Tag::kUtf8:
      return entry.U2(pool.Utf8At(index).size())
          .Append(pool.Utf8At(index))
          .bytes();
    case Tag::kInteger:
    case Tag::kFloat:
      return entry.U4(pool.IntegerAt(index)).bytes();
    case Tag::kLong:
    case Tag::kDouble:
      return entry.U8(pool.LongAt(index)).bytes();
    case Tag::kMethodHandle: {
      const auto [kind, member] = pool.MethodHandleAt(index);
      return entry.U1(static_cast<uint8_t>(kind)).U2(constant(member)).bytes();
    }
    case Tag::kFieldRef:
    case Tag::kMethodRef:
    case Tag::kInterfaceMethodRef:
    case Tag::kNameAndType:
      return entry.U2(constant(pool.FirstOperand(index)))
          .U2(constant(pool.SecondOperand(index)))
          .bytes();
    case Tag::kDynamic:
    case Tag::kInvokeDynamic:
      return entry.U2(bootstrap_method(pool.FirstOperand(index)))
          .U2(constant(pool.SecondOperand(index)))
          .bytes();
    default:
      return entry.U2(constant(pool.FirstOperand(index))).bytes();
  }
}

std::string MergedPool::EncodeNext(uint16_t next_index) {
  return Encode(
      next_.constant_pool, next_index,
      [this](uint16_t index) { return IndexOf(index); },
      [this](uint16_t index) { return BootstrapIndexOf(index); });
}

// Past the last index the result is wrong, and Finish will fail.
uint16_t MergedPool::Append(std::string entry) {
  entries_.push_back(std::move(entry));
  return static_cast<uint16_t>(entries_.size() - 1);
}

uint16_t MergedPool::IndexOf(uint16_t next_index) {
  const Tag tag = next_.constant_pool.TagAt(next_index);
  if (tag == Tag::kInvalid) return 0;
  uint16_t& index = renumbered_[next_index];
  if (index != 0) return index;
  // New code computes its dynamic constants anew, so they share no entry. They
  // are written last, as one may be among its own arguments.
  if (tag == Tag::kDynamic) {
    unwritten_.push_back(next_index);
    return index = Append("");
  }
  const auto [known, is_new] =
      entry_indices_.emplace(EncodeNext(next_index), 0);
  if (is_new) {
    known->second = Append(known->first);
    if (tag == Tag::kLong || tag == Tag::kDouble) Append("");
  }
  return index = known->second;
}

IndexTable MergedPool::IndicesOf(IndexTable next_indices) {
  if (!next_indices.present()) return {};
  ByteWriter table;
  table.U2(next_indices.size());
  for (const uint16_t index : next_indices) table.U2(IndexOf(index));
  return IndexTable(lineage_.Keep(table.bytes()).data());
}

uint16_t MergedPool::BootstrapIndexOf(uint16_t next_index) {
  const auto [handle, arguments] = next_.bootstrap_methods[next_index];
  const BootstrapMethod method = {IndexOf(handle), IndicesOf(arguments)};
  const auto [known, is_new] =
      bootstrap_indices_.emplace(KeyOf(method), bootstrap_methods_.size());
  if (is_new) bootstrap_methods_.push_back(method);
  return known->second;
}

bool MergedPool::Finish(classfile::ClassFile& file) {
  const auto fits = [this] {
    return entries_.size() <= UINT16_MAX &&
           bootstrap_methods_.size() <= UINT16_MAX;
  };
  while (fits() && !unwritten_.empty()) {
    const uint16_t next_index = unwritten_.back();
    unwritten_.pop_back();
    std::string entry = EncodeNext(next_index);
    entries_[renumbered_[next_index]] = std::move(entry);
  }
  if (!fits()) return false;

  std::vector<uint32_t> offsets(entries_.size());
  ByteWriter bytes;
  bytes.U1(0);  // The offset 0 stands for no entry.
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (!entries_[i].empty()) offsets[i] = static_cast<uint32_t>(bytes.size());
    bytes.Append(entries_[i]);
  }
  Arena& arena = lineage_.arena;
  file.constant_pool =
      ConstantPool(lineage_.pool_bytes.Assign(bytes.span(), arena).data(),
                   lineage_.pool_offsets.Assign(offsets, arena));
  file.bootstrap_methods =
      lineage_.bootstrap_methods.Assign(bootstrap_methods_, arena);
  return true;
}

}  // namespace tenon::vm::agents
