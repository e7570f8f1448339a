// Passes HTTP requests and their answers between a client's and a server's pipeline of Netty, with
// pooled buffers and no sockets.

import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http.cookie.ServerCookieDecoder;
import io.netty.handler.codec.http.cookie.ServerCookieEncoder;

public class Main {
  static Work work() {
    var client = new EmbeddedChannel(new HttpClientCodec(), new HttpObjectAggregator(1 << 16));
    var server = new EmbeddedChannel(new HttpServerCodec(), new HttpObjectAggregator(1 << 16), new Echo());
    String[] words = Inputs.words(14, 1000);
    return () -> {
      long sum = 0;
      for (int i = 0; i < words.length; i++) {
        client.writeOutbound(request(client, i, words[i]));
        carry(client, server);
        carry(server, client);
        FullHttpResponse response = client.readInbound();
        sum = Work.mix(sum, response.content().toString(UTF_8).hashCode());
        sum += response.headers().get(HttpHeaderNames.SET_COOKIE).hashCode() + response.status().code();
        response.release();
      }
      return sum;
    };
  }

  private static FullHttpRequest request(EmbeddedChannel client, int number, String word) {
    boolean posts = number % 3 == 0;
    var body = ByteBufUtil.writeUtf8(client.alloc(), posts ? word.repeat(40) : "");
    String uri = "/shelves/" + number + "?title=" + word + "%20two&page=" + number % 7;
    var request = new DefaultFullHttpRequest(HTTP_1_1, posts ? HttpMethod.POST : HttpMethod.GET, uri, body);
    request.headers()
        .set(HttpHeaderNames.HOST, "localhost")
        .set(HttpHeaderNames.ACCEPT, "text/plain, */*;q=0.8")
        .set(HttpHeaderNames.COOKIE, "reader=" + word + "; theme=dark")
        .setInt("X-Request-Number", number);
    HttpUtil.setContentLength(request, body.readableBytes());
    return request;
  }

  private static void carry(EmbeddedChannel from, EmbeddedChannel to) {
    for (Object bytes; (bytes = from.readOutbound()) != null; ) to.writeInbound(bytes);
  }

  private static final class Echo extends SimpleChannelInboundHandler<FullHttpRequest> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
      var query = new QueryStringDecoder(request.uri());
      var cookies = ServerCookieDecoder.STRICT.decode(request.headers().get(HttpHeaderNames.COOKIE));
      var body = ByteBufUtil.writeUtf8(context.alloc(), query.path() + query.parameters()).writeBytes(request.content());
      var response = new DefaultFullHttpResponse(HTTP_1_1, HttpResponseStatus.OK, body);
      response.headers()
          .set(HttpHeaderNames.CONTENT_TYPE, "text/plain; charset=utf-8")
          .set(HttpHeaderNames.SET_COOKIE, ServerCookieEncoder.STRICT.encode(cookies));
      HttpUtil.setContentLength(response, body.readableBytes());
      context.writeAndFlush(response);
    }
  }
}
