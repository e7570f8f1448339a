// The core calls nothing above it, so this supplies the little that it needs of
// a runtime, and no VM is started.

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "classfile/testing/class_builder.h"
#include "gtest/gtest.h"
#include "vm/core/events.h"
#include "vm/core/handle.h"
#include "vm/core/member_index.h"
#include "vm/core/pinned_fields.h"
#include "vm/core/resolved_entries.h"
#include "vm/core/safepoints.h"
#include "vm/core/string_chars.h"
#include "vm/core/string_table.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"
#include "vm/memory/memory.h"

const uint8_t tenon_interpreter_entry[1] = {};
const void* const tenon_dispatch_table[256] = {};

namespace tenon::vm {

void memory::Attach(Thread& /*thread*/) {}
void memory::Detach(Thread& /*thread*/) {}
Ref memory::Load(const HeapSlot* slot, barriers::Access /*access*/) {
  return Ref(*reinterpret_cast<const uint32_t*>(slot));
}
void memory::Store(HeapSlot* slot, Ref value, barriers::Access /*access*/) {
  *reinterpret_cast<uint32_t*>(slot) = static_cast<uint32_t>(value.bits());
}

namespace {

using classfile::Tag;
using std::this_thread::yield;

// An attached thread that goes on in one manner until it is told otherwise.
class Worker {
 public:
  enum Manner : uint8_t { kPolling, kSafe, kDeaf, kEnded };

  explicit Worker(Manner manner)
      : wanted_(manner), os_thread_([this] { Run(); }) {
    Await(manner);
  }
  ~Worker() { wanted_ = kEnded; }

  void Tell(Manner manner) { wanted_ = manner; }
  void Await(Manner manner) const {
    while (manner_ != manner) yield();
  }

  Thread& thread() const { return *thread_; }
  // If so, it might be touching the heap.
  bool is_between_polls() const { return is_between_polls_; }

 private:
  void Run() {
    thread_ = Thread::Create();
    thread_->AttachToThisStack();
    for (Manner manner; (manner = wanted_) != kEnded;) {
      if (manner == kSafe) {
        const SafeScope safe(*thread_);
        manner_ = manner;
        while (wanted_ == kSafe) yield();
        continue;
      }
      is_between_polls_ = true;
      manner_ = manner;
      yield();
      is_between_polls_ = false;
      if (manner == kPolling) thread_->Poll();
    }
    thread_->Destroy();
  }

