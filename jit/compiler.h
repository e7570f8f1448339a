// The compiler's one entry point.

#ifndef TENON_JIT_COMPILER_H_
#define TENON_JIT_COMPILER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "barriers/emitter.h"
#include "jit/code/compiled_method.h"
#include "jit/ir/opcodes.h"
#include "jit/ir/text.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {

struct BarrierCounts;

struct Options {
  // Whether to use what the processor has beyond x86-64-v2.
  bool use_cpu_extensions = true;
  // In bytes. Under 16, neither loops nor the Vector API get vectors.
  int64_t max_vector_size = kVectorSize;
  // Whether to run the verifier after each pass, and abort if it objects.
  bool verify = false;
  // The names of passes to leave out, separated by commas.
  std::string_view skipped_passes = {};
  // If both are set, the IR is appended to `dump` after each step.
  Names* names = nullptr;
  std::string* dump = nullptr;
  // Is filled in, if it is set.
  BarrierCounts* barrier_counts = nullptr;
};

// Returns why the method cannot be compiled, or null. Any number of threads may
// compile at once.
const char* Compile(Runtime& runtime, const barriers::Emitter& barriers,
                    const Request& request, const Options& options,
                    CompiledMethod& result);

// Those that code would be compiled for, as Assumption::Kind::kCpuFeatures.
uint32_t CpuFeatures(bool use_cpu_extensions, int64_t max_vector_size);

Capabilities CapabilitiesOf(bool use_cpu_extensions, int64_t max_vector_size);

// Whether a list separated by commas has `word` in it.
bool ListContains(std::string_view list, std::string_view word);

}  // namespace tenon::jit

#endif  // TENON_JIT_COMPILER_H_
