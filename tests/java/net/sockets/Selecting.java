package sockets;

import static support.Show.*;

import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.util.*;
import support.Blocked;

/** Cases for any kind of selector. */
public final class Selecting {
    private Selecting() {}

    public static void run() throws Exception {
        Selector selector = Selector.open();
        print("selector", selector.getClass().getSimpleName(), selector.selectNow(), selector.select(20));
        selector.wakeup().wakeup();
        print("woken before", selector.select());
        Blocked.until("woken", selector::select, thread -> selector.wakeup());
        Blocked.until("interrupted", selector::select, Thread::interrupt);

        ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        print("nobody yet", server.accept());
        int clients = 30;
        for (int i = 0; i < clients; i++) {
            SocketChannel client = SocketChannel.open();
            client.configureBlocking(false);
            client.register(selector, client.connect(server.getLocalAddress()) ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT, i);
        }
        Set<Integer> heard = new TreeSet<>();
        while (heard.size() < clients) {
            selector.select();
            for (SelectionKey key : selector.selectedKeys()) {
                if (key.isAcceptable()) {
                    server.accept().configureBlocking(false).register(selector, SelectionKey.OP_READ, ByteBuffer.allocate(8));
                    continue;
                }
                SocketChannel channel = (SocketChannel) key.channel();
                if (key.isConnectable() && channel.finishConnect()) {
                    key.interestOps(SelectionKey.OP_WRITE);
                } else if (key.isWritable()) {
                    channel.write(ByteBuffer.allocate(4).putInt(0, (Integer) key.attachment()));
                    channel.close();
                } else if (key.isReadable() && channel.read((ByteBuffer) key.attachment()) < 0) {
                    heard.add(((ByteBuffer) key.attachment()).getInt(0));
                    channel.close();
                }
            }
            selector.selectedKeys().clear();
        }
        print("heard", heard);
        selector.close();
        show("closed", selector::select);
    }
}
