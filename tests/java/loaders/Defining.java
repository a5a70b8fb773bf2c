// modes: every verify
// tags: sanitize
import static support.Show.*;

import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.ProtectionDomain;
import java.util.Arrays;
import support.Assembler;
import support.Await;

/** Each way to define a class from bytes, and each reason to refuse. */
public class Defining {
    static class Open extends ClassLoader {
        Open() {
            super("open", null);
        }

        Class<?> define(String name, byte[] bytes, int offset, int length) {
            return defineClass(name, bytes, offset, length);
        }

        Class<?> define(String name, byte[] bytes) {
            return define(name, bytes, 0, bytes.length);
        }

        Class<?> define(ByteBuffer bytes, ProtectionDomain domain) {
            Class<?> defined = defineClass(null, bytes, domain);
            setSigners(defined, new Object[] {"signer"});
            return defined;
        }

        Class<?> loaded(String name) {
            return findLoadedClass(name);
        }
    }

    static byte[] bytesOf(String name) {
        return Assembler.assembleOne("public class " + name + "\npublic toString()String");
    }

    static Object instance(Class<?> type) throws Exception {
        return type.getConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = bytesOf("p/Thing");
        Open loader = new Open();
        print("before", loader.loaded("p.Thing"));
        Class<?> thing = loader.define("p.Thing", bytes);
        print("defined", instance(thing), loader.loaded("p.Thing") == thing, thing.getPackage(),
                thing.getModule() == loader.getUnnamedModule(), loader.getDefinedPackages());
        print("an initiating loader is recorded", loader.loaded("java.lang.Object"),
                loader.loaded("java.lang.Thread"), Class.forName("java.lang.Thread", false, loader),
                loader.loaded("java.lang.Thread"));
        show("twice", () -> loader.define("p.Thing", bytes));
        show("no name given", () -> new Open().define(null, bytes));
        show("another name given", () -> new Open().define("q.Other", bytes));
        show("slashes in the name", () -> new Open().define("p/Thing", bytes));
        show("reserved package", () -> new Open().define("java.lang.Mine", bytesOf("java/lang/Mine")));
        show("reserved package, unnamed", () -> new Open().define(null, bytesOf("java/mine/Mine")));
        show("a name that the JDK has too",
                () -> instance(new Open().define(null, bytesOf("javax/net/SocketFactory"))));
        show("unusual name", () -> instance(new Open().define(null, bytesOf("한글/😀$-1"))));
        show("past the end", () -> new Open().define(null, bytes, 1, bytes.length));
        show("negative length", () -> new Open().define(null, bytes, 0, -1));
        show("truncated", () -> new Open().define("p.Thing", bytes, 0, 40));
        thrownBy("null", () -> new Open().define(null, null, 0, 0));

        byte[] padded = new byte[bytes.length + 9];
        System.arraycopy(bytes, 0, padded, 5, bytes.length);
        Class<?> copied = new Open().define(null, padded, 5, bytes.length);
        Arrays.fill(padded, (byte) 0);
        print("the bytes are copied", instance(copied));

        ProtectionDomain domain = new ProtectionDomain(null, null);
        Class<?> direct = new Open().define(ByteBuffer.allocateDirect(bytes.length).put(bytes).flip(), domain);
        print("direct buffer", instance(direct), direct.getProtectionDomain() == domain, direct.getSigners());

        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Await.start("server", () -> {
                try (Socket client = server.accept()) {
                    client.getOutputStream().write(bytes);
                }
            });
            ClassLoader remote = new Open() {
                @Override
                protected Class<?> findClass(String name) throws ClassNotFoundException {
                    try (InputStream in = new Socket(server.getInetAddress(), server.getLocalPort())
                            .getInputStream()) {
                        return define(name, in.readAllBytes());
                    } catch (java.io.IOException e) {
                        throw new ClassNotFoundException(name, e);
                    }
                }
            };
            print("from a socket", instance(Class.forName("p.Thing", true, remote)));
        }

        Class<?> injected = MethodHandles.lookup().defineClass(bytesOf("Injected"));
        print("through a lookup", instance(injected), injected == Class.forName("Injected"));
        show("through a lookup, twice", () -> MethodHandles.lookup().defineClass(bytesOf("Injected")));
    }
}
