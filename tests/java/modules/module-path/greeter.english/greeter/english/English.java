package greeter.english;

import greeter.api.Greeter;
import greeter.internal.Words;

public class English implements Greeter {
    @Override
    public String greet(String name) {
        return Words.exclaim("hello ".concat(name));
    }
}
