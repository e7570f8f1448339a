// Usage: host LIBJVM SCENE [OPTION...]
//
// A program with habits of its own, which creates a VM and calls Guest.java.

#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <span>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr size_t kPageSize = 4096;

std::span<char*> command;
void* library;
JavaVM* vm;
JNIEnv* env;
jclass guest;

template <typename Function>
Function* Export(const char* name) {
  void* function = dlsym(library, name);
  if (function == nullptr) std::exit(std::printf("no %s\n", name));
  return reinterpret_cast<Function*>(function);
}

void Boot() {
  std::vector<JavaVMOption> options;
  for (char* option : command.subspan(3)) options.push_back({option, nullptr});
  JavaVMInitArgs arguments = {JNI_VERSION_21, static_cast<jint>(options.size()),
                              options.data(), JNI_FALSE};
  if (Export<decltype(JNI_CreateJavaVM)>("JNI_CreateJavaVM")(
          &vm, reinterpret_cast<void**>(&env), &arguments) != JNI_OK) {
    std::exit(3);
  }
  guest = static_cast<jclass>(env->NewGlobalRef(env->FindClass("Guest")));
}

jmethodID Method(const char* name, const char* descriptor) {
  return env->GetStaticMethodID(guest, name, descriptor);
}

int Ask(const char* name) {
  return env->CallStaticBooleanMethod(guest, Method(name, "()Z"));
}

int Compute(const char* name, int argument) {
  return env->CallStaticIntMethod(guest, Method(name, "(I)I"), argument);
}

void FloatMode() {
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  _mm_setcsr(_mm_getcsr() | 0x8040);
  const auto mode = [] { return _mm_getcsr() >> 6 | fegetexcept() << 16; };
  const unsigned own = mode();
  const auto report = [&](const char* crossing, int is_exact) {
    std::printf("%s %d %d, ", crossing, is_exact, mode() == own);
  };
  Boot();
  report("call", Ask("isExactEverywhere"));
  const auto upcall = reinterpret_cast<bool (*)()>(
      env->CallStaticLongMethod(guest, Method("stub", "()J")));
  report("upcall", upcall());
  std::thread([&] {
    vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr);
    const int is_exact = Ask("isExactEverywhere");
    vm->DetachCurrentThread();
    report("attached", is_exact);
  }).join();
}

bool IsBlocked(int number) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, number) == 1;
}

volatile sig_atomic_t broken_pipes = 0;
volatile sig_atomic_t had_own_mask = 0;

void InstallHandlers() {
  struct sigaction action = {};
  action.sa_sigaction = [](int number, siginfo_t* info, void* /*context*/) {
    had_own_mask = IsBlocked(SIGWINCH) && IsBlocked(number);
    mprotect(info->si_addr, kPageSize, PROT_READ);
  };
  action.sa_flags = SA_SIGINFO;
  sigaddset(&action.sa_mask, SIGWINCH);
  sigaction(SIGSEGV, &action, nullptr);
  action.sa_handler = [](int /*number*/) { broken_pipes = broken_pipes + 1; };
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGPIPE, &action, nullptr);
}

