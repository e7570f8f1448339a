// Makes and checks the new versions, while the program runs on.

#include "vm/agents/redefinition.h"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "classfile/parser.h"
#include "vm/agents/changed_file.h"
#include "vm/agents/renumbering.h"
#include "vm/agents/replacement.h"
#include "vm/agents/schema.h"
#include "vm/agents/transformation.h"
#include "vm/classes/event_classes.h"
#include "vm/classes/initialization.h"
#include "vm/classes/metadata_limit.h"
#include "vm/classes/unloading.h"
#include "vm/classes/unseen_classes.h"
#include "vm/classes/verification.h"
#include "vm/core/loader.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"
#include "vm/settings/logs.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"

namespace tenon::vm::agents {
namespace {

using classfile::ByteSpan;
using classfile::ClassFile;

// Keeps other threads from redefining the classes. One lock for all would be
// held while transformers run, and they may wait for anything.
class Claim {
 public:
  Claim(Thread& thread, std::span<const Redefinition> requests)
      : thread_(thread) {
    for (const Redefinition& request : requests) {
      classes_.push_back(request.klass);
    }
    std::ranges::sort(classes_);
    const SafeScope safe(thread);
    MutexLock lock(mutex_);
    while (IsTaken()) released_.Wait(mutex_);
    next_ = std::exchange(all_, this);
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() {
    MutexLock lock(mutex_);
    Claim** link = &all_;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    released_.NotifyAll();
  }

 private:
  bool IsTaken() const {
    for (const Claim* other = all_; other != nullptr; other = other->next_) {
      if (&other->thread_ != &thread_ &&
          std::ranges::any_of(classes_, [other](const Class* klass) {
            return std::ranges::binary_search(other->classes_, klass);
          })) {
        return true;
      }
    }
    return false;
  }

  static constinit inline Mutex mutex_;
  static constinit inline ConditionVariable released_;
  static constinit inline Claim* all_ = nullptr;

  const Thread& thread_;
  std::vector<const Class*> classes_;
  Claim* next_ = nullptr;
};

// libinstrument's exception for these errors has no message.
jvmtiError Fail(const Class& klass, jvmtiError error,
                const std::string& cause) {
  logs.redefinitions.Info("redefine,class,load,exceptions",
                          "%s is not redefined: %s",
                          klass.ExternalName().c_str(), cause.c_str());
  return error;
}

jvmtiError FailWithException(Thread& thread, const Class& klass) {
  const Ref message = known::throwable_message.Get(thread.exception);
  return Fail(klass,
              IsPending(thread, Throwable::kOutOfMemoryError)
                  ? JVMTI_ERROR_OUT_OF_MEMORY
                  : JVMTI_ERROR_FAILS_VERIFICATION,
              thread.exception.klass()->ExternalName() +
                  (message ? ": " + ToUtf8(message) : ""));
}

// For what HotSpot would have done, so it is said unasked.
jvmtiError Refuse(const Class& klass, const std::string& limit) {
  Print(stderr, "Tenon cannot redefine %s: %s\n", klass.ExternalName().c_str(),
        limit.c_str());
  return JVMTI_ERROR_UNMODIFIABLE_CLASS;
}

jvmtiError ErrorFor(classfile::ParseError::Kind kind) {
  switch (kind) {
    case classfile::ParseError::Kind::kUnsupportedClassVersionError:
      return JVMTI_ERROR_UNSUPPORTED_VERSION;
    case classfile::ParseError::Kind::kNoClassDefFoundError:
      return JVMTI_ERROR_NAMES_DONT_MATCH;
    default:
      return JVMTI_ERROR_INVALID_CLASS_FORMAT;
  }
}

// Neither the interpreter nor compiled code ever calls it.
bool FillsObjectConstructor(const Class& klass, const ClassFile& next) {
  if (klass.super != nullptr) return false;
  return next.FindMethod("<init>", "()V")->code->bytecode.size() > 1;
}

jvmtiError Check(Thread& thread, Class& klass, const ClassFile& next) {
  if (const jvmtiError error = CompareSchemas(*klass.file, next)) return error;
  if (FillsObjectConstructor(klass, next)) {
    return Refuse(klass, "its constructor has to stay empty");
  }
  if (!LinkClass(thread, &klass) || !VerifyVersion(thread, &klass, next) ||
      !LetModuleReadAgents(thread, *klass.loader, next.name)) {
    return FailWithException(thread, klass);
  }
  return JVMTI_ERROR_NONE;
}

std::string OriginalOf(const Class& klass) {
  const ChangedFile* changed = ChangedFile::Of(klass);
  return changed != nullptr ? changed->BytesToRetransform()
                            : klass.file->OriginalBytes();
}

// An event class gets the members that it got when it was defined.
classfile::ParseResult ParseVersion(const Class& klass, ByteSpan bytes,
                                    Arena& arena) {
  classfile::ParseResult result =
      classfile::Parse(arena.Copy(bytes), arena,
                       {.vm_annotations = klass.loader->is_privileged,
                        .preview_enabled = class_options().enable_preview,
                        .name = klass.name->view()});
  if (result.class_file == nullptr || !IsEventClass(&klass)) return result;
  const std::string amended = AmendedEventClass(*result.class_file);
  if (amended.empty()) return result;
  return ParseVersion(
      klass, {Address(amended.data()).As<uint8_t>(), amended.size()}, arena);
}

jvmtiError MakeCandidate(Thread& thread, const Redefinition& request,
                         Candidate& candidate) {
  Class& klass = *request.klass;
  const bool is_retransformation = request.bytes.empty();
  const Local domain(thread, known::class_domain.Get(MirrorOf(&klass)));
  const std::string original = is_retransformation ? OriginalOf(klass) : "";
  const ClassDefinition definition = {
      .loader = klass.loader,
      .name = klass.name->view(),
      .bytes = is_retransformation
                   ? ByteSpan(reinterpret_cast<const uint8_t*>(original.data()),
                              original.size())
                   : request.bytes,
      .protection_domain = domain};
  Transformation transformation(thread, definition, &klass);
  if (is_retransformation) {
    transformation.Retransform();
    if (!transformation.has_changed() && !WasChanged(klass)) {
      return JVMTI_ERROR_NONE;
    }
  } else {
    transformation.Transform();
  }
  if (!CheckMetadataLimit(thread, klass.loader)) {
    return FailWithException(thread, klass);
  }

  const auto [parsed, problem] =
      ParseVersion(klass, transformation.result(), candidate.scratch);
  if (parsed == nullptr) {
    return Fail(klass, ErrorFor(problem.kind), problem.message);
  }
  candidate.file = parsed;
  candidate.version = std::make_unique<Version>();
  candidate.version->original =
      candidate.version->arena.Copy(transformation.original());
  return Check(thread, klass, *parsed);
}

}  // namespace

bool IsModifiable(const Class& klass) {
  return klass.file != nullptr && !klass.is_hidden &&
         !(klass.loader->is_boot() &&
           klass.name->view() == "jdk/internal/vm/Continuation");
}

jvmtiError Redefine(Thread& thread, std::span<const Redefinition> requests) {
  for (const Redefinition& request : requests) {
    if (!IsModifiable(*request.klass)) return JVMTI_ERROR_UNMODIFIABLE_CLASS;
  }
  // It could not unlink the old versions that frames go on running.
  UnlinkUnseenClasses(thread);
  const Claim claim(thread, requests);
  ConsiderSweeping(thread);
  Candidates candidates;
  for (const Redefinition& request : requests) {
    candidates.erase(request.klass);  // Of two for one class, the later.
    if (const jvmtiError error =
            MakeCandidate(thread, request, candidates[request.klass])) {
      return error;
    }
  }
  // No Java runs from here on, so the pools that these extend stay the latest.
  for (auto& [klass, candidate] : candidates) {
    if (candidate.file == nullptr) continue;
    if (const auto limit = Renumber(LineageOf(*klass), *candidate.file,
                                    candidate.version->arena)) {
      return Refuse(*klass, *limit);
    }
  }
  Replace(thread, candidates);
  for (const auto& [klass, candidate] : candidates) {
    logs.redefinitions.Info("redefine,class,load", "redefined name=%s",
                            klass->ExternalName().c_str());
    NoteGrowth(thread, *klass->group);
  }
  return JVMTI_ERROR_NONE;
}

}  // namespace tenon::vm::agents
