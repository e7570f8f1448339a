#include "vm/debugging/records.h"

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "vm/core/mount.h"
#include "vm/core/special_accesses.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::debugging {
namespace {

using Records = std::unordered_map<int64_t, Record>;

constinit Records* records TENON_GUARDED_BY(records_mutex) = nullptr;
// Spares the mutex to a program with many threads and an idle agent.
constinit std::atomic<size_t> virtual_records = 0;

// Takes out what says nothing. Returns whether that was all.
bool Tidy(Record& record) {
  std::erase_if(record.uses, [](const auto& entry) {
    const Record::Use& use = entry.second;
    return use.storage == nullptr && use.events == 0 && use.frame_pops.empty();
  });
  return !record.is_suspended.has_value() && record.uses.empty() &&
         !record.early_return && !record.call_to_repeat &&
         !record.exception_to_throw && record.changes.empty();
}

Records::iterator Erase(Records::iterator at) TENON_REQUIRES(records_mutex) {
  if (at->second.is_virtual) --virtual_records;
  return records->erase(at);
}

}  // namespace

constinit Mutex records_mutex;

ThreadKey ThreadKey::Of(Ref java_thread) {
  return {IdOfThread(java_thread), IsVirtual(java_thread)};
}

ThreadKey ThreadKey::RunningOn(const Thread& thread) {
  if (VirtualThreadMount(thread) == nullptr) return OfCarrier(thread);
  return Of(LoadRoot(thread.current));
}

ThreadKey ThreadKey::OfCarrier(const Thread& thread) {
  const Ref carrier = LoadRoot(thread.carrier);
  return {carrier ? IdOfThread(carrier) : -int64_t{thread.os_id}, false};
}

const Record* FindRecord(ThreadKey key) {
  if (records == nullptr) return nullptr;
  const auto found = records->find(key.id);
  return found != records->end() ? &found->second : nullptr;
}

void ReadRecord(ThreadKey key, FunctionRef<void(const Record&)> read) {
  if (key.is_virtual && virtual_records == 0) return;
  const MutexLock lock(records_mutex);
  if (const Record* record = FindRecord(key)) read(*record);
}

void EditRecord(ThreadKey key, FunctionRef<void(Record&)> edit) {
  const MutexLock lock(records_mutex);
  if (records == nullptr) records = new Records;
  const auto [at, is_new] = records->try_emplace(key.id);
  at->second.is_virtual = key.is_virtual;
  if (is_new && key.is_virtual) ++virtual_records;
  edit(at->second);
  if (Tidy(at->second)) Erase(at);
}

void EditAllRecords(FunctionRef<void(int64_t, Record&)> edit) {
  if (records == nullptr) return;
  for (auto at = records->begin(); at != records->end();) {
    edit(at->first, at->second);
    at = Tidy(at->second) ? Erase(at) : std::next(at);
  }
}

void DropRecord(ThreadKey key) {
  if (key.is_virtual && virtual_records == 0) return;
  EditRecord(key, [&](Record& record) {
    record = Record();
    record.is_virtual = key.is_virtual;
  });
}

}  // namespace tenon::vm::debugging
