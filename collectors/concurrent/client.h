// What the concurrent collector needs of a language: heap/client.h and
// heap/errands.h. simple_world.h supplies the part that concerns threads.

#ifndef TENON_COLLECTORS_CONCURRENT_CLIENT_H_
#define TENON_COLLECTORS_CONCURRENT_CLIENT_H_

#include "heap/errands.h"

namespace tenon::collectors::concurrent {

template <typename C>
concept Client = heap::RunsErrands<C>;

using heap::Errand;
using heap::PauseTimes;
using heap::RootUse;

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_CLIENT_H_
