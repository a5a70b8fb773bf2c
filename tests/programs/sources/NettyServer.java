import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;

/** A Netty HTTP server on pooled direct buffers, with and without TLS. */
public class NettyServer {
    static class Echo extends SimpleChannelInboundHandler<FullHttpRequest> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) throws Exception {
            byte[] body = WebClient.reply(request.method().name(), context.pipeline().get(SslHandler.class) != null,
                    ByteBufUtil.getBytes(request.content()));
            FullHttpResponse response = new DefaultFullHttpResponse(request.protocolVersion(),
                    request.uri().equals("/echo") ? HttpResponseStatus.OK : HttpResponseStatus.NOT_FOUND,
                    context.alloc().directBuffer().writeBytes(body));
            HttpUtil.setContentLength(response, body.length);
            context.writeAndFlush(response);
        }
    }

    interface Security {
        /** Null for a plain connection. */
        SslHandler handlerFor(Channel channel) throws Exception;
    }

    static SslHandler withJdkEngine(Channel channel) throws Exception {
        SSLEngine engine = WebClient.tls().createSSLEngine();
        engine.setUseClientMode(false);
        return new SslHandler(engine);
    }

    static int listen(EventLoopGroup loops, Class<? extends ServerChannel> transport, Security security)
            throws InterruptedException {
        ChannelInitializer<Channel> pipeline = new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) throws Exception {
                SslHandler handler = security.handlerFor(channel);
                if (handler != null) {
                    channel.pipeline().addLast(handler);
                }
                channel.pipeline().addLast(new HttpServerCodec(), new HttpObjectAggregator(1 << 20), new Echo());
            }
        };
        Channel listener = new ServerBootstrap().group(loops).channel(transport)
                .childHandler(pipeline).bind(WebClient.ADDRESS, 0).sync().channel();
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }

    @SuppressWarnings("deprecation") // In the newer Netty with which NettyNative compiles this.
    public static void main(String[] args) throws Exception {
        EventLoopGroup loops = new NioEventLoopGroup(2);
        try {
            WebClient.exercise(listen(loops, NioServerSocketChannel.class, channel -> null),
                    listen(loops, NioServerSocketChannel.class, NettyServer::withJdkEngine));
        } finally {
            loops.shutdownGracefully(0, 10, TimeUnit.SECONDS).sync();
        }
    }
}
