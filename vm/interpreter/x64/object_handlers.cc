// Fields, arrays, allocation, type checks and locks.

#include "heap/header.h"
#include "heap/mutator_state.h"
#include "vm/interpreter/x64/generator.h"

namespace tenon::vm {
namespace {

using heap::Header;

constexpr size_t kLocksTop = offsetof(Thread, locks) + offsetof(LockStack, top);
constexpr size_t kLocksEnd = offsetof(Thread, locks) + offsetof(LockStack, end);
constexpr int kLockEntry = sizeof(LockStack::Entry);

}  // namespace

void Generator::SlowInstructions() {
  Handle(Quick::kLoadUnresolved);
  L(execute_slowly_);
  CallRuntime("tenon_execute");  // The Outcome is in rax and rdx.
  movzx(ecx, dx);
  lea(rsp, ptr[rsp + rcx * kSlot]);
  mov(ptr[rsp - kSlot], rax);
  mov(ecx, edx);
  shr(ecx, 16);
  neg(rcx);
  lea(rsp, ptr[rsp + rcx * kSlot]);
  shr(rdx, 32);
  add(r13, rdx);
  Next(0);
  for (const Opcode opcode :
       {Opcode::kGetstatic, Opcode::kPutstatic, Opcode::kGetfield,
        Opcode::kPutfield, Opcode::kNew, Opcode::kMultianewarray}) {
    Alias(opcode, static_cast<Opcode>(Quick::kLoadUnresolved));
  }
}

void Generator::Fields() {
  // The value is in rdx.
  const RegExp field = rcx + rax * 8;
  const auto locate = [this] {
    movzx(ecx, word[r13 + 1]);
    pop(rax);
    add(rcx, r12);
    CheckNotNull(rax);
  };
  const auto get = [&](Quick opcode, int slots, const Code& load) {
    Handle(opcode);
    locate();
    load();
    for (int i = 0; i < slots; ++i) push(rdx);
    Next(3);
  };
  get(Quick::kGetByte, 1, [&] { movsx(edx, byte[field]); });
  get(Quick::kGetChar, 1, [&] { movzx(edx, word[field]); });
  get(Quick::kGetShort, 1, [&] { movsx(edx, word[field]); });
  get(Quick::kGetInt, 1, [&] { mov(edx, ptr[field]); });
  get(Quick::kGetLong, 2, [&] { mov(rdx, ptr[field]); });
  get(Quick::kGetReference, 1, [&] { LoadReference(rdx, field); });
  get(Quick::kGetReferent, 1,
      [&] { LoadReference(rdx, field, barriers::kWeakAccess); });

  const auto put = [&](Quick opcode, int slots, const Code& store) {
    Handle(opcode);
    for (int i = 0; i < slots; ++i) pop(rdx);
    locate();
    store();
    Next(3);
  };
  put(Quick::kPutBoolean, 1, [&] {
    and_(edx, 1);
    mov(ptr[field], dl);
  });
  put(Quick::kPutByte, 1, [&] { mov(ptr[field], dl); });
  put(Quick::kPutShort, 1, [&] { mov(ptr[field], dx); });
  put(Quick::kPutInt, 1, [&] { mov(ptr[field], edx); });
  put(Quick::kPutLong, 2, [&] { mov(ptr[field], rdx); });
  put(Quick::kPutReference, 1, [&] { StoreReference(field, rdx); });
  put(Quick::kPutVolatileInt, 1, [&] { xchg(ptr[field], edx); });
  put(Quick::kPutVolatileLong, 2, [&] { xchg(ptr[field], rdx); });
  put(Quick::kPutVolatileReference, 1, [&] {
    StoreReference(field, rdx);
    lock();
    add(dword[rsp - kCacheLineSize], 0);
  });
}

void Generator::StaticFields() {
  const RegExp field = rcx + rax * 8;
  const auto access = [this](Quick opcode, const Code& body) {
    Handle(opcode);
    movzx(eax, word[r13 + 1]);
    mov(rcx, ptr[CodeField(offsetof(MethodCode, resolved_slots))]);
    mov(rax, ptr[rcx + rax * 8]);
    mov(ecx, ptr[rax + offsetof(Field, offset)]);
    add(rcx, r12);
    mov(rax, ptr[rax + offsetof(Field, holder)]);
    LoadMirror(rax);
    body();
    Next(3);
  };
  access(Quick::kGetStaticByte, [&] {
    movsx(edx, byte[field]);
    push(rdx);
  });
  access(Quick::kGetStaticInt, [&] {
    mov(edx, ptr[field]);
    push(rdx);
  });
  access(Quick::kGetStaticLong, [&] {
    mov(rdx, ptr[field]);
    PushLong(rdx);
  });
  access(Quick::kGetStaticReference, [&] {
    LoadReference(rdx, field);
    push(rdx);
  });
  access(Quick::kPutStaticInt, [&] {
    pop(rdx);
    mov(ptr[field], edx);
  });
  access(Quick::kPutStaticLong, [&] {
    pop(rdx);
    pop(rdx);
    mov(ptr[field], rdx);
  });
  access(Quick::kPutStaticReference, [&] {
    pop(rdx);
    StoreReference(field, rdx);
  });
}

void Generator::Arrays() {
  Handle(Opcode::kArraylength);
  pop(rax);
  CheckNotNull(rax);
  mov(eax, ptr[FieldOf(rax, kArrayLengthOffset)]);
  push(rax);
  Next(1);

  // The array is in rsi, its address in rdi, the index in rdx, the value in
  // rcx.
  Label& out_of_bounds = Rarely([this] { CallRuntime("tenon_throw_index"); });
  using Access = std::function<void(const RegExp& element)>;
  const auto access = [&](Opcode opcode, int size, const Access& body) {
    const classfile::OpcodeShape shape = classfile::ShapeOf(opcode);
    Handle(opcode);
    for (int i = 2; i < shape.pops; ++i) pop(rcx);
    pop(rdx);
    pop(rsi);
    mov(edx, edx);
    CheckNotNull(rsi);
    lea(rdi, ptr[FieldOf(rsi, 0)]);
    cmp(edx, ptr[rdi + kArrayLengthOffset]);
    jae(out_of_bounds);
    body(rdi + rdx * size + ArrayBaseOffset(size));
    for (int i = 0; i < shape.pushes; ++i) push(rcx);
    Next(1);
  };
  for (const Opcode opcode : {Opcode::kIaload, Opcode::kFaload}) {
    access(opcode, 4, [this](auto& element) { mov(ecx, ptr[element]); });
  }
  for (const Opcode opcode : {Opcode::kLaload, Opcode::kDaload}) {
    access(opcode, 8, [this](auto& element) { mov(rcx, ptr[element]); });
  }
  access(Opcode::kAaload, HeapSlotSize(),
         [this](auto& e) { LoadReference(rcx, e); });
  access(Opcode::kBaload, 1, [this](auto& e) { movsx(ecx, byte[e]); });
  access(Opcode::kCaload, 2, [this](auto& e) { movzx(ecx, word[e]); });
  access(Opcode::kSaload, 2, [this](auto& e) { movsx(ecx, word[e]); });

  for (const Opcode opcode : {Opcode::kIastore, Opcode::kFastore}) {
    access(opcode, 4, [this](auto& element) { mov(ptr[element], ecx); });
  }
  for (const Opcode opcode : {Opcode::kLastore, Opcode::kDastore}) {
    access(opcode, 8, [this](auto& element) { mov(ptr[element], rcx); });
  }
  for (const Opcode opcode : {Opcode::kCastore, Opcode::kSastore}) {
    access(opcode, 2, [this](auto& element) { mov(ptr[element], cx); });
  }
  access(Opcode::kBastore, 1, [this](auto& element) {
    LoadClassIndex(eax, rsi);
    LoadClassAt(rax);
    mov(rax, ptr[rax + offsetof(Class, component)]);
    mov(esi, ecx);
    and_(esi, 1);
    cmp(byte[rax + offsetof(Class, type)],
        static_cast<int>(BasicType::kBoolean));
    cmove(ecx, esi);
    mov(ptr[element], cl);
  });
  access(Opcode::kAastore, HeapSlotSize(), [this](auto& element) {
    ArrayStoreCheck();
    StoreReference(element, rcx);
  });
}

void Generator::ArrayStoreCheck() {
  Label allowed;
  test(rcx, rcx);
  jz(allowed);
  LoadClassIndex(r10d, rsi);
  LoadClassAt(r10);
  mov(r10, ptr[r10 + offsetof(Class, component)]);
  cmp(byte[r10 + offsetof(Class, depth)], 0);  // Object
  je(allowed);
  LoadClassIndex(eax, rcx);
  LoadClassAt(rax);
  call(is_subtype_);
  jne(Rarely([this] {
    mov(rsi, rcx);
    CallRuntime("tenon_throw_array_store");
  }));
  L(allowed);
}

void Generator::Allocation() {
  Handle(Quick::kNew);
  movzx(eax, word[r13 + 1]);
  mov(rcx, ptr[CodeField(offsetof(MethodCode, resolved_slots))]);
  mov(rcx, ptr[rcx + rax * 8]);
  mov(rax, ptr[ThreadField(heap::kAllocationTopOffset)]);
  mov(edx, ptr[rcx + offsetof(Class, shape) + offsetof(Shape, size)]);
  add(rdx, rax);
  cmp(rdx, ptr[ThreadField(heap::kAllocationEndOffset)]);
  ja(execute_slowly_);
  mov(ptr[ThreadField(heap::kAllocationTopOffset)], rdx);
  mov(ecx, ptr[rcx + offsetof(Class, index)]);
  shl(rcx, Header::kClassShift);
  mov(ptr[r12 + rax], rcx);
  shr(rax, heap::kWordShift);
  push(rax);
  Next(3);

  const auto new_array = [this](Opcode opcode, const char* function) {
    const int length = classfile::ShapeOf(opcode).length;
    Handle(opcode);
    movzx(esi, length == 2 ? byte[r13 + 1] : word[r13 + 1]);
    pop(rdx);
    CallRuntime(function);
    push(rax);
    Next(length);
  };
  new_array(Opcode::kNewarray, "tenon_new_primitive_array");
  new_array(Opcode::kAnewarray, "tenon_new_reference_array");

  Label& done = NewLabel();
  Handle(Quick::kInitObject);
  pop(rsi);
  LoadClassIndex(eax, rsi);
  LoadClassAt(rax);
  cmp(byte[rax + offsetof(Class, has_finalizer)], 0);
  jne(Rarely([this, &done] {
    CallRuntime("tenon_register_finalizer");
    jmp(done);
  }));
  L(done);
  Next(3);
}

void Generator::ProfileClass() {
  constexpr int kStaleMargin = 16;
  Label& counted = NewLabel();
  const auto seen = [this](int i) {
    return dword[rcx + offsetof(Site, seen_classes) + i * sizeof(uint32_t)];
  };
  const auto count = [this](int i) {
    const Xbyak::Address counter =
        word[rcx + offsetof(Site, counts) + i * sizeof(uint16_t)];
    // A count that has stopped is only read, so threads can share its line.
    Label full;
    cmp(counter, -1);
    je(full);
    inc(counter);
    L(full);
  };
  cmp(eax, seen(0));
  jne(Rarely([=, this, &counted] {
    for (const int i : {0, 1}) {
      Label other;
      Label same;
      cmp(eax, seen(i));
      je(same);
      cmp(seen(i), 0);
      jne(other);
      mov(seen(i), eax);
      L(same);
      count(i);
      jmp(counted);
      L(other);
    }
    count(2);
    // The first classes to come are often those of the VM's start. One that the
    // others have left far behind gives up its place.
    const auto counter = [this](int i) {
      return word[rcx + offsetof(Site, counts) + i * sizeof(uint16_t)];
    };
    for (const int i : {1, 0}) {
      Label stays;
      movzx(r10d, counter(i));
      lea(r10d, ptr[r10 * 4 + kStaleMargin]);
      movzx(r11d, counter(2));
      cmp(r11d, r10d);
      jb(stays);
      mov(seen(i), eax);
      shr(r11d, 2);
      mov(counter(i), r11w);
      sub(counter(2), r11w);
      jmp(counted);
      L(stays);
    }
    jmp(counted);
  }));
  count(0);
  L(counted);
}

void Generator::TypeCheck(Opcode opcode) {
  const bool is_cast = opcode == Opcode::kCheckcast;
  Label& start = NewLabel();
  Handle(opcode);
  L(start);
  mov(rsi, ptr[rsp]);
  test(rsi, rsi);
  // Null is also the result that instanceof gives for it.
  jz(Rarely([this] {
    mov(rax, ptr[CodeField(offsetof(MethodCode, profile_distance))]);
    or_(byte[r13 + rax], MethodCode::kSawNull);
    Next(3);
  }));
  LoadSite();
  mov(rdx, ptr[rcx + offsetof(Site, klass)]);
  test(rdx, rdx);
  jz(Rarely([this, &start] {
    CallRuntime("tenon_link_type");
    jmp(start);
  }));
  LoadClassIndex(eax, rsi);
  ProfileClass();
  LoadClassAt(rax);

  Label decided;
  cmp(rax, rdx);
  je(decided);
  mov(r10, rdx);
  call(is_subtype_);
  L(decided);
  if (is_cast) {
    jne(Rarely([this] { CallRuntime("tenon_throw_class_cast"); }));
  } else {
    sete(al);
    movzx(eax, al);
    mov(ptr[rsp], rax);
  }
  Next(3);
}

void Generator::Lock() {
  Label& locked = NewLabel();
  Label& slow = Rarely([this, &locked] {
    CallRuntime("tenon_lock");
    jmp(locked);
  });
  mov(rcx, ptr[ThreadField(kLocksTop)]);
  cmp(rcx, ptr[ThreadField(kLocksEnd)]);
  je(slow);
  lock();
  bts(dword[FieldOf(rsi, 0)], Header::kLockedBit);
  jc(slow);
  mov(ptr[rcx], rsi);
  mov(dword[rcx + offsetof(LockStack::Entry, recursive)], 0);
  add(rcx, kLockEntry);
  mov(ptr[ThreadField(kLocksTop)], rcx);
  L(locked);
  inc(qword[rbp + Frame::kLockCountOffset]);
}

void Generator::UnlockNewest() {
  Label& unlocked = NewLabel();
  dec(qword[rbp + Frame::kLockCountOffset]);
  mov(rcx, ptr[ThreadField(kLocksTop)]);
  sub(rcx, kLockEntry);
  mov(ptr[ThreadField(kLocksTop)], rcx);
  cmp(dword[rcx + offsetof(LockStack::Entry, recursive)], 0);
  jne(unlocked);
  mov(rsi, ptr[rcx]);
  lock();
  btr(dword[FieldOf(rsi, 0)], Header::kLockedBit);
  test(byte[FieldOf(rsi, 0)], Header::kContended);
  jnz(Rarely([this, &unlocked] {
    CallRuntime("tenon_wake_contender");
    jmp(unlocked);
  }));
  L(unlocked);
}

void Generator::Monitors() {
  Handle(Opcode::kMonitorenter);
  pop(rsi);
  CheckNotNull(rsi);
  Lock();
  Next(1);

  Label& out_of_order = Rarely([this] {
    CallRuntime("tenon_unlock");
    Next(1);
  });
  Handle(Opcode::kMonitorexit);
  pop(rsi);
  CheckNotNull(rsi);
  cmp(qword[rbp + Frame::kLockCountOffset], 0);
  je(out_of_order);
  mov(rcx, ptr[ThreadField(kLocksTop)]);
  cmp(rsi, ptr[rcx - kLockEntry]);
  jne(out_of_order);
  UnlockNewest();
  Next(1);
}

}  // namespace tenon::vm
