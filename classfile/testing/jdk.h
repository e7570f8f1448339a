// The pinned JDK's classes, for tests.
#ifndef TENON_CLASSFILE_TESTING_JDK_H_
#define TENON_CLASSFILE_TESTING_JDK_H_

#include <string>

#include "classfile/runtime_image.h"

namespace tenon::classfile {

std::string JdkHome();
const RuntimeImage& JdkImage();

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_TESTING_JDK_H_
