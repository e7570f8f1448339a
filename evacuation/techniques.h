#ifndef TENON_EVACUATION_TECHNIQUES_H_
#define TENON_EVACUATION_TECHNIQUES_H_

namespace tenon::evacuation {

// A compile-time parameter of a trace. Collectors use them all; tests and
// benchmarks turn one off to show what it gains.
struct Techniques {
  // Long arrays are scanned, and copied, in chunks that any worker may take.
  bool splitting = true;
  // Idle workers take tasks from busy ones.
  bool stealing = true;
  // A slot waits in a pipeline while its target is fetched.
  bool prefetching = true;
  // The worker has its own copy of the tables' addresses.
  bool cached_state = true;
  // Its buffers grow far beyond the card that a space deals in.
  bool large_buffers = true;
  // It marks only cards that will be read, and each only once.
  bool sparing_cards = true;
  // It claims objects with a plain store, in blocks that it has to itself.
  bool leasing = true;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_TECHNIQUES_H_
