// options: -Djava.version=1.8 -Djava.vm.name=Other -Dsun.jnu.encoding=ISO-8859-1 -Dos.name=Other
import static support.Show.print;

import java.lang.management.ManagementFactory;

/** What libraries read to tell which VM they are on. An option can change only some of it. */
public class Identity {
    public static void main(String[] args) {
        String name = System.getProperty("java.vm.name");
        print("name", name.startsWith("OpenJDK 64-Bit Server VM"), name.equals(ManagementFactory.getRuntimeMXBean().getVmName()));
        print("version", Runtime.Version.parse(System.getProperty("java.vm.version")).version());
        print("compressed references", System.getProperty("java.vm.compressedOopsMode") != null);
        for (String key : new String[] {"java.version", "sun.jnu.encoding", "os.name"}) {
            print(key, System.getProperty(key));
        }
    }
}
