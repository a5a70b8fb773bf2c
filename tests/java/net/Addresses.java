// modes: every
import static support.Show.*;

import java.net.*;
import java.util.Collections;

/** Names that need no name server, and the machine's interfaces. */
public class Addresses {
    public static void main(String[] args) throws Exception {
        InetAddress home = InetAddress.getByName("127.0.0.1");
        show("localhost", () -> InetAddress.getAllByName("localhost"));
        show("reverse", home::getCanonicalHostName);
        show("label too long to ask about", () -> InetAddress.getByName("x".repeat(70)));
        show("name too long to ask about", () -> InetAddress.getByName("x".repeat(2000)));
        if (System.getProperty("user.name").equals("root")) { // Anyone else would try the echo port.
            show("ping", () -> home.isReachable(NetworkInterface.getByInetAddress(home), 1, 5000));
        }

        for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            print(each.toString(), each.getIndex(), each.isUp(), each.isLoopback(), each.isPointToPoint(), each.isVirtual(),
                    each.supportsMulticast(), each.getMTU(), each.getHardwareAddress(), each.getParent());
            print("addresses", Collections.list(each.getInetAddresses()), each.getInterfaceAddresses());
            print("children", Collections.list(each.getSubInterfaces()));
            print("found", NetworkInterface.getByName(each.getName()), NetworkInterface.getByIndex(each.getIndex()),
                    NetworkInterface.getByInetAddress(each.getInetAddresses().nextElement()));
        }
        print("not found", NetworkInterface.getByName("no-such-interface-anywhere"), NetworkInterface.getByName("lo:9"),
                NetworkInterface.getByIndex(0), NetworkInterface.getByIndex(99_999),
                NetworkInterface.getByInetAddress(InetAddress.getByName("127.0.0.9")));
        show("scope by name", () -> ((Inet6Address) InetAddress.getByName("::1%lo")).getScopeId());
    }
}
