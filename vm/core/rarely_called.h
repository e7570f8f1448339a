#ifndef TENON_VM_CORE_RARELY_CALLED_H_
#define TENON_VM_CORE_RARELY_CALLED_H_

// For the slow half of an inline function. It saves the integer registers
// itself, so its callers need save none on their fast paths.
#define TENON_RARELY_CALLED __attribute__((cold, noinline, preserve_most))

#endif  // TENON_VM_CORE_RARELY_CALLED_H_