  Thread* thread_ = nullptr;
  std::atomic<Manner> wanted_;
  std::atomic<Manner> manner_ = kEnded;
  std::atomic<bool> is_between_polls_ = false;
  std::jthread os_thread_;
};

constexpr auto kAnyLength = StoppedWorld::Length::kAny;

// Gives the other threads the chance to do what they must not.
void Linger() {
  for (int i = 0; i < 20; ++i) yield();
}

TEST(Stop, HoldsEveryRunningThreadAtAPollUntilTheOutermostEnds) {
  const Worker first(Worker::kPolling);
  const Worker second(Worker::kPolling);
  for (const auto length : {kAnyLength, StoppedWorld::Length::kBrief}) {
    for (int round = 0; round < 10; ++round) {
      while (!first.is_between_polls()) yield();
      const StoppedWorld stopped(length, "Outer");
      {
        const StoppedWorld nested(length, "Inner");
      }
      Linger();
      ASSERT_FALSE(first.is_between_polls() || second.is_between_polls());
    }
  }
}

TEST(Stop, KeepsASafeThreadFromRunningWhetherOrNotItWasSetAside) {
  for (const bool is_set_aside : {false, true}) {
    Worker worker(Worker::kSafe);
    {
      const StoppedWorld stopped(kAnyLength, "Test");
      if (is_set_aside) SetSafeThreadsAside();
      EXPECT_EQ(worker.thread().attendance.place == Attendance::kAside,
                is_set_aside);
      worker.Tell(Worker::kPolling);
      Linger();
      EXPECT_FALSE(worker.is_between_polls());
    }
    worker.Await(Worker::kPolling);
    const StoppedWorld stopped(kAnyLength, "Again");
    Linger();
    EXPECT_FALSE(worker.is_between_polls());
  }
}

TEST(Errand, IsDoneOnceForEachThreadByItselfUnlessItIsSafe) {
  const Worker running(Worker::kPolling);
  const Worker safe(Worker::kSafe);
  std::atomic<int> by_itself = 0;
  std::atomic<int> by_sender = 0;
  const auto body = [&](Thread& thread) {
    if (Thread::Current() == &running.thread()) {
      by_itself += &thread == &running.thread() ? 1 : 100;
    } else {
      by_sender += &thread == &safe.thread() ? 1 : 100;
    }
  };
  for (int round = 1; round <= 20; ++round) {
    const NoPauseScope no_pause;
    {
      const Errand sent(body);
    }
    ASSERT_EQ(by_itself, round);
    ASSERT_EQ(by_sender, round);
  }
}

TEST(Errand, ThatIsSentInAStopIsDoneBeforeTheThreadGoesOn) {
  const Worker worker(Worker::kPolling);
  std::atomic<bool> is_done = false;
  const auto body = [&](Thread& /*thread*/) { is_done = true; };
  const NoPauseScope no_pause;
  std::optional<Errand> sent;
  {
    const StoppedWorld stopped(kAnyLength, "Test");
    sent.emplace(body);
  }
  while (!worker.is_between_polls()) yield();
  EXPECT_TRUE(is_done);
}

TEST(Errand, IsDoneForAThreadThatEndsInsteadOfPolling) {
  Worker worker(Worker::kDeaf);
  std::atomic<int> done = 0;
  const auto body = [&](Thread& /*thread*/) { ++done; };
  const NoPauseScope no_pause;
  {
    const Errand sent(body);
    worker.Tell(Worker::kEnded);
  }
  EXPECT_EQ(done, 1);
}

TEST(Errand, ForOneThreadNeitherAlertsNorAwaitsAnother) {
  Worker deaf(Worker::kDeaf);
  const Worker bystander(Worker::kPolling);
  for (const auto manner : {Worker::kPolling, Worker::kSafe}) {
    const Worker target(manner);
    std::vector<Thread*> served;
    const auto body = [&](Thread& thread) { served.push_back(&thread); };
    const NoPauseScope no_pause;
    {
      const Errand sent(target.thread(), body);
    }
    EXPECT_EQ(served, std::vector{&target.thread()});
    EXPECT_NE(deaf.thread().stack_limit, Thread::kStopLimit);
    EXPECT_FALSE(deaf.thread().attendance.is_alerted);
  }

  // Nobody is left ahead or behind for the next.
  deaf.Tell(Worker::kPolling);
  std::atomic<int> done = 0;
  const auto count = [&](Thread& /*thread*/) { ++done; };
  const NoPauseScope no_pause;
  {
    const Errand sent(bystander.thread(), count);
  }
  {
    const Errand sent(count);
  }
  EXPECT_EQ(done, 3);
}

TEST(Errand, FromARunningThreadIsDoneForItToo) {
  const Worker other(Worker::kPolling);
  Thread& self = *Thread::Create();
  self.AttachToThisStack();
  std::atomic<int> done = 0;
  ForEachThreadInTurn(self,
                      [&](Thread& each) { done += &each == &self ? 1 : 10; });
  EXPECT_EQ(done, 11);
  self.Destroy();
}

TEST(Local, MayEndBeforeANewerOne) {
  Thread thread;
  const Local oldest(thread, Ref(1));
  std::optional<Local> middle(std::in_place, thread, Ref(10));
  const Local newest(thread, Ref(100));
  middle.reset();
  uint32_t sum = 0;
  thread.VisitRootsOutsideFrames([&](Ref* root) { sum += root->bits(); });
  EXPECT_EQ(sum, 101);
}

TEST(Event, CallsItsListenersInOrder) {
  Event<std::string&> event;
  std::string calls;
  event.Post(calls);
  event.Listen([](std::string& text) { text += 'a'; });
  event.Listen([](std::string& text) { text += 'b'; });
  event.Post(calls);
  EXPECT_EQ(calls, "ab");
}

TEST(MemberIndex, FindsByNameAndDescriptorOnEitherSideOfTheThreshold) {
  Arena arena;
  SymbolTable symbols(nullptr);
  const std::array types = {symbols.Intern("I"), symbols.Intern("J")};
  const auto name = [&](size_t i) { return symbols.Intern(std::to_string(i)); };
  for (const size_t count : {0, 16, 17, 21, 65535}) {
    const std::span<Field> fields = NewMembers<Field>(count, arena);
    for (size_t i = 0; i < count; ++i) {
      fields[i] = {.name = name(i / 2), .descriptor = types[i % 2]};
    }
    IndexMembers(fields);
    for (size_t i = 0; i < count + 2; ++i) {
      ASSERT_EQ(FindMember(fields, name(i / 2), types[i % 2]),
                i < count ? &fields[i] : nullptr);
    }
  }
}

TEST(ResolvedEntries, PacksTheSlotsAndKeepsThemWhenItGrows) {
  Arena arena;
  classfile::ClassBuilder builder;  // It begins with two classes.
  std::array<uint16_t, 40> indices;
  for (size_t i = 0; i < indices.size(); ++i) {
    indices[i] = i % 3 == 0
                     ? builder.Constant(Tag::kLong, {0, 0, 0, 0, 0, 0, 0, 0})
                     : builder.Class("C");
  }
  const classfile::ConstantPool& pool = builder.Parse(arena).constant_pool;
  const ResolvedEntries entries(pool, arena);
  for (uint16_t& index : indices) entries[index] = &index;
  const ResolvedEntries grown =
      entries.Grown(pool.size(), pool.size() + 50, arena);
  for (size_t i = 0; i < indices.size(); ++i) {
    ASSERT_EQ(entries.SlotOf(indices[i]), 2 + i);
    ASSERT_EQ(grown.slots()[2 + i], &indices[i]);
  }
  EXPECT_EQ(grown.SlotOf(pool.size() + 49), 2 + indices.size() + 49);
  EXPECT_EQ(grown[pool.size()], nullptr);
}

class Interning : public testing::Test {
 protected:
  Interning() { heap_base = Address(heap_.data()); }

