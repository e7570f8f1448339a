#ifndef TENON_TOOLS_BENCH_CALLGRIND_H_
#define TENON_TOOLS_BENCH_CALLGRIND_H_

#include <string_view>

namespace tenon::bench {

// The instructions that a profile gives to libjvm.so and to generated code,
// which no ELF file holds. The rest belong to the JDK, the loader and the C
// library, and the last two differ from machine to machine. The profile must
// have been written with --compress-strings=no.
double OwnInstructions(std::string_view profile);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_CALLGRIND_H_
