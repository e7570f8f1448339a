#include "vm/core/roots.h"

#include <algorithm>
#include <atomic>

#include "vm/core/loader.h"
#include "vm/core/string_table.h"

namespace tenon::vm {
namespace {

constinit std::atomic<RootProvider*> providers = nullptr;

template <typename Function, typename... Arguments>
void AskProviders(Function RootProvider::* function, Arguments... arguments) {
  for (RootProvider* p = providers; p != nullptr; p = p->next) {
    if (p->*function != nullptr) (p->*function)(arguments...);
  }
}

}  // namespace

void VisitPermanentRoots(RootVisitor visit, Share share) {
  VisitNotedRoots(visit, share);
  if (share.index == 0) VisitUnnotedRoots(visit);
}

void VisitWeakRoots(RootVisitor visit, Share share) {
  VisitNotedWeakRoots(visit, share);
  if (share.index == 0) VisitUnnotedWeakRoots(visit);
}

void VisitNotedRoots(RootVisitor visit, Share share) {
  for (Loader* loader = PermanentLoaders(); loader != nullptr;
       loader = loader->next) {
    loader->roots.Visit(visit, share);
  }
  AskProviders(&RootProvider::visit_noted, visit, share);
}

void VisitNotedWeakRoots(RootVisitor visit, Share share) {
  if (share.count == 1) {
    InternedStrings().VisitWeakly(visit);
  } else {
    InternedStrings().VisitInPause(visit, share);
  }
  AskProviders(&RootProvider::visit_noted_weak, visit, share);
}

void VisitUnnotedRoots(RootVisitor visit) {
  AskProviders(&RootProvider::visit_strong, visit);
}

void VisitUnnotedWeakRoots(RootVisitor visit) {
  AskProviders(&RootProvider::visit_weak, visit);
}

void AddRootProvider(RootProvider& provider) {
  provider.next = providers;
  while (!providers.compare_exchange_weak(provider.next, &provider)) {
  }
}

}  // namespace tenon::vm