void CauseSignals() {
  void* page =
      mmap(nullptr, kPageSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const int byte = env->CallStaticIntMethod(
      guest, Method("read", "(Ljava/nio/ByteBuffer;)I"),
      env->NewDirectByteBuffer(page, kPageSize));
  for (const int number : {SIGPIPE, SIGPIPE, SIGXFSZ}) raise(number);
  std::printf("read %d, mask %d, pipes %d", byte, had_own_mask, broken_pipes);
}

void HandlersBefore() {
  InstallHandlers();
  Boot();
  CauseSignals();
}

void HandlersAfter() {
  Boot();
  InstallHandlers();
  CauseSignals();
}

void Deferring() {
  struct sigaction action = {};
  action.sa_sigaction = [](int number, siginfo_t* info, void* context) {
    std::printf("%d ",
                Export<int(int, siginfo_t*, void*, int)>(
                    "JVM_handle_linux_signal")(number, info, context, 0));
  };
  action.sa_flags = SA_SIGINFO;
  for (const int number : {SIGPIPE, SIGILL}) {
    sigaction(number, &action, nullptr);
  }
  Boot();
  for (const int number : {SIGPIPE, SIGILL}) raise(number);
}

void Masks() {
  sigset_t all;
  sigfillset(&all);
  const auto report = [] {
    std::printf("%d%d%d ", IsBlocked(SIGBUS), IsBlocked(SIGTERM),
                IsBlocked(SIGUSR1));
  };
  Boot();
  std::thread([&] {
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr);
    report();
    vm->DetachCurrentThread();
    report();
  }).join();
}

void Recursion() {
  Boot();
  std::printf("overflows %d", Ask("overflows"));
}

void Affinity() {
  Boot();
  cpu_set_t one = {};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof(one), &one);
  std::printf("processors %d",
              env->CallStaticIntMethod(guest, Method("processors", "()I")));
}

// Each side compiles a method of its own, the parent last.
void Fork() {
  Boot();
  Compute("sum", 9);
  jstring text = env->NewStringUTF("hello");
  if (const pid_t child = fork()) {
    waitpid(child, nullptr, WUNTRACED);
    Compute("bits", 1000);
    kill(child, SIGCONT);
    waitpid(child, nullptr, 0);
    std::printf("parent %d", Compute("bits", 7));
    return;
  }
  Compute("product", 9);
  raise(SIGSTOP);
  std::printf("child %d %d %d, ", env->GetStringLength(text), Compute("sum", 4),
              Compute("product", 4));
  _exit(0);
}

// Each child needs all the threads that it has been told of to be safe.
void Forks() {
  Boot();
  Ask("seesAllThreads");
  int served = 0;
  for (int status = 0; status == 0 && served < 300; served += status == 0) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(30);
      _exit(Ask("seesAllThreads") != 0 ? 0 : 1);
    }
    waitpid(child, &status, 0);
  }
  std::printf("served %d", served);
}

// The first thread's name is the process's.
void Rename() {
  std::thread(Boot).join();
  vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr);
  env->CallStaticVoidMethod(guest, Method("rename", "()V"));
}

// A daemon that is in native code asks for its environment once the VM is gone.
void Outlive() {
  Boot();
  pthread_barrier_t step;
  pthread_barrier_init(&step, nullptr, 2);
  std::thread daemon([&] {
    void* before = nullptr;
    vm->AttachCurrentThreadAsDaemon(&before, nullptr);
    pthread_barrier_wait(&step);  // It is attached.
    pthread_barrier_wait(&step);  // The VM is gone.
    void* after = nullptr;
    const jint status = vm->GetEnv(&after, JNI_VERSION_21);
    std::printf("daemon %d %d", status, after != nullptr && after == before);
  });
  pthread_barrier_wait(&step);
  vm->DestroyJavaVM();
  std::printf("main %d, ",
              vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_21));
  pthread_barrier_wait(&step);
  daemon.join();
}

void Describe() {
  Boot();
  env->CallStaticVoidMethod(guest, Method("describe", "()V"));
}

}  // namespace

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  command = {argv, static_cast<size_t>(argc)};
  library = dlopen(argv[1], RTLD_NOW);
  if (library == nullptr) return 2;
  const std::map<std::string_view, void (*)()> scenes = {
      {"float", FloatMode},     {"before", HandlersBefore},
      {"after", HandlersAfter}, {"defer", Deferring},
      {"masks", Masks},         {"recursion", Recursion},
      {"affinity", Affinity},   {"fork", Fork},
      {"rename", Rename},       {"describe", Describe},
      {"outlive", Outlive},     {"forks", Forks}};
  scenes.at(argv[2])();
}
