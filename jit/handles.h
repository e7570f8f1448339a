// How the compiler names the runtime's things without knowing their layout.

#ifndef TENON_JIT_HANDLES_H_
#define TENON_JIT_HANDLES_H_

#include <cstdint>

namespace tenon::jit {

// NOLINTBEGIN(performance-enum-size): a handle takes any value of its type.

// The value of each of these three is the word that compiled code passes to the
// runtime for it.
enum class ClassHandle : uintptr_t { kNone = 0 };
enum class MethodHandle : uintptr_t { kNone = 0 };
enum class SelectorHandle : uintptr_t { kNone = 0 };

// A heap object, for the length of one compilation. Two handles are equal
// exactly if their objects are.
enum class ObjectHandle : uintptr_t { kNull = 0 };

// NOLINTEND(performance-enum-size)

// What passes may ask about classes.
class Hierarchy {
 public:
  virtual ~Hierarchy() = default;
  virtual bool IsSubtype(ClassHandle klass, ClassHandle supertype) = 0;
};

// Why compiled code gave a frame back to the interpreter. The runtime remembers
// each trap's place, so that the next compilation does not make the same bet.
enum class Trap : uint8_t {
  kUnresolved,  // The interpreter has not linked this instruction yet.
  kUnreached,   // The profile said that control never comes here.
  kCheck,       // A null, bounds, cast, store or divisor check failed.
  kReceiver,    // The receiver's class is not one that the profile named.
  kIntrinsic,   // An intrinsic met a case that it leaves to the real method.
  kLoop,        // A check that was moved in front of a loop failed.
  kBoldLoop,  // One that the loop might not have made, or a bet on its counter.
  kException,  // An exception needs a handler that was not compiled.
  kIrregular,  // Locks or subroutines were not used in a nested way.
  kStress,     // No reason: deoptimisation is being tested.
  kOuterLoop,  // Code that was entered at a loop has come to one around that.
  kFault,      // A raw access has touched a lost page of a mapped file.
};

// No larger object is ever done without, or allocated late.
inline constexpr int32_t kMaxVirtualLength = 16;  // Of an array.
inline constexpr int32_t kMaxVirtualSize = 512;   // Of an instance, in bytes.

// Leaves that do the work of a method of the class library, given its
// arguments. Each returns a long: the result, or `kDeclined` if it has done
// nothing because the method would throw or would take too long. Those up to
// `CountAscii` write nothing.
#define TENON_JIT_ROUTINES(X) \
  X(EqualBytes)               \
  X(EqualChars)               \
  X(CompareBytes)             \
  X(CompareChars)             \
  X(CompareBytesToChars)      \
  X(Mismatch)                 \
  X(HashElements)             \
  X(FindByte)                 \
  X(FindChar)                 \
  X(FindBytes)                \
  X(FindChars)                \
  X(FindBytesInChars)         \
  X(MeasureUtf8)              \
  X(Crc32OfByte)              \
  X(Crc32)                    \
  X(Crc32OfMemory)            \
  X(Crc32c)                   \
  X(Crc32cOfMemory)           \
  X(Adler32)                  \
  X(Adler32OfMemory)          \
  X(CountAscii)               \
  X(WidenBytes)               \
  X(NarrowLatin1)             \
  X(NarrowAscii)              \
  X(CopyMemory)               \
  X(FillMemory)               \
  X(CopyChars)                \
  X(EncodeUtf8)               \
  X(DecodeUtf8)               \
  X(EncodeBase64)             \
  X(DecodeBase64)             \
  X(MultiplyNumbers)          \
  X(SquareNumber)             \
  X(MultiplyModulo)           \
  X(SquareModulo)             \
  X(Sort)                     \
  X(SortUnlessRuns)           \
  X(Partition)                \
  X(Md5)                      \
  X(Sha1)                     \
  X(Sha256)                   \
  X(Sha512)                   \
  X(Keccak)                   \
  X(EncryptAes)               \
  X(DecryptAes)               \
  X(EncryptEcb)               \
  X(DecryptEcb)               \
  X(EncryptCbc)               \
  X(DecryptCbc)               \
  X(CryptCtr)                 \
  X(Ghash)                    \
  X(ChaCha20)                 \
  X(Poly1305)

inline constexpr int64_t kDeclined = INT64_MIN;

// The kind of array that a routine is given UTF-16 characters in. The value
// shifts that array's length to their number.
enum class CharsIn : uint8_t { kChars, kBytes };

// The functions and stubs that compiled code calls. `X(name)`.
#define TENON_JIT_ENTRIES(X)                                                 \
  /* Through an exit frame: these take the thread, and may stop or throw. */ \
  X(Poll)                  /* () */                                          \
  X(NewInstance)           /* (class) -> object */                           \
  X(NewArray)              /* (array class, length) -> object */             \
  X(NewMultiArray)         /* (array class, int[] lengths) -> object */      \
  X(MonitorEnter)          /* (object) */                                    \
  X(Throw)                 /* (exception) */                                 \
  X(ThrowNullPointer)      /* () */                                          \
  X(ThrowIndexOutOfBounds) /* (index, length) */                             \
  X(ThrowClassCast)        /* (object, class) */                             \
  X(ThrowArrayStore)       /* (object) */                                    \
  X(ThrowDivisionByZero)   /* () */                                          \
  X(ThrowNegativeSize)     /* (length) */                                    \
  /* Leaves: plain C functions. */                                           \
  X(WakeContender) /* (thread, object) */                                    \
  X(CopyArray)     /* (from, index, to, index, length) -> int */             \
  X(FloatRemainder)                                                          \
  X(DoubleRemainder)                                                         \
  X(Exp)                                                                     \
  X(Log)                                                                     \
  X(Pow)                                                                     \
  X(Log10)                                                                   \
  X(Tanh)                                                                    \
  X(Cbrt)                                                                    \
  X(Sin)                                                                     \
  X(Cos)                                                                     \
  X(Tan)                                                                     \
  X(NanoTime)                                                                \
  X(CountClass) /* (ClassCounts*, object) */                                 \
  /* These two give null if they cannot do it at once. */                    \
  X(TryClone)    /* (thread, object) -> object */                            \
  X(TryNewArray) /* (thread, component class, length) -> object */           \
  /* (from, offset, to, offset, count): all in bytes, and all checked. */    \
  X(CopyBytes)                                                               \
  X(CopyReferences)                                                          \
  TENON_JIT_ROUTINES(X)                                                      \
  /* Stubs that keep every register: see `Op::kCallStub`. */                 \
  X(IsSubtype)       /* (class, class) -> int */                             \
  X(SelectMethod)    /* (class, selector) -> method */                       \
  X(HasLockedLately) /* (object) -> int: it is among the newest locks */     \
  /* Stubs, each with a convention of its own. */                            \
  X(Interpreter) /* Entered like a method. */                                \
  X(ExitCall)    /* Calls a function through an exit frame. */               \
  X(Deoptimize)

enum class Entry : uint8_t {
#define TENON_JIT_ENTRY(name) k##name,
  TENON_JIT_ENTRIES(TENON_JIT_ENTRY)
#undef TENON_JIT_ENTRY
};

}  // namespace tenon::jit

#endif  // TENON_JIT_HANDLES_H_
