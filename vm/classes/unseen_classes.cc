#include "vm/classes/unseen_classes.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "base/check.h"
#include "classfile/bytecodes.h"
#include "modules/module_entry.h"
#include "vm/classes/events.h"
#include "vm/classes/loader_constraints.h"
#include "vm/compiler/compiler.h"
#include "vm/core/loader.h"
#include "vm/core/special_accesses.h"
#include "vm/core/thread.h"
#include "vm/core/universe.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/method_types.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"
#include "vm/settings/logs.h"

namespace tenon::vm {
namespace {

using classfile::Opcode;
using classfile::Tag;

constinit KnownMethod define_package_of(
    "java/lang/ClassLoader", "postDefineClass",
    "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V");
constinit KnownMethod open_image("jdk/internal/jimage/ImageReaderFactory",
                                 "getImageReader",
                                 "()Ljdk/internal/jimage/ImageReader;");
constinit KnownMethod get_property("java/lang/System", "getProperty",
                                   "(Ljava/lang/String;)Ljava/lang/String;");

constinit std::atomic<bool> are_properties_checked = false;
constinit std::atomic<bool> has_dropped = false;
constinit std::atomic<bool> has_released = false;
// The classes that this run has dropped, until their objects are let go. Those
// that the dumper dropped are not among them: their roots hold its addresses.
constinit std::vector<const Class*>* unreleased = nullptr;

// Makes classes seen with no safepoint between them, so that a drop finds all
// of them seen or none. Their packages follow, as that may run Java.
class Revelation {
 public:
  explicit Revelation(Thread& thread) : thread_(thread) {}

  bool Add(Class* klass) {
    if (klass->visibility == Visibility::kSeen) return true;
    TENON_CHECK(klass->visibility != Visibility::kDropped);
    if (klass->is_array()) return Add(klass->component);
    if (klass->super != nullptr && !Add(klass->super)) return false;
    for (Class* interface : klass->interfaces) {
      if (!Add(interface)) return false;
    }
    const bool was_unseen = IsUnseen(klass);
    if (!AdmitArchivedClass(thread_, klass)) return false;
    if (was_unseen) class_events.revealed.Post(thread_, klass);
    if (const Log& log = logs.classes; was_unseen && log.enabled()) {
      log.Info("class,load", "%s source: the archive",
               klass->ExternalName().c_str());
    }
    if (klass->package->location() == nullptr) newcomers_.push_back(klass);
    return true;
  }

  // As the loader would have, when it defined the package's first class.
  bool DefinePackages() {
    for (const Class* klass : newcomers_) {
      if (klass->package->location() != nullptr) continue;
      if (!klass->loader->is_boot()) {
        if (!open_image.Call<Ref>(thread_)) return false;
        const Local loader(thread_, klass->loader->java_object());
        const Local mirror(thread_, MirrorOf(klass));
        const Local domain(thread_, known::class_domain.Get(*mirror));
        define_package_of.Call(thread_, loader, mirror, domain);
        if (thread_.has_exception()) return false;
      }
      klass->package->set_location(universe->unseen->package_location);
    }
    return true;
  }

