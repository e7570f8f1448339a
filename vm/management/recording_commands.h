// The JFR commands, which the JDK's jdk.jfr module parses and carries out. Each
// function returns its output, or throws.

#ifndef TENON_VM_MANAGEMENT_RECORDING_COMMANDS_H_
#define TENON_VM_MANAGEMENT_RECORDING_COMMANDS_H_

#include <span>
#include <string>
#include <string_view>

#include "vm/core/thread.h"
#include "vm/management/commands.h"

namespace tenon::vm::management {

std::string CheckRecordings(Thread& thread, const Arguments& arguments);
std::string ConfigureRecordings(Thread& thread, const Arguments& arguments);
std::string DumpRecording(Thread& thread, const Arguments& arguments);
std::string StartRecording(Thread& thread, const Arguments& arguments);
std::string StopRecording(Thread& thread, const Arguments& arguments);
std::string ViewRecording(Thread& thread, const Arguments& arguments);

// For -XX:StartFlightRecording, whose options have commas between them.
std::string StartFirstRecording(Thread& thread, std::string_view settings);
// Each word is "key=value", in the terms of JFR.configure or of
// -XX:FlightRecorderOptions.
std::string ConfigureRecorder(Thread& thread,
                              std::span<const std::string> words,
                              bool is_verbose);

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_RECORDING_COMMANDS_H_
