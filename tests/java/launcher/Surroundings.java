// args: plain "two words" "" 한글 -Dnot=option
// env: GREETING=안녕 EMPTY=
// stdin: first line
// stdin: 둘째 줄
// compare: stderr
// modes: every
import static support.Show.print;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Arguments, environment, standard streams and the properties that describe the platform. */
public class Surroundings {
    public static void main(String[] args) throws Exception {
        print("arguments", args.length, args);
        print("environment", System.getenv("GREETING"), System.getenv("EMPTY").isEmpty(), System.getenv("ABSENT"));
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        print("input", in.readLine(), in.readLine(), in.readLine(), System.console());
        System.err.println("to standard error");

        for (String key : new String[] {"java.version", "java.home", "java.class.version", "java.class.path",
                 "java.specification.version", "java.vm.specification.version", "java.io.tmpdir", "os.name", "os.arch",
                 "os.version", "user.dir", "user.home", "user.name", "user.language", "file.encoding",
                 "native.encoding", "sun.jnu.encoding", "path.separator", "sun.arch.data.model", "sun.java.command"}) {
            print(key, System.getProperty(key));
        }
        print("runtime", Runtime.version().feature(), Runtime.getRuntime().availableProcessors());
    }
}
