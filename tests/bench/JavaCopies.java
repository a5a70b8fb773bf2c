import driver.Processes;
import java.util.ArrayList;
import java.util.List;

/** Copies of a service, each on a java of its own. They share the pages of its files. */
final class JavaCopies implements AutoCloseable {
    private final List<Service.Copy<Processes.Child>> copies = new ArrayList<>();

    /** Returns their mean footprint, a few seconds after each has answered its requests. */
    Footprint start(Service service, List<String> flags, Scale scale) throws Exception {
        return start(service, flags, Services.requests(scale), scale);
    }

    Footprint start(Service service, List<String> flags, int furtherRequests, Scale scale) throws Exception {
        for (int i = 0; i < scale.of(4, 1); i++) {
            copies.add(service.startOnJava(flags));
            // Its compilers are still busy, and would slow the next start.
            Thread.sleep(scale.of(1000, 0));
        }
        for (Service.Copy<?> copy : copies) {
            copy.ask(furtherRequests);
        }
        Density.settle(scale);
        List<Proc> group = copies.stream().map(copy -> new Proc(copy.running().process().pid())).toList();
        return Footprint.of(group, PagingFiles.NONE).dividedBy(copies.size());
    }

    double firstReplyNanos() {
        return Samples.median(copies.stream().mapToLong(Service.Copy::firstReplyNanos).toArray());
    }

    Service.Copy<?> first() {
        return copies.get(0);
    }

    @Override
    public void close() {
        copies.forEach(copy -> copy.running().process().destroyForcibly().onExit().join());
    }
}
