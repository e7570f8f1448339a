#include "vm/agents/versions.h"

#include <algorithm>
#include <atomic>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "vm/agents/agents.h"
#include "vm/classes/resolution_failures.h"
#include "vm/compiler/compiler.h"
#include "vm/core/class_group.h"
#include "vm/core/frame.h"
#include "vm/core/method_code.h"
#include "vm/core/pinned_fields.h"
#include "vm/diagnostics/heap_walk.h"
#include "vm/memory/memory.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/known.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm::agents {
namespace {

// A sweep walks the heap, so it waits for more in a larger one.
constexpr Bytes kWorthSweeping = MiB(4);
constexpr size_t kHeapPerSweptByte = 16;

constinit KnownClass resolved_name("java/lang/invoke/ResolvedMethodName");

struct Record {
  Lineage* lineage = nullptr;
  std::unique_ptr<Version> current;
  std::vector<std::unique_ptr<Version>> old;
};
using Records = std::unordered_map<const Class*, Record>;

// A holder reaches no safepoint. The collector takes it to unload a class.
constinit Mutex mutex;
constinit Records* records TENON_GUARDED_BY(mutex) = nullptr;
// Of the old versions: those made old since the last sweep, and its survivors.
constinit std::atomic<size_t> unswept_bytes = 0;
constinit std::atomic<size_t> surviving_bytes = 0;

// What its sites have in the group.
void ForgetSites(MethodCode& code) {
  for (Site* site = code.sites(); Address(site) < Address(code.bytes); ++site) {
    if (site->kind == Site::Kind::kDynamic ||
        site->kind == Site::Kind::kHandle) {
      site->appendix->Set(nullptr);
    }
    ForgetFailure(code.method->holder, KeyOfSite(*site));
  }
}

class Sweep {
 public:
  // Takes every old version for dead.
  Sweep() TENON_REQUIRES(mutex) {
    for (auto& [klass, record] : *records) {
      if (record.old.empty() || !Revive(*klass->group)) continue;
      swept_.push_back(&record);
      for (const auto& version : record.old) dead_.insert(version.get());
      for (const ObsoleteMethod* old = record.lineage->obsolete_methods;
           old != nullptr; old = old->next) {
        if (old->version == nullptr) continue;
        Watch(Address(&old->method), old->version);
        Watch(Address(old->method.code.load()), old->version);
      }
    }
  }

  void Reach(Address address) {
    if (address < lowest_ || address > highest_) return;
    const auto found = watched_.find(address.value());
    if (found == watched_.end() || dead_.erase(found->second) == 0) return;
    surviving_ += found->second->arena.footprint();
  }

  void SearchThreadsAndHeap() {
    if (watched_.empty()) return;
    ForEachThread([this](Thread& thread) {
      JavaFrames frames = JavaFrames::OnStack(thread);
      for (JavaFrame frame; frames.Next(frame);) Reach(Address(frame.method));
    });
    WalkHeap([this](Ref object) { Search(object); });
  }

  void Finish() TENON_REQUIRES(mutex) {
    for (Record* record : swept_) {
      for (ObsoleteMethod** link = &record->lineage->obsolete_methods;
           ObsoleteMethod* old = *link;) {
        if (dead_.contains(old->version)) {
          ForgetSites(*old->method.code);
          *link = old->next;
        } else {
          link = &old->next;
        }
      }
      std::erase_if(record->old,
                    [this](const std::unique_ptr<Version>& version) {
                      return dead_.contains(version.get());
                    });
    }
    unswept_bytes = 0;
    surviving_bytes = surviving_.count();
  }

 private:
  void Watch(Address address, const Version* version) {
    watched_[address.value()] = version;
    lowest_ = std::min(lowest_, address);
    highest_ = std::max(highest_, address);
  }

  // A number that only looks like an address keeps one version a while longer.
  void Search(Ref object) {
    const Class* klass = object.klass();
    if (klass == resolved_name_) {
      Reach(Address(object.At<uint64_t>(pinned::kResolvedMethod) &
                    Backtrace::kAddressMask));
    } else if (klass->is_array() &&
               klass->component->type == BasicType::kLong) {
      for (const uint64_t word : object.Elements<uint64_t>()) {
        Reach(Address(word & Backtrace::kAddressMask));
      }
    }
  }

  const Class* resolved_name_ = resolved_name.IfLoaded();
  std::unordered_set<const Version*> dead_;
  std::vector<Record*> swept_;
  std::unordered_map<uintptr_t, const Version*> watched_;
  Address lowest_{UINTPTR_MAX};
  Address highest_;
  Bytes surviving_;
};

}  // namespace

Lineage& LineageOf(const Class& klass) {
  MutexLock lock(mutex);
  if (records == nullptr) records = new Records;
  Lineage*& lineage = (*records)[&klass].lineage;
  Arena& arena = klass.group->arena;
  if (lineage == nullptr) lineage = arena.New<Lineage>(*klass.file, arena);
  return *lineage;
}

void AdoptVersion(const Class& klass, std::unique_ptr<Version> version) {
  MutexLock lock(mutex);
  Record& record = records->at(&klass);
  if (record.current != nullptr) {
    unswept_bytes += record.current->arena.footprint().count();
    record.old.push_back(std::move(record.current));
  }
  record.lineage->current = version.get();
  record.current = std::move(version);
}

void ForEachOldMethod(const Class& klass, FunctionRef<void(Method&)> visit) {
  ObsoleteMethod* old = nullptr;
  {
    const MutexLock lock(mutex);
    if (records == nullptr || !records->contains(&klass)) return;
    old = records->at(&klass).lineage->obsolete_methods;
  }
  for (; old != nullptr; old = old->next) visit(old->method);
}

void ConsiderSweeping(Thread& thread) {
  if (Bytes(unswept_bytes) >=
      std::max({kWorthSweeping, Bytes(surviving_bytes),
                memory::CurrentUsage().used / kHeapPerSweptByte})) {
    FreeOldVersions(thread);
  }
}

void FreeOldVersions(Thread& thread) {
  if (unswept_bytes + surviving_bytes == 0) return;
  compiler::WithMethodsInUse(thread, [](std::span<const Method* const> used) {
    if (FramesPin::IsAnyHeld()) return;
    MutexLock lock(mutex);
    Sweep sweep;
    for (const Method* method : used) sweep.Reach(Address(method));
    sweep.SearchThreadsAndHeap();
    sweep.Finish();
  });
  LastingMemory::Trim();
}

void FreeVersionsOf(const Class& klass) {
  MutexLock lock(mutex);
  if (records != nullptr) records->erase(&klass);
}

}  // namespace tenon::vm::agents
