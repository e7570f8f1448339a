#include "vm/recorder/java_events.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/mutex.h"
#include "classfile/big_endian.h"
#include "vm/agents/changed_file.h"
#include "vm/agents/redefinition.h"
#include "vm/classes/event_classes.h"
#include "vm/classes/events.h"
#include "vm/classes/initialization.h"
#include "vm/core/class_table.h"
#include "vm/core/string_chars.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"
#include "vm/settings/messages.h"

namespace tenon::vm::recorder {
namespace {

using classfile::ByteSpan;

constinit KnownClass public_event("jdk/jfr/Event");
constinit KnownMethod register_event("jdk/jfr/FlightRecorder", "register",
                                     "(Ljava/lang/Class;)V");
constinit KnownMethod write_code("jdk/jfr/internal/JVMUpcalls", "onRetransform",
                                 "(JZZLjava/lang/Class;[B)[B");
constinit KnownMethod new_list("java/util/ArrayList", "<init>", "()V");
constinit KnownMethod add_to_list("java/util/ArrayList", "add",
                                  "(Ljava/lang/Object;)Z");

// The VM's own types have those below.
constexpr int64_t kFirstTypeId = 500;

constinit Mutex ids_mutex;
constinit std::unordered_map<const Class*, int64_t>* type_ids
    TENON_GUARDED_BY(ids_mutex) = nullptr;
constinit int64_t next_type_id TENON_GUARDED_BY(ids_mutex) = kFirstTypeId;
constinit std::atomic<int64_t> unloaded_count = 0;
constinit std::atomic<bool> has_caught_up = false;

// Null if the class cannot be recorded.
const Field* ConfigurationOf(const Class* klass) {
  if (!IsEventClass(klass)) return nullptr;
  const auto found = std::ranges::find_if(klass->fields, [](const Field& f) {
    return f.is_static() && f.Is(classfile::kAccSynthetic) &&
           f.type == BasicType::kReference &&
           f.name->view() == kEventConfiguration;
  });
  return found != klass->fields.end() ? &*found : nullptr;
}

// Finds @Registered among annotations, which nothing has checked.
class AnnotationReader {
 public:
  explicit AnnotationReader(const Class& klass)
      : pool_(klass.pool()), rest_(klass.file->reflection().annotations) {}

  std::optional<bool> FindRegistered() {
    for (uint16_t left = Take(2); left > 0 && !rest_.empty(); --left) {
      const uint16_t type = Take(2);
      if (pool_.TagAt(type) != classfile::Tag::kUtf8 ||
          pool_.Utf8At(type) != "Ljdk/jfr/Registered;") {
        SkipElements(0);
        continue;
      }
      if (Take(2) == 0) return true;
      Take(2);  // The element's name,
      Take(1);  // and its tag.
      const uint16_t value = Take(2);
      return pool_.TagAt(value) != classfile::Tag::kInteger ||
             pool_.IntegerAt(value) != 0;
    }
    return std::nullopt;
  }

 private:
  static constexpr int kDeepest = 64;

  uint16_t Take(size_t size) {
    if (rest_.size() < size) {
      rest_ = {};
      return 0;
    }
    const uint16_t value =
        size == 1 ? rest_[0] : classfile::ReadU2(rest_.data());
    rest_ = rest_.subspan(size);
    return value;
  }

  void SkipElements(int depth) {
    for (uint16_t left = Take(2); left > 0 && !rest_.empty(); --left) {
      Take(2);
      SkipValue(depth);
    }
  }

  void SkipValue(int depth) {
    if (depth > kDeepest) rest_ = {};
    const uint16_t tag = Take(1);
    uint16_t operand = Take(2);
    if (tag == 'e') Take(2);
    if (tag == '@') SkipElements(depth + 1);
    while (tag == '[' && operand-- > 0 && !rest_.empty()) SkipValue(depth + 1);
  }

