#include "vm/invoke/constants.h"

#include "base/check.h"
#include "vm/classes/resolution.h"
#include "vm/classes/resolve_once.h"
#include "vm/invoke/linkage.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"

namespace tenon::vm {
namespace {

using classfile::Tag;

Ref MakeObjectConstant(Thread& thread, Class* holder, uint16_t index) {
  const classfile::ConstantPool& pool = holder->pool();
  switch (pool.TagAt(index)) {
    case Tag::kString:
      return InternString(thread, pool.StringAt(index));
    case Tag::kMethodType:
      return MakeMethodType(thread, holder, pool.MethodTypeAt(index));
    case Tag::kMethodHandle:
      return MakeMethodHandleConstant(thread, holder, index);
    case Tag::kDynamic:
      // It may be among its own bootstrap arguments.
      if (!CheckStack(thread)) return nullptr;
      return MakeDynamicConstant(thread, holder, index);
    default:
      TENON_UNREACHABLE();
  }
}

}  // namespace

Ref ResolveConstant(Thread& thread, Class* holder, uint16_t index) {
  const classfile::ConstantPool& pool = holder->pool();
  switch (pool.TagAt(index)) {
    case Tag::kInteger:
      return Box(thread, BasicType::kInt, Slot::Of(pool.IntegerAt(index)));
    case Tag::kFloat:
      return Box(thread, BasicType::kFloat, Slot::Of(pool.FloatAt(index)));
    case Tag::kLong:
      return Box(thread, BasicType::kLong, Slot::Of(pool.LongAt(index)));
    case Tag::kDouble:
      return Box(thread, BasicType::kDouble, Slot::Of(pool.DoubleAt(index)));
    case Tag::kClass: {
      const Class* klass = ResolveClass(thread, holder, index);
      return klass != nullptr ? MirrorOf(klass) : nullptr;
    }
    default:
      break;
  }
  const Root* root = ResolveOnce<Root>(thread, holder, index, [&]() -> Root* {
    const Ref value = MakeObjectConstant(thread, holder, index);
    return thread.has_exception() ? nullptr : holder->group->Keep(value);
  });
  return root != nullptr ? root->Get() : nullptr;
}

}  // namespace tenon::vm
