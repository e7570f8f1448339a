#include "vm/recorder/traces.h"

#include <algorithm>
#include <utility>

#include "base/mutex.h"

namespace tenon::vm::recorder {
namespace {

using FrameKind = sampling::SampledFrame::Kind;

constinit Mutex filters_mutex;
[[clang::no_destroy]] constinit std::vector<std::vector<FilteredMethod>> filters
    TENON_GUARDED_BY(filters_mutex);

bool IsFiltered(int64_t filter, const Method& method) {
  const MutexLock lock(filters_mutex);
  return static_cast<size_t>(filter) < filters.size() &&
         std::ranges::any_of(
             filters[filter],
             [&](const FilteredMethod& each) {
               return each.holder == method.holder->name->view() &&
                      (each.name.empty() || each.name == method.name->view());
             });
}

FrameKind KindOfFrame(const Frame& frame) {
  switch (frame.kind()) {
    case Frame::Kind::kCompiled:
      return FrameKind::kCompiled;
    case Frame::Kind::kNative:
      return FrameKind::kNative;
    default:
      return FrameKind::kInterpreted;
  }
}

void ExtendUnfiltered(Trace& trace, JavaFrames& frames, int64_t filter) {
  const size_t depth = trace_depth;
  Address last_fp;
  for (JavaFrame next; frames.Next(next);) {
    if (filter != kNoFilter && trace.frames.empty() &&
        IsFiltered(filter, *next.method)) {
      continue;
    }
    const Frame& frame = frames.last_frame();
    if (std::exchange(last_fp, frame.fp()) == frame.fp()) {
      trace.frames.back().kind = FrameKind::kInlined;
    }
    if (trace.frames.size() >= depth) {
      trace.is_truncated = true;
      return;
    }
    trace.frames.push_back({next.method, next.bci, KindOfFrame(frame)});
  }
}

}  // namespace

void Extend(Trace& trace, JavaFrames& frames) {
  ExtendUnfiltered(trace, frames, kNoFilter);
}

int64_t AddFilter(std::vector<FilteredMethod> methods) {
  const MutexLock lock(filters_mutex);
  filters.push_back(std::move(methods));
  return static_cast<int64_t>(filters.size() - 1);
}

void RemoveFilter(int64_t filter) {
  const MutexLock lock(filters_mutex);
  if (static_cast<size_t>(filter) < filters.size()) filters[filter] = {};
}

Trace TraceOf(Thread& thread, int skipped, int64_t filter) {
  constexpr size_t kUsualDepth = 32;
  JavaFrames frames = JavaFrames::OfCurrent(thread);
  for (JavaFrame frame; skipped > 0 && frames.Next(frame);) --skipped;
  Trace trace;
  trace.frames.reserve(kUsualDepth);
  ExtendUnfiltered(trace, frames, filter);
  return trace;
}

}  // namespace tenon::vm::recorder