  const classfile::ConstantPool& pool_;
  ByteSpan rest_;
};

bool RegistersItself(const Class* klass) {
  if (ConfigurationOf(klass) == nullptr) return false;
  const Class* base = public_event.IfLoaded();
  if (base == nullptr || !klass->IsSubclassOf(base)) return false;
  for (; klass != base; klass = klass->super) {
    if (const auto wish = AnnotationReader(*klass).FindRegistered()) {
      return *wish;
    }
  }
  return true;
}

void Register(Thread& thread, Class* klass) {
  if (!RegistersItself(klass)) return;
  const Local mirror(thread, MirrorOf(klass));
  register_event.Call(thread, mirror);
  if (const Ref problem = thread.TakeException()) {
    const Ref message = known::throwable_message.Get(problem);
    Print(
        stderr, "Tenon warning: the event %s is not registered: %s\n",
        klass->ExternalName().c_str(),
        (message ? ToUtf8(message) : problem.klass()->ExternalName()).c_str());
  }
}

// Those whose initialisation has begun. `visit` may reach a safepoint.
void ForEachEventClass(FunctionRef<void(Class*)> visit) {
  std::vector<std::pair<Class*, GroupPin>> found;
  ForEachLoadedClass([&](Class* klass) {
    if (klass->state >= ClassState::kInitializing &&
        ConfigurationOf(klass) != nullptr && Revive(*klass->group)) {
      found.emplace_back(klass, GroupPin(*klass->group));
    }
  });
  for (const auto& [klass, pin] : found) visit(klass);
}

void CatchUp(Thread& thread) {
  if (has_caught_up.exchange(true)) return;
  class_events.initializing.Listen(Register);
  ForEachEventClass([&](Class* klass) { Register(thread, klass); });
}

ByteSpan SpanOf(const std::string& bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

// Empty if it stays as it is, or this throws.
std::string Instrumented(Thread& thread, Class* klass) {
  const agents::ChangedFile* changed = agents::ChangedFile::Of(*klass);
  const std::string original = changed != nullptr
                                   ? changed->BytesToRetransform()
                                   : klass->file->OriginalBytes();
  const Local before(thread, NewByteArray(thread, SpanOf(original)));
  if (!before) return "";
  const Local mirror(thread, MirrorOf(klass));
  const Ref after = write_code.Call<Ref>(thread, TypeIdOfClass(thread, klass),
                                         false, false, mirror, before);
  if (!after || after == *before) return "";
  return {after.Elements<char>().data(), after.Elements<char>().size()};
}

}  // namespace

Ref GetAllEventClasses(Thread& thread) {
  CatchUp(thread);
  const Local list(thread, new_list.New(thread));
  ForEachEventClass([&](Class* klass) {
    if (thread.has_exception()) return;
    const Local mirror(thread, MirrorOf(klass));
    add_to_list.Call<bool>(thread, list, mirror);
  });
  return *list;
}

int64_t CountUnloadedEventClasses(Thread& /*thread*/) { return unloaded_count; }

bool IsExcludedClass(Thread& /*thread*/, Class* klass) {
  return !klass->Is(classfile::kAccAbstract) &&
         ConfigurationOf(klass) == nullptr;
}

Ref GetConfiguration(Thread& thread, Class* klass) {
  CatchUp(thread);
  const Field* field = ConfigurationOf(klass);
  // Java counts on this to have the class register itself.
  if (field == nullptr || !InitializeClass(thread, klass)) return nullptr;
  return LoadValue(MirrorOf(klass), field->offset, field->type).As<Ref>();
}

bool SetConfiguration(Thread& /*thread*/, Class* klass, Ref configuration) {
  const Field* field = ConfigurationOf(klass);
  if (field == nullptr) return false;
  StoreValue(MirrorOf(klass), field->offset, field->type,
             Slot::Of(configuration));
  return true;
}

int64_t TypeIdOfClass(Thread& /*thread*/, Class* klass) {
  const MutexLock lock(ids_mutex);
  if (type_ids == nullptr) {
    type_ids = new std::unordered_map<const Class*, int64_t>;
  }
  int64_t& id = (*type_ids)[klass];
  if (id == 0) id = next_type_id++;
  return id;
}

void InstrumentClasses(Thread& thread, Handle classes) {
  std::deque<std::string> files;
  std::vector<agents::Redefinition> requests;
  for (int32_t i = 0; i < classes->length(); ++i) {
    Class* klass = ClassOfMirror(ElementAt(*classes, i));
    const std::string& file = files.emplace_back(Instrumented(thread, klass));
    if (thread.has_exception()) return;
    if (!file.empty()) requests.push_back({klass, SpanOf(file)});
  }
  if (requests.empty()) return;
  if (const jvmtiError error = agents::Redefine(thread, requests);
      error != JVMTI_ERROR_NONE && !thread.has_exception()) {
    ThrowFormatted(thread, Throwable::kInternalError,
                   "an event class could not be redefined (JVMTI's error %d)",
                   error);
  }
}

void ForgetTypeId(const Class& klass) {
  const MutexLock lock(ids_mutex);
  if (type_ids != nullptr && type_ids->erase(&klass) != 0) ++unloaded_count;
}

}  // namespace tenon::vm::recorder
