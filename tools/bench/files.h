// Files, and giving up. A function here that cannot do its job calls Fail.

#ifndef TENON_TOOLS_BENCH_FILES_H_
#define TENON_TOOLS_BENCH_FILES_H_

#include <string>
#include <string_view>
#include <vector>

namespace tenon::bench {

// Prints the message and ends the program.
[[noreturn]] void Fail(const std::string& message);

bool Exists(const std::string& path);
bool IsFolder(const std::string& path);
std::string AbsolutePath(const std::string& path);
// Sorted; none if there is no such folder.
std::vector<std::string> NamesIn(const std::string& folder);

std::string ReadFile(const std::string& path);
// Replaces the file in one step or not at all, and makes its folder.
void WriteFile(const std::string& path, std::string_view bytes);
// Of a file or a folder.
void Copy(const std::string& from, const std::string& to);
void Remove(const std::string& path);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_FILES_H_
