// What a fuzz_test defines, and what it is given. An input that fails is kept
// among the test's undeclared outputs; to try it again, give it as an argument.

#ifndef TENON_TOOLS_FUZZ_FUZZ_H_
#define TENON_TOOLS_FUZZ_FUZZ_H_

#include <string>
#include <string_view>
#include <vector>

namespace tenon::fuzz {

// The fuzzer defines these two. Try crashes if it finds a fault, and otherwise
// says whether the parser accepted the input, which it must for every seed.
std::vector<std::string> Seeds();
bool Try(std::string_view input);

// The path of a file in memory that holds `bytes` until the next call.
std::string FileWith(std::string_view bytes);

std::string ContentsOf(const std::string& path);

}  // namespace tenon::fuzz

#endif  // TENON_TOOLS_FUZZ_FUZZ_H_
