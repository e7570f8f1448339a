#include "tools/bench/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace tenon::bench {
namespace {

std::string ReadAndClose(int descriptor) {
  std::string text;
  char buffer[4096];
  for (ssize_t size; (size = read(descriptor, buffer, sizeof buffer)) > 0;) {
    text.append(buffer, size);
  }
  close(descriptor);
  return text;
}

double Microseconds(const timeval& time) {
  return static_cast<double>(time.tv_sec * 1'000'000 + time.tv_usec);
}

}  // namespace

Outcome Execute(Words command) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // Orphans become ours to wait for.
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  int ends[2];
  const int errors = memfd_create("errors", MFD_CLOEXEC);
  if (errors < 0 || pipe2(ends, O_CLOEXEC) != 0) Fail("cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);

  Outcome outcome;
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  if (int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(),
                               environ)) {
    Fail("cannot run " + command[0] + ": " + std::strerror(error));
  }
  close(ends[1]);
  outcome.output = ReadAndClose(ends[0]);
  int status = 0;
  rusage usage = {};
  wait4(child, &status, 0, &usage);
  const std::chrono::duration<double, std::micro> elapsed =
      std::chrono::steady_clock::now() - start;
  outcome.microseconds = elapsed.count();
  outcome.peak_kibibytes = static_cast<double>(usage.ru_maxrss);

  while (wait4(-1, nullptr, 0, &usage) > 0) {
    outcome.orphans_cpu_microseconds +=
        Microseconds(usage.ru_utime) + Microseconds(usage.ru_stime);
  }
  posix_spawn_file_actions_destroy(&actions);
  lseek(errors, 0, SEEK_SET);
  outcome.errors = ReadAndClose(errors);
  if (status != 0) {
    Fail("this command failed: " + Join(command) + '\n' + outcome.output +
         outcome.errors);
  }
  return outcome;
}

void Fail(const std::string& message) {
  std::fprintf(stderr, "bench: %s\n", message.c_str());
  std::exit(1);
}

std::string Join(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    text.append(text.empty() ? "" : " ").append(word);
  }
  return text;
}

}  // namespace tenon::bench
