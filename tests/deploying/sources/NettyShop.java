import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpUtil;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/** Serves /hello and /slow on 8080, through native sockets. It answers 500 if it sees another port. */
public class NettyShop {
    private static final int PORT = 8080;

    private static final class Handler extends SimpleChannelInboundHandler<FullHttpRequest> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
            boolean isSlow = request.uri().equals("/slow");
            int status = ((InetSocketAddress) context.channel().localAddress()).getPort() != PORT ? 500
                    : isSlow || request.uri().equals("/hello") ? 200 : 404;
            FullHttpResponse answer = new DefaultFullHttpResponse(request.protocolVersion(),
                    HttpResponseStatus.valueOf(status), Unpooled.wrappedBuffer("hi".getBytes()));
            HttpUtil.setContentLength(answer, answer.content().readableBytes());
            context.executor().schedule(() -> context.writeAndFlush(answer), isSlow ? 1500 : 0, TimeUnit.MILLISECONDS);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        new ServerBootstrap()
                .group(new MultiThreadIoEventLoopGroup(2, EpollIoHandler.newFactory()))
                .channel(EpollServerSocketChannel.class)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new HttpServerCodec(), new HttpServerKeepAliveHandler(),
                                new HttpObjectAggregator(1024), new Handler());
                    }
                })
                .bind("127.0.0.1", PORT).sync();
    }
}
