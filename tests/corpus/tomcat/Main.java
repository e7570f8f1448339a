import java.io.*;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.util.*;
import javax.management.ObjectName;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

public class Main {
    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", new File("application").getAbsolutePath());
        context.addLifecycleListener(event -> {
            if (!event.getType().equals(Context.CONFIGURE_START_EVENT)) return;
            Tomcat.addServlet(context, "counter", "Counter");
            context.addServletMappingDecoded("/count", "counter");
        });
        tomcat.start();

        URI page = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/count?word=gr%C3%B6%C3%9Fe");
        List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
        for (int round = 1; round <= 4; round++) {
            String reply = null;
            for (int i = 0; i < 50 * round; i++) {
                try (InputStream in = page.toURL().openStream()) {
                    reply = new String(in.readAllBytes());
                }
            }
            System.out.println(reply);
            loaders.add(new WeakReference<>(context.getLoader().getClassLoader()));
            context.reload();
        }
        System.out.println("servlet beans " + ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName("Tomcat:j2eeType=Servlet,*"), null).size());
        tomcat.stop();
        tomcat.destroy();
        for (int i = 0; i < 3; i++) System.gc();
        System.out.println("collected " + loaders.stream().filter(loader -> loader.refersTo(null)).count());
    }
}
