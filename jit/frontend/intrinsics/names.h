// All that the intrinsics name in the class library. A name that is not there
// only costs speed, so a test has to hold these against the JDK.

#ifndef TENON_JIT_FRONTEND_INTRINSICS_NAMES_H_
#define TENON_JIT_FRONTEND_INTRINSICS_NAMES_H_

#include <string>
#include <vector>

namespace tenon::jit::intrinsics {

struct Name {
  std::string holder;  // As "java/lang/Math".
  std::string method;
  std::string descriptor;
  // An instance field of the holder that the intrinsic reads; or both empty.
  std::string field = {};
  std::string field_descriptor = {};
};

std::vector<Name> AllNames();

}  // namespace tenon::jit::intrinsics

#endif  // TENON_JIT_FRONTEND_INTRINSICS_NAMES_H_
