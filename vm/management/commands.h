// The diagnostic commands, which `jcmd` and DiagnosticCommandMBean run.

#ifndef TENON_VM_MANAGEMENT_COMMANDS_H_
#define TENON_VM_MANAGEMENT_COMMANDS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vm/core/thread.h"

namespace tenon::vm::management {

// A command's arguments, once they have been checked against its parameters.
struct Arguments {
  // Empty if the parameter was not given.
  std::string_view Text(std::string_view name) const;
  bool IsOn(std::string_view name) const;

  std::vector<std::pair<std::string_view, std::string>> values;
};

struct Parameter {
  enum class Kind : uint8_t {
    kSwitch,    // -all, or -all=false
    kOption,    // -format=json
    kOptional,  // These two are known by their position.
    kRequired,
  };

  bool is_positional() const { return kind >= Kind::kOptional; }

  const char* name;
  Kind kind;
  const char* help;
};

struct Command {
  const char* name;
  // Returns its output as UTF-8, or throws.
  std::string (*run)(Thread& thread, const Arguments& arguments);
  const char* help;
  std::span<const Parameter> parameters = {};
  // The bean, which a remote client may reach, does not offer it.
  bool is_local = false;
  // It gets every word as a value with no name, and explains itself if the one
  // word is "help".
  bool reads_own_words = false;
};

enum class Caller : uint8_t { kBean, kAttachedTool };

std::vector<const Command*> CommandsFor(Caller caller);

// The first word names the command. Returns its output, or throws; bad words
// get an IllegalArgumentException.
std::string RunCommand(Thread& thread, Caller caller,
                       std::span<const std::string> words);
// The same for each line of `text`.
std::string RunCommandLines(Thread& thread, Caller caller,
                            std::string_view text);

// For the dump at an OutOfMemoryError; 0 does not compress it.
constinit inline int64_t heap_dump_gzip_level = 0;

// What SIGQUIT prints: the threads, and whatever these add.
struct QuitFlags {
  bool synchronizers = false;
  bool histogram = false;
};
constinit inline QuitFlags quit_flags;
std::string DescribeOnQuit(Thread& thread);

// What the JDK has for tools to know about this VM, as a properties file.
std::string AgentProperties(Thread& thread);

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_COMMANDS_H_
