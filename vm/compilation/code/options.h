#ifndef TENON_VM_COMPILATION_CODE_OPTIONS_H_
#define TENON_VM_COMPILATION_CODE_OPTIONS_H_

#include <cstdint>
#include <string>

#include "base/units.h"
#include "vm/compilation/code/directives.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {

// What the flags say. `AddFlags` explains each.
struct Options {
  bool enabled = true;
  bool background = true;
  int64_t threads = 0;
  int64_t call_threshold = 500;
  int64_t thorough_threshold = 15000;
  int64_t loop_threshold = 12000;
  int64_t trap_threshold = 8;
  int64_t tuning_delay = 1500;  // In milliseconds.
  Bytes code_cache_size = MiB(240);

  bool use_archived_code = true;
  bool use_osr = true;
  bool use_inlining = true;
  bool use_speculation = true;
  bool use_cpu_extensions = true;
  bool tests_cards = false;      // On many processors it is true.
  int64_t max_vector_size = 32;  // In bytes.
  std::string skipped_passes;
  std::string barrier_counts_file;
  int64_t limit = INT64_MAX;

  bool deoptimize_a_lot = false;
  bool verify = false;
  bool print_compilation = false;
  bool print_deoptimization = false;
  bool print_ir = false;
  bool perf_map = false;
  bool perf_map_inlining = false;
};

Options& options();

// Not if a flag has the compiler make other code than usual, or watches it
// work.
bool MayReuseCode();

// "java.lang.String::length".
std::string FilterName(const Method* method);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_CODE_OPTIONS_H_
