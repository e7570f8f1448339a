#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "cds/cache.h"
#include "classfile/jar_file.h"
#include "gtest/gtest.h"
#include "vm/archive/class_list.h"
#include "vm/archive/class_path.h"
#include "vm/archive/profile.h"
#include "vm/archive/program_key.h"
#include "vm/settings/options.h"

namespace tenon::vm::archive {
namespace {

using Texts = std::vector<std::string>;

constexpr char kManifest[] = "META-INF/MANIFEST.MF";

Profile SampleProfile() {
  Profile profile;
  profile.generation = 3;
  profile.leans_on_base = true;
  profile.code = "compiled code";
  profile.files = {{.path = "/a.jar"}};
  profile.classes = {
      {.name = "A", .methods = {{"m", "()V", "\x04", true}, {.name = "n"}}},
      {.methods = {{.index = 9}}, .clue = Profile::Clue{1, 2, 0}}};
  return profile;
}

TEST(Profile, ComesBackAsItWasEncoded) {
  const std::string encoded = SampleProfile().Encode();
  const Profile decoded = Profile::Decode(encoded).value_or(Profile());
  EXPECT_EQ(decoded.Encode(), encoded);
  ASSERT_EQ(decoded.classes.size(), 2);
  const Profile::MethodUse& method = decoded.classes[0].methods[0];
  EXPECT_TRUE(method.ran && method.WasLinked(2));
  EXPECT_FALSE(method.WasLinked(1) || method.WasLinked(10));
  EXPECT_FALSE(decoded.classes[0].clue);
  EXPECT_EQ(decoded.classes[1].methods[0].index, 9);
}

TEST(Profile, LosesCodeThatIsDamagedAndKeepsTheRest) {
  std::string encoded = SampleProfile().Encode();
  encoded[encoded.find("compiled")] = 'C';
  const Profile decoded = Profile::Decode(encoded).value_or(Profile());
  EXPECT_EQ(decoded.code, "");
  EXPECT_EQ(decoded.classes.size(), 2);
  encoded[encoded.find("Tenon")] = 't';
  EXPECT_FALSE(Profile::Decode(encoded));
}

TEST(Profile, ThatIsCutShortYieldsNothingFromBeyondTheCut) {
  const std::string encoded = SampleProfile().Encode();
  for (size_t size = 0; size < encoded.size(); ++size) {
    const std::string_view cut(encoded.data(), size);
    const Profile decoded = Profile::Decode(cut).value_or(Profile());
    ASSERT_TRUE(decoded.classes.size() < 2 ||
                decoded.classes[1].methods.empty());
    ASSERT_TRUE(decoded.code.empty() || cut.find(decoded.code) != cut.npos);
  }
}

TEST(ClassPath, AUrlLosesItsSchemesAndItsWholeEscapes) {
  EXPECT_EQ(PathOfUrl("jar:file:/a%20b%2Ejar!/"), "/a b.jar!/");
  EXPECT_EQ(PathOfUrl("lib/c:d%zz%4"), "lib/c:d%zz%4");
}

class Files : public testing::Test {
 protected:
  Files() {
    mkdtemp(folder_.data());
    options() = {};
  }

  // Its entries are stored, each a name and a text.
  std::string WriteJar(
      const std::string& name,
      const std::vector<std::pair<std::string, std::string>>& entries) {
    const auto number = [](uint32_t value, size_t size) {
      return std::string(reinterpret_cast<const char*>(&value), size);
    };
    const auto zeros = [](size_t count) { return std::string(count, '\0'); };
    std::string files;
    std::string directory;
    for (const auto& [entry, text] : entries) {
      const std::string sizes = zeros(14) + number(text.size(), 4) +
                                number(text.size(), 4) +
                                number(entry.size(), 4);
      directory.append("PK\1\2" + zeros(2)).append(sizes).append(zeros(10));
      directory.append(number(files.size(), 4)).append(entry);
      files.append("PK\3\4").append(sizes).append(entry).append(text);
    }
    const std::string count = number(entries.size(), 2);
    const std::string path = folder_ + "/" + name;
    std::ofstream(path) << files << directory << "PK\5\6" << zeros(4) << count
                        << count << number(directory.size(), 4)
                        << number(files.size(), 4) << zeros(2);
    return path;
  }

  std::string MakeFolder(const std::string& name, const char* inside) {
    std::filesystem::create_directories(folder_ + "/" + name + "/" + inside);
    return folder_ + "/" + name;
  }

