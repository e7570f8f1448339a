import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.net.URI;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.spi.ToolProvider;
import java.util.stream.IntStream;

/** Prints what boot leaves behind. With the argument "portable", only what every VM must agree on. */
public class BootState {
    static void show(String label, Object... values) {
        System.out.println(label + ": " + java.util.Arrays.toString(values));
    }

    static List<String> sorted(Collection<?> items) {
        return items.stream().map(String::valueOf).sorted().toList();
    }

    static void threads() {
        Thread fresh = new Thread();
        show("new thread", fresh.threadId(), fresh.getName());
        show("threads", sorted(Thread.getAllStackTraces().keySet().stream()
                .map(thread -> thread + " " + thread.isDaemon() + " " + nameOf(thread.getContextClassLoader()))
                .toList()));
        show("groups", fresh.getThreadGroup(), fresh.getThreadGroup().getParent());
    }

    static void properties() {
        for (String key : new TreeSet<>(System.getProperties().stringPropertyNames())) {
            // That one says whether an archive is in use.
            if (!key.equals("java.vm.info")) show(key, System.getProperty(key));
        }
        show("heap", Runtime.getRuntime().maxMemory());
    }

    static void process() throws IOException {
        show("directory", Path.of("").toAbsolutePath(), new File("x").getAbsolutePath(), Files.exists(Path.of("marker")));
        show("locale", Locale.getDefault(), String.format("%,.2f", 1234.5), "TITLE".toLowerCase());
        show("zone", TimeZone.getDefault().getID(), System.getenv("TZ"));
        show("charsets", Charset.defaultCharset(), System.out.charset(), System.err.charset(), "é€".getBytes().length);
        show("processors", Runtime.getRuntime().availableProcessors(), ForkJoinPool.getCommonPoolParallelism());
        show("line separator", System.lineSeparator().length());
        for (Class<?> type : List.of(BootState.class, String.class, java.util.HashMap.class)) {
            show("assertions", type, type.desiredAssertionStatus());
        }
        show("input", new String(System.in.readAllBytes(), StandardCharsets.UTF_8));
        System.err.println("error é€");
    }

    static String nameOf(ClassLoader loader) {
        return loader == null ? "boot" : loader.getName() + " " + loader.getClass().getName();
    }

    static void loaders() throws Exception {
        for (ClassLoader loader = ClassLoader.getSystemClassLoader(); loader != null; loader = loader.getParent()) {
            show("loader", nameOf(loader), loader.getUnnamedModule().getClassLoader() == loader,
                    loader.isRegisteredAsParallelCapable(), loader.getResource("BootState.class"));
        }
        show("packages", sorted(List.of(ClassLoader.getSystemClassLoader().getDefinedPackages())));
        for (String name : List.of("BootState", "java.lang.String", "java.sql.Date", "com.sun.source.tree.Tree",
                "greeter.api.Greeter", "Training", "Application")) {
            try {
                Class<?> type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
                show(name, nameOf(type.getClassLoader()), type.getModule().getName(), type.getPackage(),
                        type.getProtectionDomain().getCodeSource());
            } catch (ClassNotFoundException e) {
                show(name, "absent");
            }
        }
        show("tools", sorted(ServiceLoader.load(ToolProvider.class).stream().map(ServiceLoader.Provider::type).toList()));
    }

    static void modules() {
        Module self = BootState.class.getModule();
        List<Module> all = ModuleLayer.boot().modules().stream().sorted(Comparator.comparing(Module::getName)).toList();
        for (Module module : all) {
            ModuleDescriptor descriptor = module.getDescriptor();
            URI location = ModuleLayer.boot().configuration().findModule(module.getName()).orElseThrow()
                    .reference().location().orElseThrow();
            show(descriptor.toNameAndVersion(), nameOf(module.getClassLoader()), location,
                    module.isNativeAccessEnabled(), module.canRead(self), all.stream().filter(module::canRead).toList());
            show("  exported", packages(module, name -> module.isExported(name, self)));
            show("  open", packages(module, name -> module.isOpen(name, self)));
            show("  services", sorted(descriptor.uses()), sorted(descriptor.provides()));
        }
        show("native access", self.isNativeAccessEnabled());
        show("reflection", String.class.getDeclaredFields()[0].trySetAccessible());
    }

    static List<String> packages(Module module, Predicate<String> test) {
        return sorted(module.getPackages().stream().filter(test).toList());
    }

    static <E extends Enum<E>> boolean isCanonical(E constant) {
        Class<E> type = constant.getDeclaringClass();
        return Enum.valueOf(type, constant.name()) == constant && type.getEnumConstants()[constant.ordinal()] == constant;
    }

    static void identities() throws Exception {
        Set<ModuleDescriptor.Requires> requires = ModuleLayer.boot().findModule("java.logging").orElseThrow()
                .getDescriptor().requires();
        var mandated = requires.iterator().next().modifiers().iterator().next();
        show("enums", mandated == ModuleDescriptor.Requires.Modifier.MANDATED, isCanonical(mandated),
                isCanonical(TimeUnit.SECONDS), isCanonical(Thread.currentThread().getState()));
        show("boxes", IntStream.range(-200, 2000).filter(i -> Integer.valueOf(i) == Integer.valueOf(i)).count(),
                Long.valueOf(7) == Long.valueOf(7), Character.valueOf('a') == Character.valueOf('a'),
                String.class.getMethod("length").invoke("four") == Integer.valueOf(4),
                Boolean.valueOf(true) == Boolean.TRUE, Integer.TYPE == int.class);
        show("constants", Object.class.getModule().getName() == "java.base", "java.lang.Object" == Object.class.getName(),
                Charset.forName("UTF-8") == StandardCharsets.UTF_8, List.of() == List.copyOf(Collections.emptyList()),
                ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN);
    }

    public static void main(String[] args) throws Exception {
        if (!List.of(args).contains("portable")) {
            threads();
            properties();
        }
        process();
        loaders();
        System.gc();
        modules();
        identities();
    }
}
