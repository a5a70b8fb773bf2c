import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.net.SSLHostConfig;
import org.apache.tomcat.util.net.SSLHostConfigCertificate;

/** Embedded Tomcat serves a servlet, with and without TLS. */
public class TomcatServlets {
    static final boolean IS_VIRTUAL = Boolean.getBoolean("virtual");

    public static class Echo extends HttpServlet {
        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            if (Thread.currentThread().toString().startsWith("VirtualThread") != IS_VIRTUAL) {
                throw new IllegalStateException("served on " + Thread.currentThread());
            }
            request.getSession();
            response.getOutputStream().write(
                    WebClient.reply(request.getMethod(), request.isSecure(), request.getInputStream().readAllBytes()));
        }
    }

    static Connector listen(Tomcat tomcat) {
        Connector connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", WebClient.ADDRESS);
        connector.setProperty("useVirtualThreads", Boolean.toString(IS_VIRTUAL));
        tomcat.getService().addConnector(connector);
        return connector;
    }

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("base");
        Connector plain = listen(tomcat), secure = listen(tomcat);

        SSLHostConfig tls = new SSLHostConfig();
        SSLHostConfigCertificate key = new SSLHostConfigCertificate(tls, SSLHostConfigCertificate.Type.RSA);
        key.setCertificateKeystoreFile(WebClient.KEY_FILE);
        key.setCertificateKeystorePassword(WebClient.PASSWORD);
        tls.addCertificate(key);
        secure.addSslHostConfig(tls);
        secure.setSecure(true);
        secure.setProperty("SSLEnabled", "true");

        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "echo", Echo.class.getName()).addMapping("/echo");
        tomcat.start();
        try {
            WebClient.exercise(plain.getLocalPort(), secure.getLocalPort());
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
    }
}
