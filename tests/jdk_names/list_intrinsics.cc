// Prints a line for each intrinsic: its class, method and descriptor, and then
// the field that it reads and that field's descriptor, if there is one.

#include <cstdio>

#include "jit/frontend/intrinsics/names.h"

int main() {
  for (const auto& name : tenon::jit::intrinsics::AllNames()) {
    std::printf("%s %s %s %s %s\n", name.holder.c_str(), name.method.c_str(),
                name.descriptor.c_str(), name.field.c_str(),
                name.field_descriptor.c_str());
  }
}
