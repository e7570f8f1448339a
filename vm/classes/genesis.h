// The VM's birth, from nothing or from an archive.

#ifndef TENON_VM_CLASSES_GENESIS_H_
#define TENON_VM_CLASSES_GENESIS_H_

#include <span>
#include <string>

#include "vm/core/thread.h"

namespace tenon::vm {

struct Universe;

// Makes the universe, the boot loader, the first classes and their mirrors,
// and attaches the calling thread. No Java code runs, and no class is
// initialised. The heap is ready. Returns null after setting `error`.
Thread* Genesis(std::string& error);

// The same, with a universe and a class table that an archive holds.
Thread* AdoptUniverse(Universe* archived, std::span<Class*> classes,
                      std::string& error);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_GENESIS_H_
