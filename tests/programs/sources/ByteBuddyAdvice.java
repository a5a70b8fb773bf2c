import static net.bytebuddy.matcher.ElementMatchers.*;

import java.lang.instrument.Instrumentation;
import java.net.URI;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicInteger;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.agent.builder.ResettableClassFileTransformer;
import net.bytebuddy.asm.Advice;

/** Attaches Byte Buddy while a thread is running hot code, advises that and the JDK's, and takes the advice back. */
public class ByteBuddyAdvice {
    public static class Pricing {
        public int price(int amount) {
            return amount * 3;
        }
    }

    static class Surcharge {
        @Advice.OnMethodExit
        static void exit(@Advice.Return(readOnly = false) int price) {
            price += 1000;
        }
    }

    static class Shout {
        @Advice.OnMethodExit
        static void exit(@Advice.Return(readOnly = false) String text) {
            text = text == null ? null : text.concat("!");
        }
    }

    static final URI PAGE = URI.create("http://localhost/page#part");
    static final AtomicInteger LAPS = new AtomicInteger();
    static volatile int latest;

    static void serve() {
        Pricing pricing = new Pricing();
        for (;;) {
            latest = pricing.price(7) + PAGE.getRawFragment().length();
            LAPS.incrementAndGet();
        }
    }

    static void report(String label, int laps) {
        for (int start = LAPS.get(); LAPS.get() - start < laps;) {
            Thread.yield();
        }
        System.out.println(label + ": " + latest + " " + new Pricing().price(1) + " " + PAGE.getRawFragment());
    }

    public static void main(String[] args) {
        Thread server = new Thread(ByteBuddyAdvice::serve);
        server.setDaemon(true);
        server.start();
        report("hot", 2_000_000);

        Instrumentation agent = ByteBuddyAgent.install();
        ResettableClassFileTransformer advice = new AgentBuilder.Default()
                .disableClassFormatChanges()
                .with(AgentBuilder.RedefinitionStrategy.RETRANSFORMATION)
                .with(AgentBuilder.Listener.StreamWriting.toSystemOut().withErrorsOnly())
                .ignore(nameStartsWith("net.bytebuddy."))
                .type(is(Pricing.class))
                .transform((builder, type, loader, module, domain) -> builder.visit(Advice.to(Surcharge.class).on(named("price"))))
                .type(named("java.net.URI").or(named("java.util.Base64$Encoder")))
                .transform((builder, type, loader, module, domain) ->
                        builder.visit(Advice.to(Shout.class).on(namedOneOf("getRawFragment", "encodeToString"))))
                .installOn(agent);
        report("advised", 2);
        report("hot again", 2_000_000);
        System.out.println(Base64.getEncoder().encodeToString(new byte[] {1, 2, 3}));

        advice.reset(agent, AgentBuilder.RedefinitionStrategy.RETRANSFORMATION);
        report("reset", 2);
        System.out.println(Base64.getEncoder().encodeToString(new byte[] {1, 2, 3}));
    }
}
