import java.io.IOException;

/** Prints what it was given, and exits with the status in the property "status". */
public class Echo {
    public static void main(String[] args) throws IOException {
        for (String arg : args) {
            System.out.write(("[" + arg + "]\n").getBytes("UTF-8"));
        }
        if (System.getenv("GREETING") != null) {
            System.out.println(System.getenv("GREETING"));
        }
        System.in.transferTo(System.out);
        System.out.flush();
        System.err.println("done");
        System.exit(Integer.getInteger("status", 0));
    }
}
