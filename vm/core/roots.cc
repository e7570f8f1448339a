#include "vm/core/roots.h"

#include <algorithm>
#include <atomic>

#include "vm/core/loader.h"
#include "vm/core/string_table.h"

namespace tenon::vm {
namespace {

constinit std::atomic<RootProvider*> providers = nullptr;

}  // namespace

void VisitPermanentRoots(RootVisitor visit) {
  for (Loader* loader = PermanentLoaders(); loader != nullptr;
       loader = loader->next) {
    loader->roots.Visit(visit);
  }
  for (RootProvider* p = providers; p != nullptr; p = p->next) {
    if (p->visit_strong != nullptr) p->visit_strong(visit);
  }
}

void VisitWeakRoots(RootVisitor visit) {
  InternedStrings().VisitWeakly(visit);
  for (RootProvider* p = providers; p != nullptr; p = p->next) {
    if (p->visit_weak != nullptr) p->visit_weak(visit);
  }
}

void AddRootProvider(RootProvider& provider) {
  provider.next = providers;
  while (!providers.compare_exchange_weak(provider.next, &provider)) {
  }
}

}  // namespace tenon::vm
