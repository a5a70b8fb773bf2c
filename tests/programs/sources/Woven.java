import com.google.gson.Gson;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;

/** AspectJ's agent weaves an aspect into a library's classes as they load. */
public class Woven {
    @Aspect
    public static class Tracing {
        @Around("execution(String com.google.gson.Gson.toJson(..))")
        public Object trace(ProceedingJoinPoint point) throws Throwable {
            return point.getSignature().toShortString() + " gave " + point.proceed();
        }
    }

    public static void main(String[] args) {
        System.out.println(new Gson().toJson(new int[] {1, 2}));
    }
}
