import java.io.*;
import java.lang.management.ManagementFactory;
import java.net.*;
import java.nio.file.*;
import java.rmi.Remote;
import java.rmi.RemoteException;
import java.rmi.registry.*;
import java.rmi.server.*;
import java.security.*;
import java.text.*;
import java.time.*;
import java.time.format.*;
import java.util.*;
import java.util.logging.*;
import javax.management.*;
import javax.management.remote.*;
import javax.management.remote.rmi.RMIConnectorServer;
import javax.xml.XMLConstants;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.*;
import javax.xml.validation.SchemaFactory;
import org.xml.sax.SAXException;

/** The parts of the class library that servers lean on and that the other jobs leave out. */
public class JdkServices {
    static final InetAddress HOME = InetAddress.getLoopbackAddress();

    public interface Greeter extends Remote {
        List<String> greet(String name) throws RemoteException;
    }

    /** Listens on loopback only, and remembers where. */
    static class Listener implements RMIServerSocketFactory {
        int port;

        @Override
        public ServerSocket createServerSocket(int wanted) throws IOException {
            ServerSocket socket = new ServerSocket(wanted, 0, HOME);
            port = socket.getLocalPort();
            return socket;
        }
    }

    static void remoteCalls() throws Exception {
        System.setProperty("java.rmi.server.hostname", HOME.getHostAddress());
        Listener listener = new Listener();
        Registry registry = LocateRegistry.createRegistry(0, null, listener);
        Greeter greeter = name -> List.of("hello", name);
        registry.bind("greeter", UnicastRemoteObject.exportObject(greeter, 0, null, listener));
        Registry remote = LocateRegistry.getRegistry(HOME.getHostAddress(), listener.port);
        System.out.println(((Greeter) remote.lookup("greeter")).greet("reef"));
        UnicastRemoteObject.unexportObject(greeter, true);
        UnicastRemoteObject.unexportObject(registry, true);

        JMXConnectorServer server = JMXConnectorServerFactory.newJMXConnectorServer(
                new JMXServiceURL("rmi", HOME.getHostAddress(), 0),
                Map.of(RMIConnectorServer.RMI_SERVER_SOCKET_FACTORY_ATTRIBUTE, new Listener()),
                ManagementFactory.getPlatformMBeanServer());
        server.start();
        try (JMXConnector client = JMXConnectorFactory.connect(server.getAddress())) {
            System.out.println(client.getMBeanServerConnection().getAttribute(new ObjectName("java.lang:type=Runtime"), "SpecVersion"));
        }
        server.stop();
    }

    static StreamSource xml(String text) {
        return new StreamSource(new StringReader(text));
    }

    /** The stylesheet is compiled to bytecode. */
    static void markup(Path inputs) throws Exception {
        TransformerFactory.newInstance().newTransformer(xml("""
                <stylesheet version='1.0' xmlns='http://www.w3.org/1999/XSL/Transform'>
                  <template match='/'>
                    <for-each select='//*[@*]'><sort select='@*'/><value-of select='concat(position(), @*)'/></for-each>
                  </template>
                </stylesheet>""")).transform(new StreamSource(inputs.resolve("islands.xml").toFile()), new StreamResult(System.out));
        try {
            SchemaFactory.newInstance(XMLConstants.W3C_XML_SCHEMA_NS_URI)
                    .newSchema(xml("<schema xmlns='http://www.w3.org/2001/XMLSchema'><element name='a' type='date'/></schema>"))
                    .newValidator().validate(xml("<a>2001-02-30</a>"));
        } catch (SAXException e) {
            System.out.println(e);
        }
    }

    static void rotatingLogs() throws Exception {
        Files.createDirectory(Path.of("out"));
        FileHandler files = new FileHandler("out/log%g", 200, 3);
        files.setFormatter(new SimpleFormatter() {
            @Override
            public String format(LogRecord record) {
                return record.getSourceMethodName() + " " + formatMessage(record) + "\n";
            }
        });
        Logger logger = Logger.getAnonymousLogger();
        logger.setUseParentHandlers(false);
        logger.addHandler(files);
        for (int i = 0; i < 30; i++) {
            logger.log(Level.INFO, "wave {0}", 1000 * i);
        }
        files.close();
    }

    static void locales() throws Exception {
        ZonedDateTime time = Instant.ofEpochSecond(1_000_000_000).atZone(ZoneId.of("Asia/Seoul"));
        for (String tag : List.of("ko-KR", "de-CH", "ar-EG", "th-TH-u-nu-thai")) {
            Locale locale = Locale.forLanguageTag(tag);
            System.out.println(DateTimeFormatter.ofLocalizedDateTime(FormatStyle.FULL).localizedBy(locale).format(time) + " "
                    + NumberFormat.getCurrencyInstance(locale).format(1234.5) + " " + Collator.getInstance(locale).compare("ä", "z"));
        }
        for (String charset : List.of("EUC-KR", "Shift_JIS", "GB18030", "IBM037")) {
            System.out.println(HexFormat.of().formatHex("環礁 a".getBytes(charset)));
        }
    }

    static void signatures() throws Exception {
        for (String[] names : new String[][] {{"EC", "SHA256withECDSA"}, {"Ed25519", "Ed25519"}}) {
            KeyPair keys = KeyPairGenerator.getInstance(names[0]).generateKeyPair();
            SignedObject signed = new SignedObject("text", keys.getPrivate(), Signature.getInstance(names[1]));
            System.out.println(signed.verify(keys.getPublic(), Signature.getInstance(names[1])));
        }
    }

    public static void main(String[] args) throws Exception {
        remoteCalls();
        markup(Path.of(args[0]));
        rotatingLogs();
        locales();
        signatures();
    }
}
