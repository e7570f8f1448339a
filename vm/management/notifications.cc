// A collection only queues a copy of its figures, since it can run no Java.
// Usage is compared with a threshold when the threshold is set, and before and
// after each collection.

#include "vm/management/notifications.h"

#include <array>
#include <atomic>
#include <deque>
#include <optional>

#include "base/mutex.h"
#include "vm/core/events.h"
#include "vm/management/census.h"
#include "vm/management/pools.h"
#include "vm/memory/statistics.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::management {
namespace {

constexpr char kPool[] = "sun/management/MemoryPoolImpl";
constexpr char kSensor[] = "sun/management/Sensor";
constexpr char kCollector[] =
    "com/sun/management/internal/GarbageCollectorExtImpl";

// If the listeners fall further behind than this, the oldest events are lost.
constexpr size_t kLongestQueue = 4096;

constinit KnownField<Ref> usage_sensor(kPool, "usageSensor");
constinit KnownField<Ref> collection_sensor(kPool, "gcSensor");
constinit KnownField<bool> sensor_is_on(kSensor, "on");
constinit KnownMethod trigger_sensor(kSensor, "trigger",
                                     "(ILjava/lang/management/MemoryUsage;)V");
constinit KnownMethod clear_sensor(kSensor, "clear", "()V");
constinit KnownMethod info_builder(
    kCollector, "getGcInfoBuilder",
    "()Lcom/sun/management/internal/GcInfoBuilder;");
constinit KnownMethod send_notification(
    kCollector, "createGCNotification",
    "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;"
    "Lcom/sun/management/GcInfo;)V");

struct Notice {
  std::optional<size_t> collector;  // None if only a threshold was set.
  memory::Collection collection;
};

class Notifier {
 public:
  // Null if it throws.
  static Notifier* Started(Thread& thread) {
    Notifier& notifier = Instance();
    if (notifier.is_started_.exchange(true)) return &notifier;
    if (!StartServiceThread("Notification Thread",
                            [](Thread& own) { Instance().Run(own); })) {
      notifier.is_started_ = false;
      return Throw(thread, Throwable::kOutOfMemoryError,
                   "unable to create the thread that sends notifications");
    }
    events.collection_ended.Listen(
        [](size_t activity, const memory::Collection& latest) {
          Instance().Post({activity, latest});
        });
    return &notifier;
  }

  void Post(const Notice& notice) {
    const MutexLock lock(mutex_);
    if (notices_.size() == kLongestQueue) notices_.pop_front();
    notices_.push_back(notice);
    posted_.NotifyOne();
  }

  std::array<std::atomic<bool>, memory::kMostActivities> is_reported = {};
  std::array<std::atomic<Bytes>, memory::kMostPools> usage_thresholds = {};
  std::array<std::atomic<Bytes>, memory::kMostPools> collection_thresholds = {};

 private:
  static Notifier& Instance() {
    static Notifier& instance = *new Notifier;
    return instance;
  }

  Notice Take(Thread& thread) {
    const SafeScope safe(thread);
    const MutexLock lock(mutex_);
    while (notices_.empty()) posted_.Wait(mutex_);
    const Notice notice = notices_.front();
    notices_.pop_front();
    return notice;
  }

  // What a listener throws has nobody to go to.
  void Run(Thread& thread) {
    for (;;) {
      const auto [collector, collection] = Take(thread);
      for (size_t pool = 0; pool < CountHeapPools(); ++pool) {
        for (const auto* usages : {&collection.before, &collection.after}) {
          Sense(thread, pool, usage_sensor, usage_thresholds[pool],
                (*usages)[pool]);
          thread.TakeException();
        }
        if (!collector) continue;
        Sense(thread, pool, collection_sensor, collection_thresholds[pool],
              collection.after[pool]);
        thread.TakeException();
      }
      if (collector && is_reported[*collector]) {
        Report(thread, *collector, collection);
        thread.TakeException();
      }
    }
  }

  // A usage threshold counts its crossings, and a collection threshold every
  // collection that ends above it.
  static void Sense(Thread& thread, size_t pool, KnownField<Ref>& which,
                    Bytes threshold, memory::Usage usage) {
    const Ref bean = PoolBean(thread, pool);
    if (!bean) return;
    const Local sensor(thread, which.Get(bean));
    const bool is_on = sensor_is_on.Get(*sensor);
    if (threshold == Bytes(0) || usage.used < threshold) {
      if (is_on) clear_sensor.Call(thread, sensor);
    } else if (!is_on || &which == &collection_sensor) {
      const Local figures(thread, NewUsage(thread, usage));
      if (figures) trigger_sensor.Call(thread, sensor, int32_t{1}, figures);
    }
  }

  static void Report(Thread& thread, size_t collector,
                     const memory::Collection& collection) {
    const Local bean(thread, ManagerBean(thread, collector));
    if (!bean) return;
    const Local builder(thread, info_builder.Call<Ref>(thread, bean));
    if (!builder) return;
    const Local info(thread, NewCollectionInfo(thread, builder, collection));
    const auto text = [&](const char* characters) {
      return thread.has_exception() ? nullptr : NewString(thread, characters);
    };
    const collectors::Activity& activity =
        memory::DescribeCollector().activities[collector];
    const Local name(thread, text(activity.name));
    const Local action(thread, text(activity.action));
    const Local cause(thread, text(collection.cause));
    if (!cause) return;
    send_notification.Call(
        thread, bean,
        StartEpochMilliseconds() + UptimeMillisecondsAt(collection.end), name,
        action, cause, info);
  }

  std::atomic<bool> is_started_ = false;
  Mutex mutex_;
  ConditionVariable posted_;
  std::deque<Notice> notices_ TENON_GUARDED_BY(mutex_);
};

}  // namespace

void SetCollectionsReported(Thread& thread, size_t collector, bool is_on) {
  if (Notifier* notifier = Notifier::Started(thread)) {
    notifier->is_reported[collector] = is_on;
  }
}

void SetUsageThreshold(Thread& thread, size_t pool, Bytes threshold) {
  if (Notifier* notifier = Notifier::Started(thread)) {
    notifier->usage_thresholds[pool] = threshold;
    const memory::PoolUsages now = memory::UsageOfPools();
    notifier->Post({std::nullopt, {.before = now, .after = now}});
  }
}

void SetCollectionThreshold(Thread& thread, size_t pool, Bytes threshold) {
  if (Notifier* notifier = Notifier::Started(thread)) {
    notifier->collection_thresholds[pool] = threshold;
  }
}

}  // namespace tenon::vm::management
