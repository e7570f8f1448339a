// Which accesses need which part of the load-reference barrier set. Its C++
// class and its emitter both follow these rules, and both call the slow paths
// of load_reference_support.h.
//
// The strong invariant: no thread ever holds a from-space reference, so none is
// ever stored. It follows that a slot which has been healed, that is, made to
// refer to to-space, stays healed. So each barrier comes *before* its access,
// which is then the bare one:
//
//   load, compare-and-swap, exchange   if (moving) Heal(slot)
//   array copy, clone                  if (moving) Heal(each source slot)
//   any write that WriteKeepsOld       if (marking) Keep(slot)
//
// No safepoint may lie between a barrier and its access. A swap cannot fail
// falsely, for after Heal both of its sides are in to-space. The one exception
// is a weak or phantom load: if any flag is set, a slow path replaces it.
//
// A write that WriteMarksCard (card_rules.h) marks it *after* the write, with
// no test and no safepoint between. The collector cleans a card, fences, and
// then reads the slots on it, all beside the mutators: it sees the write, or
// leaves the card dirty. So the two stores must be seen in order, as x86-64 has
// it.
//
// Constants in compiled code are loaded with no barrier: the collector moves
// their objects, and updates them, in the pause that sets kMoving.

#ifndef TENON_BARRIERS_LOAD_REFERENCE_RULES_H_
#define TENON_BARRIERS_LOAD_REFERENCE_RULES_H_

#include <cstdint>

#include "barriers/access.h"
#include "heap/mutator_state.h"

namespace tenon::barriers::load_reference {

// The low byte of MutatorState::barrier_flags. A thread's flags change only at
// its safepoints. Each generation has a snapshot of its own. kMarkingOld may be
// set along with kMoving or a flag of the young one; no other two are.
inline constexpr uint8_t kMarkingOld = heap::MutatorState::kMarking;
inline constexpr uint8_t kMarkingYoung = 8;
inline constexpr uint8_t kMarking = kMarkingOld | kMarkingYoung;
// Slots may refer to from-space: the collection set.
inline constexpr uint8_t kMoving = 2;
// Marking is over, and weak slots may still refer to the dead.
inline constexpr uint8_t kClearingOld = 4;
inline constexpr uint8_t kClearingYoung = 16;
inline constexpr uint8_t kClearing = kClearingOld | kClearingYoung;
inline constexpr uint8_t kAnyFlag = kMarking | kMoving | kClearing;

// In MutatorState::barrier_words: the LoadReferenceSupport, and a table with a
// byte for each granule of the heap. While kMoving is set, a slot needs Heal
// only if table[offset of its object >> kGranuleShift] is not 0. Null has an
// entry too, which is 0. Heal makes this test itself, so it is only a shortcut.
inline constexpr int kSupportWord = 0;
inline constexpr int kCollectionSetWord = 1;
inline constexpr int kGranuleShift = 16;
// All ones while kMoving is set, and else zero. Loads test this one.
inline constexpr int kMovingWord = 2;

// In MutatorState::slow_paths. Each takes a slot's address, and may be called
// only under its flags.
//
// kMarking: keeps the object that the slot refers to, if any. No result.
inline constexpr int kKeepSlowPath = 0;
// kMoving: heals the slot, and returns its value, which a load may use.
inline constexpr int kHealSlowPath = 1;
// kAnyFlag: does the whole of a weak or phantom load, and returns the value.
// Its argument is the slot's address plus WeakLoadTag.
inline constexpr int kWeakLoadSlowPath = 2;

// Slots are aligned to at least four bytes, which leaves two bits.
inline constexpr int kPeekTag = 1;
inline constexpr int kPhantomTag = 2;
constexpr int WeakLoadTag(Access access) {
  return (access.peek ? kPeekTag : 0) |
         (access.strength == Strength::kPhantom ? kPhantomTag : 0);
}

// Roots are marked concurrently too. A weak slot was no path to its object.
constexpr bool WriteKeepsOld(Access access) {
  return !access.initializing && access.strength == Strength::kStrong;
}

}  // namespace tenon::barriers::load_reference

#endif  // TENON_BARRIERS_LOAD_REFERENCE_RULES_H_
