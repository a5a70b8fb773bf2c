import java.io.IOException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** Embedded Jetty serves a servlet, with and without TLS. */
public class JettyServlets {
    public static class Echo extends HttpServlet {
        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            byte[] body = request.getInputStream().readAllBytes();
            response.getOutputStream().write(WebClient.reply(request.getMethod(), request.isSecure(), body));
        }
    }

    public static void main(String[] args) throws Exception {
        Server server = new Server();
        SslContextFactory tls = new SslContextFactory.Server();
        tls.setSslContext(WebClient.tls());
        ServerConnector[] connectors = {new ServerConnector(server), new ServerConnector(server, tls)};
        for (ServerConnector connector : connectors) {
            connector.setHost(WebClient.ADDRESS);
            server.addConnector(connector);
        }
        new ServletContextHandler(server, "/", ServletContextHandler.SESSIONS).addServlet(Echo.class, "/echo");
        server.start();
        try {
            WebClient.exercise(connectors[0].getLocalPort(), connectors[1].getLocalPort());
        } finally {
            server.stop();
        }
    }
}
