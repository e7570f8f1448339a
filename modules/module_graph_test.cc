#include "modules/module_graph.h"

#include <initializer_list>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "modules/access.h"

namespace tenon::modules {
namespace {

std::string Outcome(const std::optional<ModuleError>& error) {
  return error ? error->message : "ok";
}

class ModuleGraphTest : public testing::Test {
 protected:
  const Symbol* Name(std::string_view text) { return symbols_.Intern(text); }

  std::string Define(ModuleTable& table, const char* name,
                     std::initializer_list<const char*> packages,
                     bool is_open = false) {
    std::vector<const Symbol*> names;
    for (const char* package : packages) names.push_back(Name(package));
    return Outcome(graph_.DefineModule(table, {.name = Name(name),
                                               .is_open = is_open,
                                               .packages = names,
                                               .loader_class_name = "L"}));
  }
  ModuleEntry& Module(const char* name) { return *app_.FindModule(Name(name)); }
  PackageEntry& Package(std::string_view name) {
    return graph_.PackageFor(app_, Name(name));
  }

  SymbolTable symbols_;
  Arena arena_{Arena::Sharing::kManyThreads};
  ModuleGraph graph_;
  ModuleTable& boot_ = *graph_.NewBootTable(arena_, Name("java.base"));
  ModuleTable& app_ = *graph_.NewTable(arena_, LoaderKind::kOther);
};

TEST_F(ModuleGraphTest, BootPackagesJoinJavaBaseUntilItIsDefined) {
  PackageEntry& lang = graph_.PackageFor(boot_, Name("java/lang"));
  EXPECT_EQ(&lang.module(), &graph_.java_base());
  EXPECT_EQ(Define(app_, "java.base", {}),
            "Class loader must be the boot class loader");
  EXPECT_EQ(Define(boot_, "java.base", {"java/lang", "java/io"}), "ok");
  EXPECT_EQ(boot_.FindPackage(Name("java/lang")), &lang);
  EXPECT_FALSE(graph_.PackageFor(boot_, Name("appended")).module().is_named());
  EXPECT_EQ(Define(boot_, "java.base", {}),
            "Module java.base is already defined");
}

TEST_F(ModuleGraphTest, ARefusedDefinitionChangesNothing) {
  ASSERT_EQ(Define(app_, "a", {"p"}), "ok");
  Package("loose");
  EXPECT_EQ(Define(app_, "a", {"q"}), "Module a is already defined");
  EXPECT_EQ(Define(app_, "b", {"q", "p"}),
            "Package p for module b is already in another module, a, defined "
            "to the class loader");
  EXPECT_EQ(Define(app_, "b", {"q", "loose"}),
            "Package loose for module b is already in the unnamed module "
            "defined to the class loader");
  EXPECT_EQ(Define(app_, "b", {"q", "r//s"}),
            "Invalid package name: r//s for module: b");
  EXPECT_EQ(Define(app_, "b", {"q", "java/x"}),
            "Class loader (instance of): L tried to define prohibited package "
            "name: java.x");
  EXPECT_EQ(Define(app_, "b", {"q", "javax"}), "ok");
}

TEST_F(ModuleGraphTest, AccessNeedsAReadAndAnExport) {
  Define(app_, "user", {"u"});
  Define(app_, "lib", {"lib/api"});
  const AccessParty from = {"u.A", Package("u"), 0};
  const AccessParty to = {"lib.api.B", Package("lib/api"), 0};
  const std::string refusal =
      "class u.A (in module user) cannot access class lib.api.B (in module "
      "lib) because module ";
  EXPECT_EQ(ExplainRefusal(from, to),
            refusal + "user does not read module lib");
  graph_.AddReads(Module("user"), &Module("lib"));
  EXPECT_FALSE(CanAccess(Module("user"), to.package));
  EXPECT_EQ(ExplainRefusal(from, to),
            refusal + "lib does not export lib.api to module user");
  EXPECT_EQ(Outcome(graph_.AddExports(Module("lib"), Name("lib/api"),
                                      &Module("user"))),
            "ok");
  EXPECT_TRUE(CanAccess(Module("user"), to.package));
  EXPECT_FALSE(CanAccess(app_.unnamed_module(), to.package));
  EXPECT_TRUE(ExplainRefusal({"C", Package(""), 0xab}, to)
                  .ends_with("to unnamed module @0xab"));
}

TEST_F(ModuleGraphTest, UnnamedAndOpenModules) {
  Define(app_, "open", {"o"}, /*is_open=*/true);
  Define(app_, "closed", {"c"});
  EXPECT_TRUE(CanAccess(boot_.unnamed_module(), Package("o")));
  EXPECT_FALSE(CanAccess(Module("closed"), Package("")));
  graph_.AddReads(Module("closed"), nullptr);
  EXPECT_TRUE(CanAccess(Module("closed"), Package("")));
  EXPECT_FALSE(CanAccess(Module("closed"), Package("o")));
  EXPECT_EQ(Outcome(graph_.AddExportsToAllUnnamed(Module("closed"), Name("c"))),
            "ok");
  EXPECT_TRUE(CanAccess(boot_.unnamed_module(), Package("c")));
  EXPECT_FALSE(Package("c").IsExportedTo(Module("open")));
  EXPECT_EQ(Outcome(graph_.AddExports(Module("closed"), Name("o"), nullptr)),
            "Package: o found in module open, not in from_module: closed");
  EXPECT_EQ(Outcome(graph_.AddExports(Module("closed"), Name("x"), nullptr)),
            "Package x not found in from_module closed");
}

TEST_F(ModuleGraphTest, EdgesToARetiredTableGoAndOthersStay) {
  ModuleTable& plugin = *graph_.NewTable(arena_, LoaderKind::kOther);
  ASSERT_EQ(Define(app_, "host", {"h"}), "ok");
  for (const ModuleEntry* to :
       {&plugin.unnamed_module(), &boot_.unnamed_module()}) {
    graph_.AddReads(Module("host"), to);
    ASSERT_EQ(Outcome(graph_.AddExports(Module("host"), Name("h"), to)), "ok");
  }
  EXPECT_FALSE(graph_.Retire(*graph_.NewTable(arena_, LoaderKind::kOther)));
  EXPECT_TRUE(graph_.Retire(plugin));
  graph_.EraseEdgesToRetired(app_);
  EXPECT_FALSE(Module("host").Reads(plugin.unnamed_module()));
  EXPECT_FALSE(Package("h").IsExportedTo(plugin.unnamed_module()));
  EXPECT_TRUE(Module("host").Reads(boot_.unnamed_module()));
  EXPECT_TRUE(Package("h").IsExportedTo(boot_.unnamed_module()));
}

TEST_F(ModuleGraphTest, RacingThreadsGetTheSamePackages) {
  const auto make = [this](std::vector<PackageEntry*>& packages) {
    for (size_t i = 0; i < packages.size(); ++i) {
      packages[i] = &Package(std::to_string(i));
    }
  };
  std::vector<PackageEntry*> mine(5000);
  std::vector<PackageEntry*> theirs(mine.size());
  std::thread other([&] { make(theirs); });
  make(mine);
  other.join();
  EXPECT_TRUE(mine == theirs);
}

}  // namespace
}  // namespace tenon::modules
