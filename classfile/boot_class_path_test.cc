#include "classfile/boot_class_path.h"

#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "classfile/jar_file.h"
#include "classfile/testing/jdk.h"
#include "gtest/gtest.h"

namespace tenon::classfile {
namespace {

std::string_view Text(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void Write(const std::string& path, std::string_view contents) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  ASSERT_NE(file, nullptr);
  std::fwrite(contents.data(), 1, contents.size(), file);
  std::fclose(file);
}

class BootClassPathTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string error;
    ASSERT_TRUE(path_.OpenImage(JdkHome(), error)) << error;
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
  }

  BootClassPath path_;
  Arena arena_;
  std::string folder_ = testing::TempDir() + "/classesXXXXXX";
  const std::string jar_ = JdkHome() + "/lib/jrt-fs.jar";
};

TEST_F(BootClassPathTest, FindsClassesAndPackagesInTheImage) {
  const FoundClass found =
      path_.FindInModule("java.sql", "java/sql/Date", arena_);
  EXPECT_TRUE(found.from_image);
  EXPECT_TRUE(Text(found.bytes).starts_with("\xca\xfe\xba\xbe"));
  EXPECT_FALSE(path_.FindInModule("java.base", "java/sql/Date", arena_));
  EXPECT_EQ(path_.ModuleOfPackage("java/util"), "java.base");
  EXPECT_EQ(path_.ModuleOfPackage("java/util/logging"), "java.logging");
  EXPECT_EQ(path_.ModuleOfPackage("java"), "");
  for (int i = 0; i < 1000; ++i) {
    EXPECT_FALSE(path_.FindInModule(
        "java.base", "java/lang/No" + std::to_string(i), arena_));
  }
}

TEST_F(BootClassPathTest, PatchesComeFirstAndAppendedEntriesApart) {
  Write(folder_ + "/Loose.class", "loose");
  path_.PatchModule("java.base", "/absent::" + jar_);
  path_.Append(folder_);
  const FoundClass patched = path_.FindInModule(
      "java.base", "jdk/internal/jimage/ImageReader", arena_);
  EXPECT_EQ(patched.source, jar_);
  EXPECT_TRUE(Text(patched.bytes).starts_with("\xca\xfe\xba\xbe"));
  EXPECT_EQ(Text(path_.FindAppended("Loose", arena_).bytes), "loose");
  EXPECT_FALSE(path_.FindAppended("./Loose", arena_));
  EXPECT_FALSE(path_.FindInModule("java.base", "Loose", arena_));
}

TEST_F(BootClassPathTest, ReadsAJarAfterAScriptButNotACutOne) {
  const VirtualMemory file = VirtualMemory::MapFile(jar_.c_str());
  const std::string bytes(file.start().As<const char>(), file.size().count());
  Write(folder_ + "/script.jar", "#!/bin/sh\n" + bytes);
  Write(folder_ + "/cut.jar", bytes.substr(0, bytes.size() - 30));
  JarFile script;
  ASSERT_TRUE(script.Open(folder_ + "/script.jar"));
  const auto manifest = script.Read("META-INF/MANIFEST.MF", arena_);
  EXPECT_TRUE(manifest && Text(*manifest).starts_with("Manifest-Version"));
  EXPECT_FALSE(JarFile().Open(folder_ + "/cut.jar"));
}

// Little-endian numbers, each with its size in bytes.
std::string Pack(std::initializer_list<std::pair<uint64_t, int>> numbers) {
  std::string bytes;
  for (const auto& [value, size] : numbers) {
    bytes.append(reinterpret_cast<const char*>(&value), size);
  }
  return bytes;
}

// Stored entries that are all named "a", with every number in its Zip64 form.
// Their offsets count `prefix`, which is what `zip -A` makes of a script.
std::string Zip64(const std::string& prefix,
                  std::initializer_list<std::string> contents) {
  constexpr uint64_t kWide = UINT64_MAX;
  std::string file = prefix;
  std::string directory;
  for (const std::string& text : contents) {
    directory += Pack({{0x02014b50, 8}, {0, 8}, {0, 4}, {kWide, 8}, {1, 2}}) +
                 Pack({{33, 2}, {0, 8}, {0, 2}, {kWide, 4}, {'a', 1}}) +
                 Pack({{0x5455, 2}, {1, 2}, {0, 1}, {1, 2}, {24, 2}}) +
                 Pack({{text.size(), 8}, {text.size(), 8}, {file.size(), 8}});
    file +=
        Pack({{0x04034b50, 8}, {0, 8}, {0, 8}, {0, 2}, {1, 4}}) + "a" + text;
  }
  return file + directory +
         Pack(
             {{0x06064b50, 4}, {44, 8}, {0, 4}, {0, 8}, {contents.size(), 8}}) +
         Pack({{contents.size(), 8}, {directory.size(), 8}, {file.size(), 8}}) +
         Pack({{0x07064b50, 8}, {file.size() + directory.size(), 8}, {1, 4}}) +
         Pack({{0x06054b50, 8}, {kWide, 4}, {kWide, 8}, {7, 2}}) + "comment";
}

TEST_F(BootClassPathTest, ReadsZip64WithScriptsPaddingAndDuplicates) {
  const std::string script = "#!/bin/sh\n";
  for (const std::string& bytes :
       {Zip64("", {"new"}), script + Zip64("", {"new"}), Zip64(script, {"new"}),
        Zip64("", {"old", "new"}) + std::string(512, '\0')}) {
    Write(folder_ + "/big.jar", bytes);
    JarFile jar;
    ASSERT_TRUE(jar.Open(folder_ + "/big.jar"));
    const auto entry = jar.Read("a", arena_);
    EXPECT_EQ(entry ? Text(*entry) : "absent", "new");
  }
}

TEST_F(BootClassPathTest, SaysWhatIsWrongWithAnImage) {
  std::string error;
  EXPECT_FALSE(path_.OpenImage(folder_, error));
  EXPECT_TRUE(error.ends_with("/lib/modules: No such file or directory"))
      << error;
  mkdir((folder_ + "/lib").c_str(), S_IRWXU);
  Write(folder_ + "/lib/modules", std::string(100, 'x'));
  EXPECT_FALSE(path_.OpenImage(folder_, error));
  EXPECT_TRUE(error.ends_with("not a jimage file of version 1.0")) << error;
}

}  // namespace
}  // namespace tenon::classfile
