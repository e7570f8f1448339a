// jdk.internal.reflect.ConstantPool, through which annotations are decoded.
// Each method is given the class that owns the pool.

#include <algorithm>
#include <initializer_list>

#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/resolution.h"
#include "vm/core/symbols.h"
#include "vm/natives/tables.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/reflection/reflection.h"

namespace tenon::vm {
namespace {

using classfile::ConstantPool;
using classfile::Tag;

enum class Loading : uint8_t { kLoad, kOnlyIfLoaded };

bool CheckBounds(Thread& thread, const Class* owner, int32_t index) {
  if (index >= 0 && index < owner->pool().size()) return true;
  return Throw(thread, Throwable::kIllegalArgumentException,
               "Constant pool index out of bounds");
}

template <Tag... tags>
bool Check(Thread& thread, const Class* owner, int32_t index) {
  if (!CheckBounds(thread, owner, index)) return false;
  if (((owner->pool().TagAt(index) == tags) || ...)) return true;
  return Throw(thread, Throwable::kIllegalArgumentException,
               "Wrong type at constant pool index");
}

constexpr auto kCheckMember =
    Check<Tag::kFieldRef, Tag::kMethodRef, Tag::kInterfaceMethodRef>;

int32_t GetSize(Thread& /*thread*/, Ref /*self*/, Class* owner) {
  return owner->pool().size();
}

int8_t GetTag(Thread& thread, Ref /*self*/, Class* owner, int32_t index) {
  if (!CheckBounds(thread, owner, index)) return 0;
  return static_cast<int8_t>(owner->pool().TagAt(index));
}

template <Tag tag, auto read>
auto GetNumber(Thread& thread, Ref /*self*/, Class* owner, int32_t index) {
  return Check<tag>(thread, owner, index) ? (owner->pool().*read)(index) : 0;
}

template <Tag tag, auto read>
Ref GetText(Thread& thread, Ref /*self*/, Class* owner, int32_t index) {
  if (!Check<tag>(thread, owner, index)) return nullptr;
  return InternString(thread, (owner->pool().*read)(index));
}

Class* ClassAt(Thread& thread, Class* owner, uint16_t index, Loading loading) {
  if (loading == Loading::kLoad) return ResolveClass(thread, owner, index);
  return FindLoadedClass(owner->loader, owner->pool().ClassNameAt(index));
}

template <Loading loading>
Class* GetClass(Thread& thread, Ref /*self*/, Class* owner, int32_t index) {
  if (!Check<Tag::kClass>(thread, owner, index)) return nullptr;
  return ClassAt(thread, owner, static_cast<uint16_t>(index), loading);
}

template <Loading loading>
Ref GetMethod(Thread& thread, Ref /*self*/, Class* owner, int32_t index) {
  if (!Check<Tag::kMethodRef, Tag::kInterfaceMethodRef>(thread, owner, index)) {
    return nullptr;
  }
  const auto [class_index, name, descriptor] = owner->pool().MemberRefAt(index);
  Class* named = ClassAt(thread, owner, class_index, loading);
  if (named == nullptr) return nullptr;
  Method* method = FindMethod(named, Hold(name), Hold(descriptor));
  if (method == nullptr) {
    return Throw(thread, Throwable::kNoSuchMethodError, name);
  }
  return NewReflectedMethod(thread, method);
}

template <Loading loading>
Ref GetField(Thread& thread, Ref /*self*/, Class* owner, int32_t index) {
  if (!Check<Tag::kFieldRef>(thread, owner, index)) return nullptr;
  const auto [class_index, name, descriptor] = owner->pool().MemberRefAt(index);
  Class* named = ClassAt(thread, owner, class_index, loading);
  if (named == nullptr) return nullptr;
  Field* field = FindField(named, Hold(name), Hold(descriptor));
  if (field == nullptr) {
    return Throw(thread, Throwable::kNoSuchFieldError, name);
  }
  return NewReflectedField(thread, field);
}

Ref GetMemberInfo(Thread& thread, Ref /*self*/, Class* owner, int32_t index) {
  if (!kCheckMember(thread, owner, index)) return nullptr;
  const auto [class_index, name, descriptor] = owner->pool().MemberRefAt(index);
  return NewStringArray(
      thread, {{owner->pool().ClassNameAt(class_index), name, descriptor}});
}

int32_t GetClassIndex(Thread& thread, Ref /*self*/, Class* owner,
                      int32_t index) {
  return kCheckMember(thread, owner, index) ? owner->pool().FirstOperand(index)
                                            : 0;
}

int32_t GetNameAndTypeIndex(Thread& thread, Ref /*self*/, Class* owner,
                            int32_t index) {
  return Check<Tag::kFieldRef, Tag::kMethodRef, Tag::kInterfaceMethodRef,
               Tag::kInvokeDynamic>(thread, owner, index)
             ? owner->pool().SecondOperand(index)
             : 0;
}

Ref GetNameAndType(Thread& thread, Ref /*self*/, Class* owner, int32_t index) {
  if (!Check<Tag::kNameAndType>(thread, owner, index)) return nullptr;
  const auto [name, descriptor] = owner->pool().NameAndTypeAt(index);
  const std::string_view texts[] = {name, descriptor};
  return NewStringArray(thread, texts);
}

constexpr NativeEntry kConstantPool[] = {
    {"getSize0", kNative<GetSize>},
    {"getTagAt0", kNative<GetTag>},
    {"getIntAt0", kNative<GetNumber<Tag::kInteger, &ConstantPool::IntegerAt>>},
    {"getLongAt0", kNative<GetNumber<Tag::kLong, &ConstantPool::LongAt>>},
    {"getFloatAt0", kNative<GetNumber<Tag::kFloat, &ConstantPool::FloatAt>>},
    {"getDoubleAt0", kNative<GetNumber<Tag::kDouble, &ConstantPool::DoubleAt>>},
    {"getStringAt0", kNative<GetText<Tag::kString, &ConstantPool::StringAt>>},
    {"getUTF8At0", kNative<GetText<Tag::kUtf8, &ConstantPool::Utf8At>>},
    {"getClassAt0", kNative<GetClass<Loading::kLoad>>},
    {"getClassAtIfLoaded0", kNative<GetClass<Loading::kOnlyIfLoaded>>},
    {"getMethodAt0", kNative<GetMethod<Loading::kLoad>>},
    {"getMethodAtIfLoaded0", kNative<GetMethod<Loading::kOnlyIfLoaded>>},
    {"getFieldAt0", kNative<GetField<Loading::kLoad>>},
    {"getFieldAtIfLoaded0", kNative<GetField<Loading::kOnlyIfLoaded>>},
    {"getMemberRefInfoAt0", kNative<GetMemberInfo>},
    {"getClassRefIndexAt0", kNative<GetClassIndex>},
    {"getNameAndTypeRefIndexAt0", kNative<GetNameAndTypeIndex>},
    {"getNameAndTypeRefInfoAt0", kNative<GetNameAndType>},
};

constexpr NativeClass kClasses[] = {
    {"jdk/internal/reflect/ConstantPool", kConstantPool},
};

}  // namespace

std::span<const NativeClass> ConstantPoolNatives() { return kClasses; }

}  // namespace tenon::vm
