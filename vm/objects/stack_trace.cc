// A Throwable's backtrace has one word for each frame, so that taking it costs
// a walk and an allocation. Names and line numbers are looked up only if Java
// asks for the elements.

#include "vm/objects/stack_trace.h"

#include <algorithm>
#include <array>

#include "modules/module_entry.h"
#include "vm/core/loader.h"
#include "vm/core/method_code.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/strings.h"
#include "vm/settings/options.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm {
namespace {

constinit KnownField<Ref> stack_trace("java/lang/Throwable", "stackTrace");

constexpr char kElement[] = "java/lang/StackTraceElement";
constinit KnownClass element_class(kElement);
constinit KnownField<Ref> element_mirror(kElement, "declaringClassObject");
constinit KnownField<Ref> element_loader_name(kElement, "classLoaderName");
constinit KnownField<Ref> element_module_name(kElement, "moduleName");
constinit KnownField<Ref> element_module_version(kElement, "moduleVersion");
constinit KnownField<Ref> element_class_name(kElement, "declaringClass");
constinit KnownField<Ref> element_method_name(kElement, "methodName");
constinit KnownField<Ref> element_file_name(kElement, "fileName");
constinit KnownField<int32_t> element_line(kElement, "lineNumber");

constinit KnownField<Ref> loader_name("java/lang/ClassLoader", "name");

//   63  48 47      2   1        0
//  | bci  | address | native | a hidden frame was left out above it |
//
// The address is a native method's Method, and any other's MethodCode, which
// stays with the bytecode that ran if the class is redefined.
class PackedFrame {
 public:
  PackedFrame() = default;
  PackedFrame(JavaFrame frame, bool below_hidden) {
    const Address code(frame.method->code.load(std::memory_order_relaxed));
    bits_ = uint64_t{frame.bci} << kBciShift |
            (below_hidden ? kBelowHidden : 0) |
            (code.is_null() ? Address(frame.method).value() | kNative
                            : code.value());
  }

  JavaFrame Unpack() const {
    const Address address(bits_ & Backtrace::kAddressMask);
    return {(bits_ & kNative) != 0 ? address.As<Method>()
                                   : address.As<MethodCode>()->method,
            static_cast<uint32_t>(bits_ >> kBciShift)};
  }
  bool is_below_hidden() const { return (bits_ & kBelowHidden) != 0; }

 private:
  static constexpr int kBciShift = 48;
  static constexpr uint64_t kBelowHidden = 1;
  static constexpr uint64_t kNative = 2;

  uint64_t bits_;
};

// A trace begins where the exception was asked for, below the frames of its own
// fillInStackTrace methods and constructors.
size_t Capture(Thread& thread, const Class* thrown,
               std::span<PackedFrame> trace) {
  JavaFrames frames = JavaFrames::OfCurrent(thread);
  JavaFrame frame;
  bool more = frames.Next(frame);
  for (const std::string_view name : {"fillInStackTrace", "<init>"}) {
    while (more && frame.method->name->view() == name &&
           thrown->IsSubtypeOf(frame.method->holder)) {
      more = frames.Next(frame);
    }
  }
  size_t depth = 0;
  bool below_hidden = false;
  for (; more && depth < trace.size(); more = frames.Next(frame)) {
    const bool hidden = frame.method->IsHidden();
    if (!hidden) trace[depth++] = PackedFrame(frame, below_hidden);
    below_hidden = hidden;
  }
  return depth;
}

size_t DepthLimit() {
  const Options& all = options();
  if (!all.stack_traces) return 0;
  return all.stack_trace_depth == 0 ? SIZE_MAX : all.stack_trace_depth;
}

std::span<PackedFrame> FramesIn(Ref trace) {
  return Backtrace(trace).frames().Elements<PackedFrame>();
}

// Visits the group of each run of frames that can be unloaded.
template <typename Visit>
void ForEachUnloadable(std::span<const PackedFrame> frames,
                       const Visit& visit) {
  const ClassGroup* previous = nullptr;
  for (const PackedFrame frame : frames) {
    const Class* holder = frame.Unpack().method->holder;
    if (holder->shape.is_unloadable && holder->group != previous) {
      previous = holder->group;
      visit(*previous);
    }
  }
}

void Attach(Ref throwable, Ref trace, size_t depth) {
  int32_t anchors = 0;
  ForEachUnloadable(FramesIn(trace).first(depth), [&](const ClassGroup& group) {
    Backtrace(trace).SetAnchor(anchors++, group.anchor.load()->Get());
  });
  known::backtrace.Set(throwable, trace);
  known::backtrace_depth.Set(throwable, static_cast<int32_t>(depth));
}

int32_t LineOf(JavaFrame frame) {
  constexpr int32_t kNativeLine = -2;
  if (frame.method->Is(classfile::kAccNative)) return kNativeLine;
  const classfile::Code* code = frame.method->info->code;
  return code != nullptr ? code->LineAt(frame.bci) : -1;
}

Ref NameOfClass(Thread& thread, const Class* klass) {
  if (const Ref cached = known::class_name.Get(MirrorOf(klass))) return cached;
  const Ref name = InternString(thread, klass->ExternalName());
  if (name) known::class_name.Set(MirrorOf(klass), name);
  return name;
}

}  // namespace

