package driver;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Runs one program at a time under -Xgc:snapshot. Each of its runs ends once it is captured, and the
 * next must resume that snapshot. They take turns at the places where they do so.
 */
public final class Relay implements AutoCloseable {
    private static final int CAPTURED = 75;

    /** What rules out any snapshot of a program. */
    private static final Pattern LASTING_CAUSE = Pattern.compile("may load native code|an agent|has started a process");
    private static final String NOT_CAPTURED = "no snapshot could be taken: ";

    /** In all but the first, the classes must be derived again, and have other ids and addresses. */
    private enum Place { SAME_SERVER, NEW_CELL, NEW_SERVER }

    private final Path data = Project.newFolder();
    private final List<String> options;
    private Server server;

    public Relay(List<String> options) throws IOException, InterruptedException {
        this.options = options;
        server = new Server(data);
    }

    /** Returns the status of the last run, and the output of all. */
    public Host.Outcome run(Program program, Path cwd) throws IOException, InterruptedException {
        Program stressed = program.withOptions(options.toArray(String[]::new));
        StringBuilder stdout = new StringBuilder(), stderr = new StringBuilder();
        JsonElement captured = null;
        for (int restores = 0; ; restores++) {
            Server.Isolate isolate = start(stressed, cwd, Place.values()[restores % Place.values().length], restores);
            Host.Outcome outcome = isolate.finish();
            stdout.append(outcome.stdout());
            stderr.append(outcome.stderr());

            JsonObject record = server.call("GET", isolate.path());
            String note = record.get("snapshot_note").isJsonNull() ? "" : record.get("snapshot_note").getAsString();
            if (captured != null && !captured.equals(record.get("restored_from"))) {
                throw new AssertionError("the snapshot of run " + captured + " was not resumed: " + note);
            }
            boolean isRuledOut = judgeRefusal(note);
            if (outcome.status() == null || outcome.status() != CAPTURED) {
                System.out.println(restores + " restores" + (note.isEmpty() ? "" : "; " + note));
                if (restores == 0 && !isRuledOut) {
                    throw new AssertionError("the program was never restored\n" + stdout + stderr);
                }
                return new Host.Outcome(outcome.status(), stdout.toString(), stderr.toString());
            }
            captured = record.get("id");
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private Server.Isolate start(Program program, Path cwd, Place place, int number)
            throws IOException, InterruptedException {
        Map<String, Object> fields = new HashMap<>(Map.of("snapshot", true));
        if (place == Place.NEW_CELL) {
            fields.put("cell", "leg-" + number);
        } else if (place == Place.NEW_SERVER) {
            server.close();
            server = new Server(data);
        }
        return server.start(program, cwd, fields);
    }

    /** Returns whether a capture was refused, and fails if that was without good cause. */
    private static boolean judgeRefusal(String note) {
        int at = note.indexOf(NOT_CAPTURED);
        if (at < 0) {
            return false;
        }
        if (!LASTING_CAUSE.matcher(note).find(at)) {
            throw new AssertionError(note);
        }
        return true;
    }
}
