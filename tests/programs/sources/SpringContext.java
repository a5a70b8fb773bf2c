import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.autoproxy.BeanNameAutoProxyCreator;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;

/**
 * A Spring context that injects by annotation, and advises beans through proxies of their
 * interfaces. The CGLIB inside Debian's Spring fails on java too, so no class is subclassed.
 */
public class SpringContext {
    public static class Shouter implements UnaryOperator<String> {
        @Override
        public String apply(String text) {
            return text.toUpperCase();
        }
    }

    public interface Greeter {
        String greet(String name);
    }

    public static class StyledGreeter implements Greeter {
        @Autowired
        private UnaryOperator<String> style;

        @Value("#{6 * 7}")
        private int answer;

        @Override
        public String greet(String name) {
            return style.apply("hello " + name) + " " + answer;
        }
    }

    public static class Wiring {
        @Bean
        public static BeanNameAutoProxyCreator proxies() {
            BeanNameAutoProxyCreator creator = new BeanNameAutoProxyCreator();
            creator.setBeanNames("style", "greeter");
            creator.setInterceptorNames("tracing");
            return creator;
        }

        @Bean
        public MethodInterceptor tracing() {
            return call -> "<" + call.getMethod().getName() + " " + call.proceed() + ">";
        }

        @Bean
        public UnaryOperator<String> style() {
            return new Shouter();
        }

        @Bean
        public Greeter greeter() {
            return new StyledGreeter();
        }
    }

    public static void main(String[] args) {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext(Wiring.class)) {
            Greeter greeter = context.getBean(Greeter.class);
            System.out.println(greeter.greet("reef"));
            System.out.println(AopUtils.isJdkDynamicProxy(greeter) + " " + AopUtils.getTargetClass(greeter));
        }
    }
}