void FillInStackTrace(Thread& thread, Handle throwable) {
  // A spare OutOfMemoryError comes with an unused array.
  if (const Ref room = known::backtrace.Get(*throwable);
      room && !FramesIn(room).empty() &&
      known::backtrace_depth.Get(*throwable) == 0) {
    return Attach(*throwable, room,
                  Capture(thread, throwable->klass(), FramesIn(room)));
  }
  known::backtrace.Set(*throwable, nullptr);
  known::backtrace_depth.Set(*throwable, 0);
  const size_t limit = DepthLimit();
  std::array<PackedFrame, kMaxStackTraceDepth> usual;
  std::vector<PackedFrame> deeper;
  std::span frames(usual.data(), std::min(limit, usual.size()));
  size_t found = Capture(thread, throwable->klass(), frames);
  while (found == frames.size() && found < limit) {
    deeper.resize(std::min(limit, 4 * found));
    frames = deeper;
    found = Capture(thread, throwable->klass(), frames);
  }
  const auto depth = static_cast<int32_t>(found);
  const Local pending(thread, thread.TakeException());
  int32_t anchors = 0;
  ForEachUnloadable(frames.first(depth),
                    [&anchors](const ClassGroup& /*group*/) { ++anchors; });
  const Ref trace = Backtrace::New(thread, depth, anchors);
  thread.exception = *pending;
  if (!trace) return;
  std::copy_n(frames.begin(), depth, FramesIn(trace).begin());
  Attach(*throwable, trace, depth);
}

void DetachStackTrace(Thread& thread, Handle throwable) {
  const Local trace(thread, known::backtrace.Get(*throwable));
  if (!trace || !Backtrace(*trace).has_anchors()) return;
  std::vector<JavaFrame> frames;
  for (const PackedFrame frame :
       FramesIn(*trace).first(known::backtrace_depth.Get(*throwable))) {
    frames.push_back(frame.Unpack());
  }
  known::backtrace.Set(*throwable, nullptr);
  known::backtrace_depth.Set(*throwable, 0);
  const Ref elements = NewStackTrace(thread, frames);
  thread.exception = nullptr;
  if (!elements) return;
  for (int32_t i = 0; i < elements.length(); ++i) {
    element_mirror.Set(ElementAt(elements, i), nullptr);
  }
  stack_trace.Set(*throwable, elements);
}

std::optional<JavaFrame> OriginOf(Ref throwable) {
  const Ref trace = known::backtrace.Get(throwable);
  if (!trace || known::backtrace_depth.Get(throwable) == 0) return std::nullopt;
  const PackedFrame top = FramesIn(trace).front();
  if (top.is_below_hidden()) return std::nullopt;
  return top.Unpack();
}

void HeldFrames::Add(JavaFrame frame) {
  frames_.push_back(frame);
  if (ClassGroup* group = frame.method->holder->group; group->is_unloadable) {
    pins_.emplace_back(*group);
  }
}

Ref NewStackTrace(Thread& thread, std::span<const JavaFrame> frames) {
  return NewFilledArray(
      thread, element_class, frames.size(), [&](size_t i) -> Ref {
        const Local element(thread,
                            ObjectBuilder(thread, element_class).Finish());
        if (element) FillStackTraceElement(thread, element, frames[i]);
        return *element;
      });
}

bool FillStackTraceElement(Thread& thread, Handle element, JavaFrame frame) {
  const Class* holder = frame.method->holder;
  element_mirror.Set(*element, MirrorOf(holder));
  element_line.Set(*element, LineOf(frame));
  if (const Ref loader = holder->loader->java_object()) {
    element_loader_name.Set(*element, loader_name.Get(loader));
  }
  const auto set = [&](KnownField<Ref>& field, Ref text) {
    field.Set(*element, text);
    return !thread.has_exception();
  };
  const auto text_of = [&](const Symbol* symbol) {
    return symbol != nullptr ? InternString(thread, symbol->view()) : nullptr;
  };
  return set(element_class_name, NameOfClass(thread, holder)) &&
         set(element_method_name, text_of(frame.method->name)) &&
         set(element_module_name, text_of(holder->module()->name())) &&
         set(element_module_version, text_of(holder->module()->version())) &&
         set(element_file_name,
             InternUtf8At(thread, holder, holder->file->source_file_index));
}

bool IsCallForwarder(const Method* method) {
  if (method->Has(VmAnnotation::kLambdaFormCompiled)) return true;
  const Class* holder = method->holder;
  if (!holder->loader->is_boot()) return false;
  if (holder->name->view() == "java/lang/reflect/Method") {
    return method->name->view() == "invoke";
  }
  return holder->super != nullptr &&
         holder->super->name->view() ==
             "jdk/internal/reflect/MethodAccessorImpl";
}

void FillStackTraceElements(Thread& thread, Handle elements, Handle trace,
                            int32_t depth) {
  Local element(thread);
  for (int32_t i = 0; i < depth; ++i) {
    element = ElementAt(*elements, i);
    if (!FillStackTraceElement(thread, element, FramesIn(*trace)[i].Unpack())) {
      return;
    }
  }
}

}  // namespace tenon::vm
