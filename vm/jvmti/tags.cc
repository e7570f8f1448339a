#include "vm/jvmti/tags.h"

#include <map>
#include <unordered_map>

#include "vm/core/roots.h"
#include "vm/jvmti/deferred_events.h"
#include "vm/objects/identity_hash.h"

namespace tenon::vm::jvmti {
namespace {

using agents::Environment;

struct Tag {
  Root object;
  jlong number;
};

using Table = std::unordered_multimap<int32_t, Tag>;

constinit Mutex mutex;
constinit std::map<const Environment*, Table>* tables TENON_GUARDED_BY(mutex) =
    nullptr;

void VisitTags(RootVisitor visit) {
  const MutexLock lock(mutex);
  for (auto& [env, table] : *tables) {
    for (auto at = table.begin(); at != table.end();) {
      bool is_dead = false;
      at->second.object.Visit([&](Ref* object) {
        if (*object) visit(object);
        is_dead = !*object;
      });
      if (is_dead) {
        DeferObjectFree(const_cast<Environment&>(*env), at->second.number);
      }
      at = is_dead ? table.erase(at) : std::next(at);
    }
  }
}

constinit RootProvider provider = {.visit_weak = VisitTags};

Table& TableOf(const Environment& env) TENON_REQUIRES(mutex) {
  if (tables == nullptr) {
    tables = new std::map<const Environment*, Table>;
    AddRootProvider(provider);
  }
  return (*tables)[&env];
}

Table::iterator Find(Table& table, Ref object) {
  for (auto [at, end] =
           table.equal_range(static_cast<int32_t>(object.header().hash()));
       at != end; ++at) {
    if (at->second.object.PeekWeak() == object) return at;
  }
  return table.end();
}

}  // namespace

jlong TagOf(const Environment& env, Ref object) {
  if (object.header().hash() == 0) return 0;
  const MutexLock lock(mutex);
  Table& table = TableOf(env);
  const auto found = Find(table, object);
  return found != table.end() ? found->second.number : 0;
}

void SetTagOf(Environment& env, Thread& thread, Ref object, jlong tag) {
  const int32_t hash = tag != 0 ? IdentityHash(thread, object) : 0;
  const MutexLock lock(mutex);
  Table& table = TableOf(env);
  auto found = Find(table, object);
  if (tag == 0) {
    if (found != table.end()) table.erase(found);
    return;
  }
  if (found == table.end()) {
    found = table.emplace(hash, Tag());
    found->second.object.SetWeak(object);
  }
  found->second.number = tag;
}

void ForEachTagged(const Environment& env, FunctionRef<bool(jlong)> is_chosen,
                   FunctionRef<void(Ref, jlong)> visit) {
  const MutexLock lock(mutex);
  for (const auto& [hash, tag] : TableOf(env)) {
    if (const Ref object =
            is_chosen(tag.number) ? tag.object.GetWeak() : nullptr) {
      visit(object, tag.number);
    }
  }
}

void DropTagsOf(const Environment& env) {
  const MutexLock lock(mutex);
  if (tables != nullptr) tables->erase(&env);
}

}  // namespace tenon::vm::jvmti
