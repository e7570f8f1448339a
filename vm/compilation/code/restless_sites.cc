#include "vm/compilation/code/restless_sites.h"

#include <cstdint>
#include <list>

#include "base/mutex.h"
#include "vm/core/roots.h"
#include "vm/memory/root.h"

namespace tenon::vm::compiler {
namespace {

constexpr uint32_t kMostRetargetings = 6;

struct Site {
  Root object;  // Weak.
  uint32_t retargetings = 0;
};

constinit Mutex mutex;
constinit std::list<Site>* sites TENON_GUARDED_BY(mutex) = nullptr;

void VisitSites(RootVisitor visit) {
  const MutexLock lock(mutex);
  for (Site& site : *sites) site.object.Visit(visit);
}

constinit RootProvider provider = {.visit_weak = VisitSites};

// It drops the dead ones on its way.
Site* Find(Ref call_site) TENON_REQUIRES(mutex) {
  if (sites == nullptr) return nullptr;
  Site* found = nullptr;
  sites->remove_if([&](Site& site) {
    const Ref object = site.object.PeekWeak();
    if (object == call_site) found = &site;
    return !object;
  });
  return found;
}

}  // namespace

void NoteRetargeting(Ref call_site) {
  const MutexLock lock(mutex);
  Site* site = Find(call_site);
  if (sites == nullptr) {
    sites = new std::list<Site>;
    AddRootProvider(provider);
  }
  if (site == nullptr) {
    site = &sites->emplace_back();
    site->object.SetWeak(call_site);
  }
  ++site->retargetings;
}

bool IsRestless(Ref call_site) {
  const MutexLock lock(mutex);
  const Site* site = Find(call_site);
  return site != nullptr && site->retargetings >= kMostRetargetings;
}

}  // namespace tenon::vm::compiler
