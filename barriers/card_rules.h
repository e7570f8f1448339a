// Which accesses need which part of the card barrier set. Its C++ class and its
// emitter both follow these rules.
//
// The card barrier lets a young collection find the old slots that refer to
// young objects. It has no test and no fence: a filter costs more than the byte
// that it saves, and a table is read only while the mutators are stopped or are
// marking the other one. The tables are swapped in a pause, so no safepoint may
// lie between finding a card, marking it and the store.
//
// On many processors, a line of cards that several keep writing costs more than
// a test, so there a card may be marked only unless it is dirty. That needs no
// fence either: nothing cleans the mutators' table outside a pause, so a card
// that a thread has seen dirty stays dirty until that thread's next safepoint.
//
// The snapshot barrier costs one test of the thread's flags, unless a
// concurrent marking is under way; see heap/snapshot.h. It need not be atomic
// with the write. Of several threads that overwrite a slot, the first to do so
// has kept the value that the snapshot held, and only that value matters.

#ifndef TENON_BARRIERS_CARD_RULES_H_
#define TENON_BARRIERS_CARD_RULES_H_

#include "barriers/access.h"

namespace tenon::barriers {

// Given a slot's address, keeps the object that the slot refers to.
inline constexpr int kKeepSlowPath = 0;

// Each collection visits all roots, and a new object is young.
constexpr bool WriteMarksCard(Access access) {
  return access.place == Place::kHeap && !access.initializing;
}

// A weak slot was no path to its object.
constexpr bool WriteKeeps(Access access) {
  return WriteMarksCard(access) && access.strength == Strength::kStrong;
}

constexpr bool LoadKeeps(Access access) {
  return access.strength != Strength::kStrong && !access.peek;
}

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_CARD_RULES_H_
