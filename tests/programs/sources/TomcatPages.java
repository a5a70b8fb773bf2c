import java.io.InputStream;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.scan.StandardJarScanner;

/** Tomcat deploys a web application, compiles its JSP page, and reloads it in a new class loader. */
public class TomcatPages {
    public static void main(String[] args) throws Exception {
        Path site = Files.createDirectory(Path.of("site")).toAbsolutePath();
        Files.writeString(site.resolve("index.jsp"), """
                <%! static int visits; %>
                visit <%= ++visits %> by ${param.name}: ${[3, 1, 2].stream().sorted().map(n -> n * n).toList()}
                """);
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addWebapp("", site.toString());
        ((StandardJarScanner) context.getJarScanner()).setScanClassPath(false);
        tomcat.start();
        for (int i = 0; i < 4; i++) {
            if (i == 2) {
                context.reload();
            }
            try (InputStream in = new URL("http", "127.0.0.1", tomcat.getConnector().getLocalPort(), "/?name=reef").openStream()) {
                System.out.println(new String(in.readAllBytes(), StandardCharsets.UTF_8).strip());
            }
        }
        tomcat.stop();
        tomcat.destroy();
    }
}
