import com.sun.net.httpserver.*;
import java.io.File;
import java.net.*;
import java.net.http.*;
import java.security.KeyStore;
import java.util.*;
import javax.net.ssl.*;

public class Main {
    static final char[] PASSWORD = "password".toCharArray();

    static SSLContext context(String own, String trusted) throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(new File(own + ".p12"), PASSWORD), PASSWORD);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(KeyStore.getInstance(new File(trusted + ".p12"), PASSWORD));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    static void exchange(HttpsServer server, SSLContext context, String protocol, String suite) throws Exception {
        byte[] sent = new byte[1 << 20];
        new Random(1).nextBytes(sent);
        HttpRequest request = HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + server.getAddress().getPort() + "/"))
                .POST(HttpRequest.BodyPublishers.ofByteArray(sent)).build();
        try (HttpClient client = HttpClient.newBuilder().sslContext(context)
                .sslParameters(new SSLParameters(new String[] {suite}, new String[] {protocol})).build()) {
            HttpResponse<byte[]> reply = client.send(request, HttpResponse.BodyHandlers.ofByteArray());
            System.out.println(reply.sslSession().get().getCipherSuite() + " " + reply.headers().firstValue("peer").get() + " "
                    + Arrays.equals(sent, reply.body()));
        } catch (SSLHandshakeException refused) {
            System.out.println("the server is not trusted");
        }
    }

    public static void main(String[] args) throws Exception {
        HttpsServer server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0, "/", exchange -> {
            byte[] body = exchange.getRequestBody().readAllBytes();
            exchange.getResponseHeaders().add("peer", ((HttpsExchange) exchange).getSSLSession().getPeerPrincipal().getName());
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.setHttpsConfigurator(new HttpsConfigurator(context("EC", "RSA")) {
            @Override
            public void configure(HttpsParameters parameters) {
                SSLParameters wanted = getSSLContext().getDefaultSSLParameters();
                wanted.setNeedClientAuth(true);
                parameters.setSSLParameters(wanted);
            }
        });
        server.start();
        SSLContext client = context("RSA", "EC");
        exchange(server, client, "TLSv1.3", "TLS_AES_256_GCM_SHA384");
        exchange(server, client, "TLSv1.3", "TLS_CHACHA20_POLY1305_SHA256");
        exchange(server, client, "TLSv1.2", "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256");
        exchange(server, context("RSA", "RSA"), "TLSv1.3", "TLS_AES_128_GCM_SHA256");
        server.stop(0);
    }
}
