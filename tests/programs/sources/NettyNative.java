import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;

/** NettyServer on Netty's own native code: epoll for the sockets, and BoringSSL for TLS. */
public class NettyNative {
    public static void main(String[] args) throws Exception {
        Epoll.ensureAvailability();
        OpenSsl.ensureAvailability();
        System.out.println(OpenSsl.versionString());
        SslContext tls = SslContextBuilder.forServer(WebClient.keys()).sslProvider(SslProvider.OPENSSL).build();
        Set<String> used = new ConcurrentSkipListSet<>();
        EventLoopGroup loops = new MultiThreadIoEventLoopGroup(2, EpollIoHandler.newFactory());
        try {
            WebClient.exercise(
                    NettyServer.listen(loops, EpollServerSocketChannel.class, channel -> {
                        used.add(channel.getClass().getSimpleName());
                        return null;
                    }),
                    NettyServer.listen(loops, EpollServerSocketChannel.class, channel -> {
                        SslHandler handler = tls.newHandler(channel.alloc());
                        used.add(handler.engine().getClass().getSimpleName());
                        return handler;
                    }));
        } finally {
            loops.shutdownGracefully(0, 10, TimeUnit.SECONDS).sync();
        }
        if (!used.equals(Set.of("EpollSocketChannel", "OpenSslEngine"))) {
            throw new AssertionError("the connections have used " + used);
        }
    }
}