 private:
  Thread& thread_;
  std::vector<const Class*> newcomers_;
};

const SiteLinkedAhead* FindLinkedAhead(const Site& site) {
  if (universe->unseen == nullptr) return nullptr;
  const auto found = std::ranges::equal_range(universe->unseen->sites, &site,
                                              {}, &SiteLinkedAhead::site);
  return found.empty() ? nullptr : &found.front();
}

// A cold run reads them as it links its first call site.
bool CheckProperties(Thread& thread) {
  for (const std::string_view key : universe->unseen->properties) {
    const Local name(thread, NewString(thread, key));
    if (name && get_property.Call<Ref>(thread, name)) DropUnseenClasses(thread);
    if (thread.has_exception()) return false;
  }
  are_properties_checked = true;
  return true;
}

// The class to which the constant has been resolved, or its member's.
const Class* TargetOf(const Class& holder, uint16_t index) {
  const void* entry = holder.resolved[index];
  if (entry == nullptr) return nullptr;
  const Tag tag = holder.pool().TagAt(index);
  if (tag != Tag::kClass &&
      (tag < Tag::kFieldRef || tag > Tag::kInterfaceMethodRef)) {
    return nullptr;
  }
  if (tag == Tag::kClass) return static_cast<const Class*>(entry);
  return tag == Tag::kFieldRef ? static_cast<const Field*>(entry)->holder
                               : static_cast<const Method*>(entry)->holder;
}

bool IsResolvedToUnseen(const Class& holder, uint16_t index) {
  const Class* target = TargetOf(holder, index);
  return target != nullptr && IsUnseen(target);
}

bool IsLinkedToUnseen(const Site& site) {
  switch (site.kind) {
    case Site::Kind::kUnlinked:
      return false;
    case Site::Kind::kInterface:
      return IsUnseen(site.selector->named);
    case Site::Kind::kDynamic:
    case Site::Kind::kHandle: {
      const SiteLinkedAhead* ahead = FindLinkedAhead(site);
      return ahead != nullptr && std::ranges::any_of(ahead->classes, IsUnseen);
    }
    case Site::Kind::kType:
      return IsUnseen(site.klass);
    default:
      return IsUnseen(site.method->holder);
  }
}

bool HasAppendix(const Site& site) {
  return site.kind == Site::Kind::kDynamic || site.kind == Site::Kind::kHandle;
}

// Only instructions that need an instance can have been quickened.
void UnlinkFromUnseen(MethodCode& code) {
  const Class& holder = *code.method->holder;
  for (const classfile::Instruction instruction :
       classfile::Instructions(code.method->info->code->bytecode)) {
    const Opcode opcode = instruction.opcode();
    if (instruction.IsInvoke() ||
        InRange(opcode, Opcode::kCheckcast, Opcode::kInstanceof)) {
      Site& site = code.SiteAt(instruction.bci());
      if (!IsLinkedToUnseen(site)) continue;
      if (HasAppendix(site)) site.appendix->Set(nullptr);
      if (site.kind == Site::Kind::kType) site.klass = nullptr;
      site.kind = Site::Kind::kUnlinked;
      site.seen_classes = {};
    } else if (!InRange(opcode, Opcode::kGetfield, Opcode::kPutfield) ||
               !IsResolvedToUnseen(holder, instruction.pool_index())) {
      continue;
    }
    code.bytes[instruction.bci()] = static_cast<uint8_t>(opcode);
  }
}

void UnlinkFromUnseen(Class& klass) {
  for (const Method& method : klass.methods) {
    if (MethodCode* code = method.code) UnlinkFromUnseen(*code);
  }
  for (uint32_t i = 1; i < klass.pool().size(); ++i) {
    if (IsResolvedToUnseen(klass, i)) klass.resolved[i] = nullptr;
  }
}

void Drop(std::span<Class* const> archived) {
  unreleased = new std::vector<const Class*>;
  for (const Root* root : universe->unseen->interned_types) {
    HeapSlot* referent = &root->Get().At<HeapSlot>(pinned::kReferent);
    const Ref type = memory::Load(referent, barriers::kWeakAccess);
    if (type && std::ranges::any_of(ClassesOfMethodType(type), IsUnseen)) {
      memory::Store(referent, nullptr);
    }
  }
  for (Class* klass : archived) {
    if (!IsUnseen(klass) && klass->file != nullptr) UnlinkFromUnseen(*klass);
  }
  for (Class* klass : archived) {
    if (klass->visibility == Visibility::kUnseen) {
      klass->visibility = Visibility::kDropped;
      unreleased->push_back(klass);
    }
  }
  ForgetDroppedClasses();
}

void ReleaseObjects() {
  const std::unique_ptr<std::vector<const Class*>> dropped(
      std::exchange(unreleased, nullptr));
  for (const Class* klass : *dropped) {
    ForEachRootOf(*klass, [](Root* root) { root->Set(nullptr); });
    ForEachSiteWithAppendix(*klass, [](MethodCode& code, uint32_t bci) {
      code.SiteAt(bci).appendix->Set(nullptr);
    });
  }
}

std::span<Class* const> ArchivedClasses() {
  return std::span(class_table, universe->unseen->class_count).subspan(1);
}

}  // namespace

void ForEachRootOf(const Class& klass, FunctionRef<void(Root*)> visit) {
  visit(klass.mirror);
  for (uint32_t i = 1; klass.file != nullptr && i < klass.pool().size(); ++i) {
    const Tag tag = klass.pool().TagAt(i);
    if (tag != Tag::kString &&
        (tag < Tag::kMethodHandle || tag > Tag::kDynamic)) {
      continue;
    }
    if (void* root = klass.resolved[i]) visit(static_cast<Root*>(root));
  }
}

void ForEachSiteWithAppendix(const Class& klass,
                             FunctionRef<void(MethodCode&, uint32_t)> visit) {
  for (const Method& method : klass.methods) {
    MethodCode* code = method.code;
    if (code == nullptr) continue;
    for (const classfile::Instruction instruction :
         classfile::Instructions(method.info->code->bytecode)) {
      if (instruction.IsInvoke() &&
          HasAppendix(code->SiteAt(instruction.bci()))) {
        visit(*code, instruction.bci());
      }
    }
  }
}

bool RevealSlowly(Thread& thread, Class* klass) {
  Revelation revelation(thread);
  return revelation.Add(klass) && revelation.DefinePackages();
}

bool RevealClassesOf(Thread& thread, const Site& site) {
  const SiteLinkedAhead* ahead =
      HasAppendix(site) && !has_dropped ? FindLinkedAhead(site) : nullptr;
  if (ahead == nullptr) return true;
  if (site.kind == Site::Kind::kDynamic && !are_properties_checked) {
    return CheckProperties(thread) && RevealClassesOf(thread, site);
  }
  Revelation revelation(thread);
  for (Class* klass : ahead->classes) {
    if (!revelation.Add(klass)) return false;
  }
  return revelation.DefinePackages();
}

void UnlinkUnseenClasses(Thread& thread) {
  if (universe->unseen == nullptr || has_dropped) return;
  // No compiled code knows of them, but a compilation reads sites.
  compiler::RedefineClasses(thread, {}, [] {
    if (!has_dropped.exchange(true)) Drop(ArchivedClasses());
  });
}

void DropUnseenClasses(Thread& thread) {
  if (universe->unseen == nullptr || has_released) return;
  UnlinkUnseenClasses(thread);
  const StoppedWorld stopped(thread, "DropUnseenClasses");
  if (!has_released.exchange(true)) ReleaseObjects();
}

bool AreUnseenClassesGone() { return has_dropped; }

}  // namespace tenon::vm
