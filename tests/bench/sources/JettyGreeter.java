import java.io.IOException;
import java.net.InetSocketAddress;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;

/** Embedded Jetty with one small servlet, until it is stopped. */
public class JettyGreeter {
    public static class Greeting extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setContentType("application/json;charset=utf-8");
            response.getWriter().println("{\"greeting\": \"Hello, " + request.getParameter("name") + "\"}");
        }
    }

    public static void main(String[] args) throws Exception {
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        new ServletContextHandler(server, "/").addServlet(Greeting.class, "/greet");
        server.start();
        System.out.println("listening on " + server.getURI().getPort());
        server.join();
    }
}