  // Of up to 12 bytes.
  Ref NewString(std::string_view bytes, Coder coder = Coder::kLatin1) {
    const Ref value(std::exchange(top_, top_ + 3));
    value.At<int32_t>(kArrayLengthOffset) = static_cast<int32_t>(bytes.size());
    bytes.copy(value.Elements<char>().data(), bytes.size());
    const Ref string(std::exchange(top_, top_ + 2));
    memory::Store(&string.At<HeapSlot>(pinned::kStringValue), value);
    string.At<Coder>(pinned::StringCoder()) = coder;
    return string;
  }

  std::vector<uint64_t> heap_ = std::vector<uint64_t>(200'000);
  uint32_t top_ = 1;
  StringTable table_;
};

TEST_F(Interning, TellsApartStringsThatHaveTheSameBytes) {
  EXPECT_FALSE(table_.Find("ab"));
  const Ref wide = table_.Intern(NewString("ab", Coder::kUtf16));
  EXPECT_FALSE(table_.Find("ab"));
  const Ref narrow = table_.Intern(NewString("ab"));
  EXPECT_NE(narrow, wide);
  EXPECT_EQ(table_.Find("ab"), narrow);
  EXPECT_EQ(table_.Intern(NewString("ab", Coder::kUtf16)), wide);
}

TEST_F(Interning, FindsTheLivingBehindTheDeadAndAfterGrowing) {
  constexpr int kStrings = 2700;  // As many as the first table takes.
  std::vector<Ref> strings(kStrings);
  for (int i = 0; i < kStrings; ++i) {
    strings[i] = table_.Intern(NewString(std::to_string(i)));
  }
  const auto is_dead = [](Ref string) { return string.bits() % 2 == 0; };
  table_.VisitWeakly([&](Ref* root) {
    if (is_dead(*root)) *root = nullptr;
  });
  Arena arena;
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < kStrings; ++i) {
      ASSERT_EQ(table_.Find(std::to_string(i)),
                is_dead(strings[i]) ? nullptr : strings[i]);
    }
    if (round == 0) table_.MoveTo(arena);
    for (int i = 0; i < round * 5000; ++i) {
      table_.Intern(NewString("more" + std::to_string(i)));
    }
  }
}

}  // namespace
}  // namespace tenon::vm
