import io.netty.bootstrap.*;
import io.netty.buffer.ByteBuf;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.*;
import io.netty.handler.codec.*;
import io.netty.handler.codec.compression.*;
import java.util.concurrent.atomic.LongAdder;

public class Main {
    static final int FRAMES = 1500;
    static final LongAdder RECEIVED = new LongAdder();

    /** Sends each frame back with one more number in it. */
    static class Lengthener extends SimpleChannelInboundHandler<ByteBuf> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
            int count = frame.readableBytes() / 4;
            for (int i = 0; i < count; i++) RECEIVED.add(frame.getInt(4 * i));
            if (count == FRAMES) context.close();
            else context.writeAndFlush(context.alloc().directBuffer().writeBytes(frame).writeInt(count * count));
        }
    }

    public static void main(String[] args) throws Exception {
        EventLoopGroup loops = new NioEventLoopGroup(3);
        ChannelInitializer<Channel> pipeline = new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                channel.pipeline().addLast(new JdkZlibEncoder(1), new JdkZlibDecoder(), new LengthFieldPrepender(4),
                        new LengthFieldBasedFrameDecoder(1 << 20, 0, 4, 0, 4), new Lengthener());
            }
        };
        Channel server = new ServerBootstrap().group(loops).channel(NioServerSocketChannel.class).childHandler(pipeline)
                .bind("127.0.0.1", 0).sync().channel();
        Channel[] clients = new Channel[8];
        for (int i = 0; i < clients.length; i++) {
            clients[i] = new Bootstrap().group(loops).channel(NioSocketChannel.class).handler(pipeline).connect(server.localAddress()).sync().channel();
            clients[i].writeAndFlush(clients[i].alloc().buffer().writeInt(i));
        }
        for (Channel client : clients) client.closeFuture().sync();
        System.out.println(java.nio.channels.spi.SelectorProvider.provider().getClass().getSimpleName() + " " + RECEIVED);
        loops.shutdownGracefully(0, 10, java.util.concurrent.TimeUnit.SECONDS).sync();
    }
}
