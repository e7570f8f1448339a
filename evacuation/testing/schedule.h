// Plays an evacuation by many workers on one thread, and counts instead of
// timing. The workers, splitter and queues are the real ones. Each worker has a
// clock that advances by one for each slot that it reads, and the one that is
// furthest behind does the next task. Stealing takes no time.

#ifndef TENON_EVACUATION_TESTING_SCHEDULE_H_
#define TENON_EVACUATION_TESTING_SCHEDULE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <unordered_map>
#include <vector>

#include "evacuation/testing/fake_evacuation.h"

namespace tenon::evacuation {

struct CountedSlot : heap::ScaledSlot {
  static inline thread_local uint64_t reads = 0;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  heap::Offset Load(Address base) const {
    ++reads;
    return ScaledSlot::Load(base);
  }
};

using CountedHeap = FakeHeap<heap::FakeClient<CountedSlot>>;

struct Schedule {
  double work = 0;
  // Of tasks that each made the next. No number of workers finishes sooner.
  double longest_chain = 0;
  // The work over the time until the last worker was done.
  double speedup = 0;
  // The busiest worker's share over an even share.
  double imbalance = 0;
};

// Evacuates what root 0 reaches.
template <Techniques kUses = Techniques{}>
Schedule CountSchedule(CountedHeap& fake, int size) {
  // When a task was made: by its worker's clock, and along its chain.
  struct Birth {
    uint64_t step = 0, time = 0, chain = 0;
  };
  std::unordered_map<Task, Birth> births;
  std::vector<uint64_t> clocks(size);
  std::vector<uint64_t> loads(size);

  Evacuator<heap::FakeClient<CountedSlot>, kUses> evacuator(
      *fake.heap, fake.client, fake.pool);
  evacuator.Begin(fake.Prepare(size));
  const auto workers = evacuator.crew().workers();
  std::vector<WorkQueue*> queues;
  for (const auto& worker : workers) queues.push_back(&worker->queue());
  Team team(queues);

  const auto note_new_tasks = [&](const WorkQueue& queue, Birth birth) {
    for (const Task task : std::views::reverse(queue.stack())) {
      if (births.emplace(task, birth).first->second.step != birth.step) return;
    }
  };
  const auto next_worker = [&] {
    const bool can_steal = std::ranges::any_of(queues, &WorkQueue::has_shelved);
    int next = -1;
    for (int i = 0; i < size; ++i) {
      if ((can_steal || !queues[i]->empty()) &&
          (next < 0 || clocks[i] < clocks[next])) {
        next = i;
      }
    }
    return next;
  };

  CountedSlot::reads = 0;
  workers[0]->VisitRoot(fake.client.roots.data());
  uint64_t work = clocks[0] = loads[0] = CountedSlot::reads;
  uint64_t longest = work;
  note_new_tasks(*queues[0], {0, work, work});

  uint64_t now = 0;
  for (uint64_t step = 1;; ++step) {
    const int i = next_worker();
    if (i < 0) break;
    now = clocks[i] = std::max(now, clocks[i]);
    if (queues[i]->empty()) team.TrySteal(i);
    const Task task = queues[i]->Pop();
    const Birth birth = births.at(task);
    if (!SplitArray<CountedSlot>::IsTicket(task)) births.erase(task);

    CountedSlot::reads = 0;
    workers[i]->Perform(task);
    const uint64_t cost = CountedSlot::reads;
    work += cost;
    loads[i] += cost;
    clocks[i] = std::max(now, birth.time) + cost;
    longest = std::max(longest, birth.chain + cost);
    note_new_tasks(*queues[i], {step, clocks[i], birth.chain + cost});
  }
  evacuator.Finish();

  const auto real = [](uint64_t count) { return static_cast<double>(count); };
  return {.work = real(work),
          .longest_chain = real(longest),
          .speedup = real(work) / real(std::ranges::max(clocks)),
          .imbalance = real(std::ranges::max(loads)) * size / real(work)};
}

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_TESTING_SCHEDULE_H_
