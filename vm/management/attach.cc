// A request is five strings that each end in a zero: the protocol's version,
// the operation, and three arguments. The reply is a status on a line of its
// own, and then text until the connection closes.

#include "vm/management/attach.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "base/os_thread.h"
#include "vm/jvmti/jvmti.h"
#include "vm/management/commands.h"
#include "vm/management/flag_reports.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::management {
namespace {

constexpr char kThreadName[] = "Attach Listener";
constexpr size_t kLongestRequest = 16384;
// A tool that stalls must not keep others out for ever.
constexpr timeval kPatience = {.tv_sec = 30, .tv_usec = 0};

struct Request {
  std::string version;
  std::string operation;
  std::array<std::string, 3> arguments;
};

constinit KnownMethod to_string("java/lang/Object", "toString",
                                "()Ljava/lang/String;");

constinit std::atomic<int> listener = -1;

std::string SocketPath() { return "/tmp/.java_pid" + std::to_string(getpid()); }

bool IsOurs(const std::string& path) {
  struct stat status;
  return lstat(path.c_str(), &status) == 0 && status.st_uid == geteuid();
}

bool IsRequest(const std::string& path) {
  struct stat status;
  return lstat(path.c_str(), &status) == 0 &&
         (status.st_uid == geteuid() || status.st_uid == 0);
}

// The socket gets its name only once nobody else can connect to it.
int Listen() {
  const std::string path = SocketPath();
  sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = {}};
  (path + ".tmp").copy(address.sun_path, sizeof(address.sun_path) - 1);
  unlink(address.sun_path);
  const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor >= 0 &&
      bind(descriptor, reinterpret_cast<sockaddr*>(&address),
           sizeof(address)) == 0 &&
      chmod(address.sun_path, 0600) == 0 &&
      lchown(address.sun_path, geteuid(), getegid()) == 0 &&
      listen(descriptor, SOMAXCONN) == 0 &&
      rename(address.sun_path, path.c_str()) == 0) {
    return descriptor;
  }
  Print(stderr, "Tenon cannot listen on %s: %s\n", path.c_str(),
        std::strerror(errno));
  unlink(address.sun_path);
  if (descriptor >= 0) close(descriptor);
  return -1;
}

// Nothing if the peer is not admitted, or sends no whole request.
std::optional<Request> Receive(int connection) {
  ucred peer;
  socklen_t size = sizeof(peer);
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      !IsAdmitted({peer.uid, peer.gid}, {geteuid(), getegid()})) {
    return std::nullopt;
  }
  for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(connection, SOL_SOCKET, direction, &kPatience,
               sizeof(kPatience));
  }
  Request request;
  const std::array fields = {&request.version, &request.operation,
                             &request.arguments[0], &request.arguments[1],
                             &request.arguments[2]};
  std::string bytes(kLongestRequest, '\0');
  size_t field = 0;
  for (size_t room = kLongestRequest; room > 0;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(read(connection, bytes.data(), room));
    if (count <= 0) break;
    room -= count;
    for (const char c : std::string_view(bytes.data(), count)) {
      if (c != '\0') {
        *fields[field] += c;
      } else if (++field == fields.size()) {
        return request;
      }
    }
  }
  return std::nullopt;
}

void Send(int connection, std::string_view reply) {
  while (!reply.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        send(connection, reply.data(), reply.size(), MSG_NOSIGNAL));
    if (count <= 0) return;
    reply.remove_prefix(count);
  }
}

std::string PrintFlag(std::string_view name) {
  for (const FlagReport& flag : ReportFlags()) {
    if (flag.name == name) return flag.AsOption() + "\n";
  }
  return Format("no such flag '%s'\n", std::string(name).c_str());
}

std::string Refuse(Thread& thread, const std::string& what) {
  Throw(thread, Throwable::kUnsupportedOperationException,
        "Tenon does not support " + what);
  return "";
}

std::string WriteToFile(Thread& thread, const std::string& path,
                        const std::string& text) {
  const SafeScope safe(thread);
  std::FILE* file = std::fopen(path.c_str(), "we");
  const bool is_written =
      file != nullptr && std::fputs(text.c_str(), file) >= 0;
  if (file != nullptr && std::fclose(file) == 0 && is_written) {
    return "Heap inspection file created: " + path + "\n";
  }
  return "Unable to create " + path + ": " + std::strerror(errno) + "\n";
}

