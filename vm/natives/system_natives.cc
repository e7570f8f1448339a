// System and Runtime, and the classes through which the JDK asks what its VM is
// and can do.

#include <algorithm>
#include <cstdint>
#include <ctime>

#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/raw_memory.h"
#include "vm/core/class_table.h"
#include "vm/core/frame.h"
#include "vm/core/loader.h"
#include "vm/natives/tables.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/identity_hash.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"
#include "vm/settings/options.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm {
namespace {

timespec WallClock() {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now;
}

int64_t CurrentTimeMillis(Thread& /*thread*/) {
  const timespec now = WallClock();
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

int64_t NanoTime(Thread& /*thread*/) { return MonotonicNanoseconds(); }

int32_t IdentityHashCode(Thread& thread, Ref object) {
  return object ? IdentityHash(thread, object) : 0;
}

constexpr NativeEntry kSystem[] = {
    {"registerNatives", DoNothing},
    {"arraycopy", kNative<CopyArray>},
    {"identityHashCode", kNative<IdentityHashCode>},
    {"currentTimeMillis", kNative<CurrentTimeMillis>},
    {"nanoTime", kNative<NanoTime>},
};

int32_t Processors(Thread& /*thread*/, Ref /*self*/) {
  return AvailableProcessors();
}

uint64_t FreeMemory(Thread& /*thread*/, Ref /*self*/) {
  const memory::Usage usage = memory::CurrentUsage();
  return usage.used < usage.committed ? (usage.committed - usage.used).count()
                                      : 0;
}

uint64_t TotalMemory(Thread& /*thread*/, Ref /*self*/) {
  return memory::CurrentUsage().committed.count();
}

uint64_t MaxMemory(Thread& /*thread*/, Ref /*self*/) {
  return memory::CurrentUsage().maximum.count();
}

void CollectGarbage(Thread& thread, Ref /*self*/) {
  if (options().disable_explicit_gc) return;
  // Retired code may be all that keeps a class loaded.
  compiler::SweepCode(thread);
  memory::Collect(thread);
}

constexpr NativeEntry kRuntime[] = {
    {"availableProcessors", kNative<Processors>},
    {"freeMemory", kNative<FreeMemory>},
    {"totalMemory", kNative<TotalMemory>},
    {"maxMemory", kNative<MaxMemory>},
    {"gc", kNative<CollectGarbage>},
};

// The nanoseconds from `epoch_second` to now, or -1 if that is too far off.
int64_t NanoTimeAdjustment(Thread& /*thread*/, int64_t epoch_second) {
  constexpr int64_t kFarthest = int64_t{1} << 32;
  const timespec now = WallClock();
  if (epoch_second <= now.tv_sec - kFarthest ||
      epoch_second >= now.tv_sec + kFarthest) {
    return -1;
  }
  return (now.tv_sec - epoch_second) * kNanosecondsPerSecond + now.tv_nsec;
}

Ref LatestUserDefinedLoader(Thread& thread) {
  JavaFrames frames(thread);
  for (JavaFrame frame; frames.Next(frame);) {
    const Loader* loader = frame.method->holder->loader;
    if (!loader->is_privileged) return loader->java_object();
  }
  return nullptr;
}

Ref RuntimeArguments(Thread& thread) {
  const std::vector<std::string>& arguments = options().arguments;
  return NewFilledArray(thread, known::string, arguments.size(), [&](size_t i) {
    return NewString(thread, arguments[i]);
  });
}

constexpr NativeEntry kVm[] = {
    {"initialize", DoNothing},  // It is this class's `registerNatives`.
    {"getNanoTimeAdjustment", kNative<NanoTimeAdjustment>},
    {"latestUserDefinedLoader0", kNative<LatestUserDefinedLoader>},
    {"getRuntimeArguments", kNative<RuntimeArguments>},
};

bool IsPreviewEnabled(Thread& /*thread*/) {
  return class_options().enable_preview;
}

constexpr NativeEntry kPreviewFeatures[] = {
    {"isPreviewEnabled", kNative<IsPreviewEnabled>},
};

// The JDK's own archiving is never on, so it calls no other of its natives
// but those in vm/archive.
constexpr NativeEntry kCds[] = {
    {"getRandomSeedForDumping", kAlways<int64_t{0}>},
    {"needsClassInitBarrier0", kAlways<false>},
    {"initializeFromArchive", DoNothing},
};

// The counters that Java makes are buffers in the heap, which an archive can
// hold. No other process reads them; vm/management has those that tools do.
constinit KnownMethod wrap_bytes("java/nio/ByteBuffer", "wrap",
                                 "([B)Ljava/nio/ByteBuffer;");

Ref WrapBytes(Thread& thread, Ref array) {
  const Local bytes(thread, array);
  return bytes ? wrap_bytes.Call<Ref>(thread, bytes) : nullptr;
}

Ref CreateLong(Thread& thread, Ref /*self*/, Ref /*name*/,
               int32_t /*variability*/, int32_t /*units*/, int64_t value) {
  return WrapBytes(
      thread, NewByteArray(thread, {reinterpret_cast<const uint8_t*>(&value),
                                    sizeof(value)}));
}

Ref CreateByteArray(Thread& thread, Ref /*self*/, Ref /*name*/,
                    int32_t /*variability*/, int32_t /*units*/, Handle value,
                    int32_t capacity) {
  if (!value) return Throw(thread, Throwable::kNullPointerException);
  const Local bytes(thread, NewArray(thread, BasicType::kByte, capacity));
  if (!bytes) return nullptr;
  CopyArray(thread, value, 0, bytes, 0, std::min(value->length(), capacity));
  return WrapBytes(thread, *bytes);
}

int64_t Ticks(Thread& /*thread*/, Ref /*self*/) {
  return MonotonicNanoseconds();
}

constexpr NativeEntry kPerf[] = {
    {"registerNatives", DoNothing},
    {"createLong", kNative<CreateLong>},
    {"createByteArray", kNative<CreateByteArray>},
    {"highResCounter", kNative<Ticks>},
    {"highResFrequency", kAlways<kNanosecondsPerSecond>},
};

// -1 is how a VM says that it has no vector registers to offer. Libraries that
// ask then choose their scalar loops.
int32_t MaxLaneCount(Thread& /*thread*/, Ref lane_type) {
  const Class* lane = lane_type ? ClassOfMirror(lane_type) : nullptr;
  const size_t bytes = compiler::SupportForVectors().size.count();
  if (lane == nullptr || !lane->is_primitive() ||
      lane->type == BasicType::kVoid || bytes == 0) {
    return -1;
  }
  return static_cast<int32_t>(
      bytes >> PrimitiveArrayClass(lane->type)->shape.element_shift);
}

// The library looks up its transcendental functions by these and the lane
// count, though only their Java code is ever run.
Ref VectorFeatures(Thread& thread) {
  return InternString(thread, compiler::SupportForVectors().size.count() != 0
                                  ? "avx, avx2"
                                  : "");
}

constexpr NativeEntry kVectorSupport[] = {
    {"registerNatives", DoNothing},
    {"getMaxLaneCount", kNative<MaxLaneCount>},
    {"getCPUFeatures", kNative<VectorFeatures>},
};

constexpr NativeClass kClasses[] = {
    {"java/lang/System", kSystem},
    {"java/lang/Runtime", kRuntime},
    {"jdk/internal/misc/VM", kVm},
    {"jdk/internal/misc/PreviewFeatures", kPreviewFeatures},
    {"jdk/internal/misc/CDS", kCds},
    {"jdk/internal/perf/Perf", kPerf},
    {"jdk/internal/vm/vector/VectorSupport", kVectorSupport},
};

}  // namespace

std::span<const NativeClass> SystemNatives() { return kClasses; }

}  // namespace tenon::vm
