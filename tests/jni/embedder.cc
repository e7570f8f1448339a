// Usage: embedder LIBJVM CLASS_PATH_OPTION refuse|destroy|exit|abort
//
// The native half of Embedding.java: a program with no help from the launcher.

#include <dlfcn.h>
#include <jni.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <iterator>

namespace {

bool was_told_of_bad_option = false;

int OnPrint(FILE*, const char* format, va_list arguments) {
  char text[256];
  const int length = std::vsnprintf(text, sizeof(text), format, arguments);
  if (std::strstr(text, "-nonsense") != nullptr) was_told_of_bad_option = true;
  return length;
}

void OnExit(jint status) { std::printf("exit hook %d\n", status); }

void OnAbort() {
  std::puts("abort hook");
  _exit(9);
}

constexpr size_t kPageSize = 4096;

// As a runtime does that uses page protection for a write barrier.
void InstallOwnFaultHandler() {
  struct sigaction action = {};
  action.sa_sigaction = [](int, siginfo_t* info, void*) {
    mprotect(info->si_addr, kPageSize, PROT_READ | PROT_WRITE);
  };
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
}

void FaultOnPurpose() {
  auto* word = static_cast<volatile int*>(
      mmap(nullptr, kPageSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  *word = 5;
  std::printf("own fault handled %d\n", *word);
}

JavaVMOption Option(const char* text, void* extra = nullptr) {
  return {const_cast<char*>(text), extra};
}

}  // namespace

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  void* library = argc == 4 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (library == nullptr) return 2;
  const auto get_defaults =
      reinterpret_cast<decltype(&JNI_GetDefaultJavaVMInitArgs)>(
          dlsym(library, "JNI_GetDefaultJavaVMInitArgs"));
  const auto create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(
      dlsym(library, "JNI_CreateJavaVM"));
  const auto list = reinterpret_cast<decltype(&JNI_GetCreatedJavaVMs)>(
      dlsym(library, "JNI_GetCreatedJavaVMs"));

  JavaVM* vm = nullptr;
  void* found = nullptr;
  const auto print_vms = [&] {
    JavaVM* listed = nullptr;
    jsize count = -1;
    const jint status = list(&listed, 1, &count);
    std::printf("listed %d %d %d\n", status, count, listed == vm);
  };
  print_vms();

  JavaVMInitArgs arguments = {.version = 0x7f0000};
  std::printf("unknown version %d %d\n", get_defaults(&arguments),
              create(&vm, &found, &arguments));

  if (std::strcmp(argv[3], "refuse") == 0) {
    JavaVMOption wrong[] = {
        Option("vfprintf", reinterpret_cast<void*>(OnPrint)),
        Option("-nonsense")};
    arguments = {JNI_VERSION_21, std::size(wrong), wrong, JNI_FALSE};
    const bool was_refused = create(&vm, &found, &arguments) != JNI_OK;
    std::printf("bad option %d %d\n", was_refused, was_told_of_bad_option);
    return 0;
  }

  JavaVMOption options[] = {
      Option(argv[2]),
      Option("-Dembedded=yes"),
      Option("-ea:Embedding"),
      Option("-Xnonsense"),
      Option("vfprintf", reinterpret_cast<void*>(OnPrint)),
      Option("exit", reinterpret_cast<void*>(OnExit)),
      Option("abort", reinterpret_cast<void*>(OnAbort))};
  arguments = {JNI_VERSION_21, std::size(options), options, JNI_TRUE};
  std::printf("defaults %d\n", get_defaults(&arguments));
  InstallOwnFaultHandler();
  if (create(&vm, &found, &arguments) != JNI_OK) return 3;
  FaultOnPurpose();
  auto* env = static_cast<JNIEnv*>(found);
  print_vms();
  JavaVM* second = nullptr;
  std::printf("second %d\n", create(&second, &found, &arguments));

  if (std::strcmp(argv[3], "abort") == 0) env->FatalError("on purpose");
  jclass program = env->FindClass("Embedding");
  env->CallStaticVoidMethod(
      program, env->GetStaticMethodID(program, "run", "(Ljava/lang/String;)V"),
      env->NewStringUTF(argv[3]));
  vm->DetachCurrentThread();
  std::printf("destroyed %d\n", vm->DestroyJavaVM());
  print_vms();
  std::printf("afterwards %d\n", vm->GetEnv(&found, JNI_VERSION_21));
  return 0;
}