  static std::string KeyOf(const std::string& command,
                           const std::string& class_path) {
    options().SetProperty("sun.java.command", command);
    options().SetProperty("java.class.path", class_path);
    return ProgramKey(cds::Cache()).value_or("");
  }

  std::string folder_ = testing::TempDir() + "/XXXXXX";
};

TEST_F(Files, AManifestIsUnfoldedAndEndsWithItsMainSection) {
  classfile::JarFile jar;
  ASSERT_TRUE(jar.Open(
      WriteJar("a.jar", {{kManifest,
                          "Main-Class-Note: no\r\nmain-class: p.Ma\r\n in\r"
                          "Class-Path: lib/b%20.jar \n  file:/c.jar\r\n\r\n"
                          "Name: x\r\nSealed: true\r\n"}})));
  const Manifest manifest(jar);
  EXPECT_EQ(manifest.Attribute("Main-Class"), "p.Main");
  EXPECT_EQ(manifest.Attribute("Sealed"), "");
  EXPECT_EQ(manifest.ClassPath("/app/a.jar"),
            (Texts{"/app/lib/b .jar", "/c.jar"}));
  EXPECT_EQ(manifest.ClassPath("a.jar")[0], "lib/b .jar");
}

TEST_F(Files, AClassListTakesOnlyNamesAndLooksInEachEntryOfThePath) {
  const std::string classes = MakeFolder("classes", "");
  const std::string jar =
      WriteJar("a.jar", {{kManifest, "Class-Path: b.jar\n"}});
  options().SetProperty("java.class.path", classes + ":" + jar);
  Profile profile;
  Arena arena;
  AddClassList("\xef\xbb\xbfp/A id: 1\r\n# B\n@lambda-proxy C\n\n p/D\np.E\n",
               profile, arena);
  ASSERT_EQ(profile.classes.size(), 2);  // By name, and by clue.
  EXPECT_EQ(profile.classes[0].name, "p/A");
  Texts paths;
  for (const Profile::File& file : profile.files) paths.emplace_back(file.path);
  EXPECT_EQ(paths, (Texts{classes + "/p/A.class", jar, folder_ + "/b.jar"}));
}

TEST_F(Files, AProgramKeepsItsKeyThroughARebuildAndANewName) {
  EXPECT_FALSE(ProgramKey(cds::Cache()));
  const auto key_of_jar = [&](const char* name, const char* main,
                              const char* code, const char* arguments) {
    const std::string jar = WriteJar(
        name,
        {{kManifest, std::string("Main-Class: ") + main}, {"p/A.class", code}});
    return KeyOf(jar + arguments, jar);
  };
  const std::string key = key_of_jar("app 1.jar", "p.A", "old", "");
  EXPECT_EQ(key_of_jar("app 2.jar", "p.A", "newer", " x y"), key);
  EXPECT_NE(key_of_jar("other.jar", "p.B", "old", ""), key);
}

TEST_F(Files, AJarWithNoClassesStandsForItsClassPath) {
  WriteJar("a.jar", {{"A.class", ""}});
  WriteJar("b.jar", {{"B.class", ""}});
  const auto key_through = [&](const std::string& library) {
    const std::string jar =
        WriteJar("for-" + library, {{kManifest, "Class-Path: " + library}});
    return KeyOf(jar, jar);
  };
  EXPECT_NE(key_through("a.jar"), key_through("b.jar"));
}

TEST_F(Files, AFolderCountsByItsTopPackageUnlessItIsAlone) {
  const std::string first = MakeFolder("first", "org/one");
  const std::string second = MakeFolder("second", "org/two");
  const std::string copy = MakeFolder("copy", "org/one/META-INF");
  EXPECT_EQ(KeyOf("Main", first), KeyOf("Main argument", second));
  EXPECT_NE(KeyOf("Main", first), KeyOf("Other", first));
  EXPECT_NE(KeyOf("Main", first + ":none"), KeyOf("Main", second + ":none"));
  EXPECT_EQ(KeyOf("Main", first + ":none"), KeyOf("Main", copy + ":none"));
}

TEST_F(Files, OnlyOptionsThatShapeAnArchiveCountInAKey) {
  const std::string key = KeyOf("Main", folder_);
  options().arguments = {"-Xmx1g", "-Dcolour=red"};
  EXPECT_EQ(KeyOf("Main", folder_), key);
  options().arguments = {"--enable-preview"};
  EXPECT_NE(KeyOf("Main", folder_), key);
}

}  // namespace
}  // namespace tenon::vm::archive
