// Loads and stores of vectors, in AVX2.

#include <cstdint>

#include "jit/ir/graph.h"
#include "jit/x64/assembler.h"
#include "jit/x64/generator.h"
#include "jit/x64/target.h"
#include "xbyak/xbyak.h"

namespace tenon::jit::x64 {

using Xbyak::Xmm;

void Generator::EmitVectorLoad(const Node* node) {
  if (Target::GoesLaneByLane(node)) return EmitLaneByLane(node);
  const Xmm out = VectorOut(node);
  const Xbyak::Address cells = ptr[AddressOf(node)];
  RecordFault(node);
  if (node->inputs.size() > 2) return vpmaskmovd(out, VectorIn(node, 2), cells);
  switch (BytesOf(node)) {
    case 2:
      return vpbroadcastw(out, cells);
    case 4:
      return vmovd(out, cells);
    case 8:
      return vmovq(out, cells);
    default:
      return vmovdqu(out, cells);
  }
}

void Generator::EmitVectorStore(const Node* node) {
  if (Target::GoesLaneByLane(node)) return EmitLaneByLane(node);
  const Xmm value = VectorIn(node, 2);
  const Xbyak::Address cells = ptr[AddressOf(node)];
  RecordFault(node);
  if (node->inputs.size() > 3) {
    return vpmaskmovd(cells, VectorIn(node, 3), value);
  }
  switch (BytesOf(node)) {
    case 2:
      return vpextrw(cells, value, 0);
    case 4:
      return vmovd(cells, value);
    case 8:
      return vmovq(cells, value);
    default:
      return vmovdqu(cells, value);
  }
}

// No instruction masks bytes or shorts, and storing a false lane's old value
// again could undo another thread's store. So the vector waits below the stack
// pointer, which signals respect, and each true lane is copied.
void Generator::EmitLaneByLane(const Node* node) {
  const bool stores = node->Is(Op::kStore);
  const bool is_byte = node->cell == Cell::kByte;
  const Xbyak::RegExp copy = rsp - kVectorSize;
  const Xmm vector =
      stores ? VectorIn(node, 2) : VectorLike(node, kFloatScratch);
  lea(r11, ptr[AddressOf(node)]);
  if (!stores) vpxor(vector, vector, vector);
  vmovdqu(ptr[copy], vector);
  vpmovmskb(eax, VectorIn(node, node->inputs.size() - 1));
  and_(eax, (is_byte ? 0xffffffff : 0x55555555U) >> (32 - BytesOf(node)));
  CodeLabel again;
  CodeLabel done;
  Jump(Flags::kEqual, done);
  Bind(again);
  bsf(ecx, eax);
  const Xbyak::AddressFrame& lane = is_byte ? byte : word;
  if (!stores) RecordFault(node);
  movzx(edx, lane[stores ? copy + rcx : r11 + rcx]);
  if (stores) RecordFault(node);
  mov(lane[stores ? r11 + rcx : copy + rcx], edx.changeBit(is_byte ? 8 : 16));
  lea(edx, ptr[rax - 1]);
  and_(eax, edx);
  Jump(Flags::kNotEqual, again);
  Bind(done);
  if (!stores) vmovdqu(VectorOut(node), ptr[copy]);
}

// The result has a register of its own.
void Generator::EmitGather(const Node* node) {
  const Cell element = node->As<Cell>();
  const int size = jit::SizeOf(element);
  const int lane_size = jit::SizeOf(node->cell);
  const Xmm out = VectorOut(node);
  const Xmm all = VectorLike(node, kFloatScratch);
  lea(r11,
      ptr[Field(In(node, 0), FirstElementOffset(element) + size - lane_size)]);
  vpcmpeqd(all, all, all);
  if (lane_size == 4 && node->lanes == 2) vmovq(all, all);
  vpxor(out, out, out);
  if (lane_size == 8) {
    return vpgatherdq(out, ptr[r11 + FloatIn(node, 1) * size], all);
  }
  vpgatherdd(out, ptr[r11 + VectorIn(node, 1) * size], all);
}

}  // namespace tenon::jit::x64
