// Echoes frames of many sizes over TLS 1.3 with AES-GCM, between a client's and a server's pipeline
// of Netty, with the JDK's engine, pooled direct buffers and no sockets.

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LengthFieldPrepender;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLException;

public class Main {
  private static final String PASSWORD = "throwaway";
  private static final int[] SIZES = {60, 200, 700, 1400, 4096, 16_000, 40_000};

  static Work work() throws Exception {
    KeyStore keys = newKeys();
    var certificate = (X509Certificate) keys.getCertificate("server");
    var key = (PrivateKey) keys.getKey("server", PASSWORD.toCharArray());
    EmbeddedChannel client = channel(SslContextBuilder.forClient().trustManager(certificate));
    EmbeddedChannel server = channel(SslContextBuilder.forServer(key, certificate));
    server.pipeline().addLast(new Echo());
    exchange(client, server);
    client.pipeline().get(SslHandler.class).handshakeFuture().sync();
    byte[] bytes = Inputs.bytes(50_000);
    return () -> {
      long sum = 0;
      for (int i = 0; i < 30 * SIZES.length; i++) {
        int size = SIZES[i % SIZES.length];
        ByteBuf sent = client.alloc().directBuffer(size).writeBytes(bytes, i, size);
        client.writeOutbound(sent.retainedDuplicate());
        exchange(client, server);
        ByteBuf echo = client.readInbound();
        if (!sent.equals(echo)) throw new AssertionError("the echo differs");
        sum = Work.mix(sum, echo.getLong(size - Long.BYTES));
        sent.release();
        echo.release();
      }
      return sum;
    };
  }

  private static KeyStore newKeys() throws Exception {
    Path folder = Files.createTempDirectory("tls");
    Path file = folder.resolve("keys.p12");
    var keytool = new ProcessBuilder(
        Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-genkeypair", "-keyalg", "EC",
        "-alias", "server", "-dname", "CN=localhost", "-keystore", file.toString(), "-storepass", PASSWORD);
    Process process = keytool.redirectErrorStream(true).start();
    String said = new String(process.getInputStream().readAllBytes());
    if (process.waitFor() != 0) throw new IOException("keytool failed: " + said);
    KeyStore keys = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    Files.delete(file);
    Files.delete(folder);
    return keys;
  }

  private static EmbeddedChannel channel(SslContextBuilder builder) throws SSLException {
    var channel = new EmbeddedChannel();
    var context = builder.sslProvider(SslProvider.JDK).protocols("TLSv1.3").ciphers(List.of("TLS_AES_128_GCM_SHA256")).build();
    channel.pipeline().addLast(
        context.newHandler(channel.alloc(), "localhost", 443),
        new LengthFieldBasedFrameDecoder(1 << 16, 0, 4, 0, 4),
        new LengthFieldPrepender(4));
    return channel;
  }

  private static void exchange(EmbeddedChannel client, EmbeddedChannel server) {
    for (boolean moved = true; moved; ) moved = carry(client, server) | carry(server, client);
  }

  private static boolean carry(EmbeddedChannel from, EmbeddedChannel to) {
    boolean moved = false;
    for (Object bytes; (bytes = from.readOutbound()) != null; moved = true) to.writeInbound(bytes);
    return moved;
  }

  private static final class Echo extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object frame) {
      context.writeAndFlush(frame);
    }
  }
}
