import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;

/** One connection of HTTP/1.1. It costs far less than the JDK's client, and so leaves the cores to the server. */
public final class Http implements AutoCloseable {
  private final int port;
  private Socket socket;
  private InputStream input;

  public Http(int port) {
    this.port = port;
  }

  /** Returns the status, a space and the body. */
  public String call(String method, String path, String json) throws IOException {
    if (socket == null) {
      socket = new Socket(InetAddress.getLoopbackAddress(), port);
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(120_000);
      input = new BufferedInputStream(socket.getInputStream());
    }
    String request = method + " " + path + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        + "Content-Length: " + json.getBytes(UTF_8).length + "\r\n\r\n" + json;
    socket.getOutputStream().write(request.getBytes(UTF_8));

    String status = line().substring(9, 12);
    int length = 0;
    boolean isChunked = false, isLast = false;
    for (String header; !(header = line()).isEmpty(); ) {
      if (header.regionMatches(true, 0, "Content-Length:", 0, 15)) {
        length = Integer.parseInt(header.substring(15).trim());
      }
      isChunked |= header.equalsIgnoreCase("Transfer-Encoding: chunked");
      isLast |= header.equalsIgnoreCase("Connection: close");
    }
    byte[] body = isChunked ? chunks() : input.readNBytes(length);
    if (isLast) close();
    return status + " " + new String(body, UTF_8);
  }

  public String get(String path) throws IOException {
    return call("GET", path, "");
  }

  private byte[] chunks() throws IOException {
    var body = new ByteArrayOutputStream();
    int length;
    do {
      length = Integer.parseInt(line(), 16);
      body.write(input.readNBytes(length));
      line();
    } while (length > 0);
    return body.toByteArray();
  }

  private String line() throws IOException {
    var line = new StringBuilder();
    for (int letter; (letter = input.read()) != '\n'; ) {
      if (letter < 0) throw new EOFException("the server closed the connection");
      if (letter != '\r') line.append((char) letter);
    }
    return line.toString();
  }

  @Override
  public void close() throws IOException {
    if (socket != null) socket.close();
    socket = null;
  }
}
