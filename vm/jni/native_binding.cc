#include "vm/jni/native_binding.h"

#include <algorithm>
#include <cstdio>
#include <iterator>
#include <string>
#include <vector>

#include "classfile/modified_utf8.h"
#include "vm/core/loader.h"
#include "vm/jni/agent_libraries.h"
#include "vm/jni/libraries.h"
#include "vm/jni/native_call.h"
#include "vm/jni/native_prefixes.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"
#include "vm/reflection/native_table.h"

namespace tenon::vm {
namespace {

constinit KnownMethod find_native(
    "java/lang/ClassLoader", "findNative",
    "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;"
    "Ljava/lang/String;)J");

// Appends `text` as the JNI specification escapes it. Returns false if a name
// in it begins with a digit that would read as part of an escape.
bool AppendMangled(std::string& symbol, std::string_view text) {
  std::vector<uint16_t> units(classfile::MeasureDecoded(text).length);
  classfile::DecodeToUtf16(text, units.data());
  uint16_t previous = '/';
  for (const uint16_t unit : units) {
    if (previous == '/' && unit >= '0' && unit <= '3') return false;
    previous = unit;
    if ((unit >= '0' && unit <= '9') || (unit >= 'a' && unit <= 'z') ||
        (unit >= 'A' && unit <= 'Z')) {
      symbol += static_cast<char>(unit);
    } else if (unit == '/') {
      symbol += '_';
    } else if (unit == '_') {
      symbol += "_1";
    } else if (unit == ';') {
      symbol += "_2";
    } else if (unit == '[') {
      symbol += "_3";
    } else {
      char escape[sizeof("_0ffff")];
      std::snprintf(escape, sizeof(escape), "_0%04x", unit);
      symbol += escape;
    }
  }
  return true;
}

// The short name, and then the one that tells overloaded methods apart.
std::vector<std::string> SymbolsOf(const Method* method) {
  std::vector<std::string> symbols;
  std::string symbol = "Java_";
  if (!AppendMangled(symbol, method->holder->name->view())) return symbols;
  symbol += '_';
  if (!AppendMangled(symbol, method->name->view())) return symbols;
  symbols.push_back(symbol);
  symbol += "__";
  for (const std::string_view parameter :
       classfile::Parameters(method->descriptor->view())) {
    if (!AppendMangled(symbol, parameter)) return symbols;
  }
  symbols.push_back(symbol);
  return symbols;
}

// Searches the libraries that Java has loaded for the method's class loader.
void* FindInLoadedLibraries(Thread& thread, const Method* method,
                            const std::string& symbol) {
  const Local symbol_name(thread, NewString(thread, symbol));
  if (!symbol_name) return nullptr;
  const Local java_name(thread, NewString(thread, method->name->view()));
  if (!java_name) return nullptr;
  const Local loader(thread, method->holder->loader->java_object());
  const Local mirror(thread, MirrorOf(method->holder));
  return reinterpret_cast<void*>(find_native.Call<int64_t>(
      thread, loader, mirror, symbol_name, java_name));
}

void* FindFunction(Thread& thread, const Method* method) {
  std::vector<std::string> symbols = SymbolsOf(method);
  if (const Method* wrapper = jni::WrapperOf(method)) {
    std::ranges::copy(SymbolsOf(wrapper), std::back_inserter(symbols));
  }
  if (method->holder->loader->is_boot()) {
    // Another thread may hold the dynamic linker's lock, and be calling Java.
    const SafeScope safe(thread);
    for (const std::string& symbol : symbols) {
      if (void* function = jni::FindInLibjava(symbol.c_str())) return function;
    }
  }
  for (const std::string& symbol : symbols) {
    void* function = FindInLoadedLibraries(thread, method, symbol);
    if (function != nullptr || thread.has_exception()) return function;
  }
  if (const auto find = jni::find_in_agents.load()) {
    const SafeScope safe(thread);
    for (const std::string& symbol : symbols) {
      if (void* function = find(symbol.c_str())) return function;
    }
  }
  return ThrowFormatted(thread, Throwable::kUnsatisfiedLinkError, "'%s'",
                        method->ExternalName().c_str());
}

}  // namespace

bool BindNative(Thread& thread, Method* method) {
  const Method* wrapper = jni::WrapperOf(method);
  if (const NativeFunction built_in =
          FindBuiltInNative(wrapper != nullptr ? wrapper : method)) {
    method->native_function.store(built_in, std::memory_order_release);
    return true;
  }
  void* function = FindFunction(thread, method);
  if (function == nullptr) return false;
  jni::SetJniFunction(method, function);
  return true;
}

}  // namespace tenon::vm
