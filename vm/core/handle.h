// How C++ holds an object across a safepoint.

#ifndef TENON_VM_CORE_HANDLE_H_
#define TENON_VM_CORE_HANDLE_H_

#include <cstddef>

#include "base/check.h"
#include "vm/core/thread.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// Borrows a place that the collector keeps up to date: a Local, an argument of
// a native method, or a JNI local reference. It is the type for parameters.
class Handle {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  Handle(std::nullptr_t) : place_(&kNull) {}
  explicit Handle(const Ref* place) : place_(place) {}

  Ref operator*() const { return *place_; }
  const Ref* operator->() const { return place_; }
  explicit operator bool() const { return static_cast<bool>(*place_); }

 private:
  static constexpr Ref kNull = nullptr;

  const Ref* place_;
};

// A variable on the C++ stack that is a root.
class Local {
 public:
  explicit Local(Thread& thread, Ref value = nullptr)
      : value_(value), head_(thread.locals), previous_(thread.locals) {
    head_ = this;
  }
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  // It is nearly always the newest. But a temporary in the initialiser of
  // another Local is made before that one and destroyed while it lives.
  ~Local() {
    Local** link = &head_;
    while (*link != this) link = &(*link)->previous_;
    *link = previous_;
  }

  Local& operator=(Ref value) {
    value_ = value;
    return *this;
  }
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator Handle() const { return Handle(&value_); }
  Ref operator*() const { return value_; }
  const Ref* operator->() const { return &value_; }
  explicit operator bool() const { return static_cast<bool>(value_); }

 private:
  friend struct Thread;

  Ref value_;
  Local*& head_;
  Local* previous_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_HANDLE_H_
