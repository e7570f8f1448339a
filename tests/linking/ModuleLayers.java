import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.MTD_void;

import harness.Loader;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Readability and exports decide whether a class links, in a layer made at run time. */
public class ModuleLayers {
    static final List<String> PACKAGES = List.of("lib.everyone", "lib.friends", "lib.opened", "lib.internal");

    /** A class with a method for each package of the library, that calls into that package. */
    static Consumer<ClassBuilder> client() {
        return c -> PACKAGES.forEach(name -> c.withFlags(ACC_PUBLIC).withMethodBody(name.substring(4), MTD_void, ACC_PUBLIC | ACC_STATIC,
                code -> code.invokestatic(ClassDesc.of(name, "Api"), "call", MTD_void).return_()));
    }

    static ModuleFinder finder(ModuleDescriptor... descriptors) {
        Map<String, ModuleReference> modules = new HashMap<>();
        for (ModuleDescriptor descriptor : descriptors) {
            modules.put(descriptor.name(), new ModuleReference(descriptor, null) {
                @Override public ModuleReader open() { throw new UnsupportedOperationException(); }
            });
        }
        return new ModuleFinder() {
            @Override public Optional<ModuleReference> find(String name) { return Optional.ofNullable(modules.get(name)); }
            @Override public Set<ModuleReference> findAll() { return Set.copyOf(modules.values()); }
        };
    }

    static ModuleLayer.Controller defineLayer(Loader loader, boolean openLibrary) {
        ModuleDescriptor.Builder library = openLibrary ? ModuleDescriptor.newOpenModule("lib") : ModuleDescriptor.newModule("lib").opens("lib.opened");
        ModuleFinder finder = finder(
                library.exports("lib.everyone").exports("lib.friends", Set.of("friend")).packages(Set.copyOf(PACKAGES)).version("1.2").build(),
                ModuleDescriptor.newModule("friend").requires("lib").exports("friend").build(),
                ModuleDescriptor.newModule("reader").requires("lib").exports("reader").build(),
                ModuleDescriptor.newModule("stranger").exports("stranger").build(),
                ModuleDescriptor.newAutomaticModule("auto").packages(Set.of("auto")).build());
        Configuration graph = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("friend", "reader", "stranger", "auto"));
        return ModuleLayer.defineModules(graph, List.of(ModuleLayer.boot()), _ -> loader);
    }

    /** Links a new client in the package, since a failed link stays failed. */
    static void tryFrom(Loader loader, String name) throws Exception {
        Class<?> client = loader.build(name, client()).loadClass(name);
        List<String> outcomes = new ArrayList<>();
        for (String target : PACKAGES) {
            try {
                client.getMethod(target.substring(4)).invoke(null);
                outcomes.add("links");
            } catch (InvocationTargetException e) {
                outcomes.add(e.getCause().getClass().getSimpleName());
            }
        }
        show(name, client.getModule().getName(), outcomes);
    }

    public static void main(String[] args) throws Exception {
        for (boolean openLibrary : new boolean[] {false, true}) {
            Loader loader = new Loader();
            for (String name : PACKAGES) {
                loader.build(name.concat(".Api"), c -> c.withFlags(ACC_PUBLIC).withMethodBody("call", MTD_void, ACC_PUBLIC | ACC_STATIC, CodeBuilder::return_));
            }
            ModuleLayer.Controller controller = defineLayer(loader, openLibrary);
            for (String name : List.of("friend.A", "reader.A", "stranger.A", "auto.A", "unnamed.A")) tryFrom(loader, name);

            Module library = controller.layer().findModule("lib").get(), stranger = controller.layer().findModule("stranger").get();
            controller.addReads(stranger, library);
            tryFrom(loader, "stranger.B");
            controller.addExports(library, "lib.internal", stranger).addOpens(library, "lib.friends", loader.getUnnamedModule());
            tryFrom(loader, "stranger.C");
            tryFrom(loader, "stranger.A");
            tryFrom(loader, "unnamed.B");
            tryFrom(new Loader(loader), "elsewhere.A");
            value("the same packages again", () -> defineLayer(loader, false));
            value("superclass", () -> loader.build("reader.Sub", c -> c.withSuperclass(ClassDesc.of("lib.internal.Api"))).loadClass("reader.Sub"));
            show(Class.forName(library, "lib.internal.Api").arrayType().getModule(), Class.forName(library, "friend.A"));
        }
        show(int.class.getModule(), Object[].class.getModule(), Class.forName("java.sql.Date").getModule(), String.class.getPackage().getName());
        effect("closed package", () -> String.class.getDeclaredField("value").setAccessible(true));
        effect("concealed package", () -> jdk.internal.misc.VM.isBooted());
    }
}