// The older tools have operations of their own for some of the commands.
std::string Perform(Thread& thread, const Request& request) {
  const std::string& operation = request.operation;
  const auto& [first, second, third] = request.arguments;
  const auto run = [&thread](const std::vector<std::string>& words) {
    return RunCommand(thread, Caller::kAttachedTool, words);
  };
  const auto flag = [](const char* name, bool is_on) {
    return Format("%s=%s", name, is_on ? "true" : "false");
  };
  if (request.version != "1") return Refuse(thread, "this attach protocol");
  if (operation == "getversion") return "1";
  if (operation == "jcmd") {
    return RunCommandLines(thread, Caller::kAttachedTool, first);
  }
  if (operation == "threaddump") {
    return run({"Thread.print", flag("-l", first.find('l') != first.npos)});
  }
  if (operation == "dumpheap") {
    return run({"GC.heap_dump", "filename=" + first,
                flag("-all", second == "-all"), "-gz=" + third});
  }
  if (operation == "inspectheap") {
    const std::string histogram =
        run({"GC.class_histogram", flag("-all", first == "-all")});
    return second.empty() ? histogram : WriteToFile(thread, second, histogram);
  }
  if (operation == "datadump") {
    Print(stdout, "%s", DescribeOnQuit(thread).c_str());
    return "";
  }
  if (operation == "properties") return run({"VM.system_properties"});
  if (operation == "agentProperties") return AgentProperties(thread);
  if (operation == "setflag") {
    return run({"VM.set_flag", "name=" + first, "value=" + second});
  }
  if (operation == "printflag") return PrintFlag(first);
  if (operation == "load") {
    return jvmti::Attach(thread, first, second == "true", third);
  }
  return Refuse(thread, "the operation " + operation);
}

// What an operator asks of a VM whose heap is full.
bool RunsNoJava(const Request& request) {
  constexpr std::string_view kNames[] = {
      "getversion",   "threaddump",   "dumpheap",           "inspectheap",
      "Thread.print", "GC.heap_dump", "GC.class_histogram", "GC.heap_info"};
  const std::string_view line = request.arguments[0];
  const bool is_command =
      request.operation == "jcmd" && line.find('\n') == line.npos;
  return std::ranges::count(kNames, is_command ? line.substr(0, line.find(' '))
                                               : request.operation) != 0;
}

// That takes a little room in the heap.
bool TryToBecomeJavaThread(Thread& thread) {
  const Local group(thread, SystemThreadGroup());
  if (thread.carrier || BecomeJavaThread(thread, {kThreadName, group, true})) {
    return true;
  }
  thread.TakeException();
  return false;
}

std::string ReplyTo(Thread& thread, const Request& request) {
  if (!TryToBecomeJavaThread(thread) && !RunsNoJava(request)) {
    return "-1\nThe heap is too full for this command.\n";
  }
  const std::string output = Perform(thread, request);
  const Local exception(thread, thread.TakeException());
  if (!exception) return "0\n" + output;
  const Ref text = to_string.CallVirtual<Ref>(thread, exception);
  thread.TakeException();
  return "-1\n" + output +
         (text ? ToStandardUtf8(ToUtf8(text))
               : exception->klass()->ExternalName()) +
         "\n";
}

void Serve(void* /*argument*/) {
  Thread& thread = AttachOsThread();
  for (;;) {
    std::optional<Request> request;
    int connection = -1;
    {
      const SafeScope safe(thread);
      connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
      if (connection < 0) {
        sleep(1);  // The process may be out of descriptors for now.
        continue;
      }
      request = Receive(connection);
    }
    const std::string reply = request ? ReplyTo(thread, *request) : "";
    const SafeScope safe(thread);
    Send(connection, reply);
    close(connection);
  }
}

// Returns false if no tool has asked.
bool ListenIfAsked() {
  const bool is_asked = IsRequest(WithProcessId(".attach_pid%p")) ||
                        IsRequest(WithProcessId("/tmp/.attach_pid%p"));
  if (!is_asked || options().diagnostics.refuse_attach) return false;
  if (listener < 0 || !IsOurs(SocketPath())) StartListening();
  return true;
}

}  // namespace

bool IsAdmitted(Identity peer, Identity own) {
  return peer.user == 0 || (peer.user == own.user && peer.group == own.group);
}

// A cleaner of /tmp may have removed the socket. Then the thread moves on to a
// new one, when its `accept` on the old one fails.
void StartListening() {
  if (options().diagnostics.refuse_attach) return;
  const int descriptor = Listen();
  if (descriptor < 0) return;
  if (const int old = listener.exchange(descriptor); old >= 0) {
    shutdown(old, SHUT_RDWR);
    close(old);
  } else if (OsThread os_thread; os_thread.Start(kThreadName, Serve, nullptr)) {
    os_thread.Detach();
  } else {
    StopListening();
    close(listener.exchange(-1));
  }
}

void RemoveStaleSocket() { unlink(SocketPath().c_str()); }

void StopListening() {
  if (listener >= 0) unlink(SocketPath().c_str());
}

void AnswerQuit(Thread& thread) {
  if (ListenIfAsked()) return;
  Print(stdout, "%s", DescribeOnQuit(thread).c_str());
  jvmti::RequestDataDump(thread);
}

}  // namespace tenon::vm::management
