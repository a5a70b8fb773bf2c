package jdk.crac;

/** The part of CRaC's API that the library org.crac looks for in a JDK. */
public final class Core {
    private static final GlobalContext GLOBAL = new GlobalContext();
    private static final Object TURN = new Object();
    private static boolean isUnderWay;

    private Core() {}

    public static Context<Resource> getGlobalContext() {
        return GLOBAL;
    }

    /** Takes a snapshot. Returns in this run, and in each that is restored from it. */
    public static void checkpointRestore() throws CheckpointException, RestoreException {
        checkpoint(true);
    }

    /** The VM calls this when the program is ready. */
    private static void run() throws RestoreException {
        try {
            checkpoint(false);
        } catch (CheckpointException refusal) {
            // The VM has been told why, and shows that to the operator.
        }
    }

    private static void checkpoint(boolean isChosen) throws CheckpointException, RestoreException {
        synchronized (TURN) {
            if (isUnderWay) {
                throw new CheckpointException("a resource has asked for a checkpoint within a checkpoint");
            }
            if (!begin(isChosen)) {
                return;
            }
            isUnderWay = true;
            try {
                tellAndCapture();
            } finally {
                isUnderWay = false;
                end();
            }
        }
    }

    private static void tellAndCapture() throws CheckpointException, RestoreException {
        CheckpointException failure = null;
        try {
            GLOBAL.beforeCheckpoint(null);
            String obstacle = capture();
            failure = obstacle == null ? null : new CheckpointException(obstacle);
        } catch (CheckpointException refusal) {
            failure = refusal;
            refuse(refusal.getMessage());
        }
        try {
            GLOBAL.afterRestore(null);
        } catch (RestoreException later) {
            if (failure == null) {
                throw later;
            }
            failure.addSuppressed(later);
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** False if the VM has asked, but the program has chosen a moment of its own. */
    private static native boolean begin(boolean isChosen);

    /** Returns null, or why it cannot be done. */
    private static native String capture();

    private static native void refuse(String reason);

    private static native void end();
}
