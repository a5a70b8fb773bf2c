package jdk.crac;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Holds its resources weakly. The last to be registered is the first to be told of a checkpoint. */
final class GlobalContext extends Context<Resource> {
    private static final int FIRST_SWEEP = 64;

    private List<WeakReference<Resource>> registered = new ArrayList<>();
    private int sweepAt = FIRST_SWEEP;
    private List<Resource> told = List.of();

    @Override
    public synchronized void register(Resource resource) {
        if (registered.size() >= sweepAt) {
            sweepAt = 2 * sweep().size() + FIRST_SWEEP;
        }
        registered.add(new WeakReference<>(resource));
    }

    /** Returns those that are left. */
    private synchronized List<Resource> sweep() {
        List<Resource> alive = new ArrayList<>();
        List<WeakReference<Resource>> kept = new ArrayList<>();
        for (WeakReference<Resource> reference : registered) {
            Resource resource = reference.get();
            if (resource != null) {
                alive.add(resource);
                kept.add(reference);
            }
        }
        registered = kept;
        return alive;
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) throws CheckpointException {
        told = sweep();
        CheckpointException failure = null;
        for (int i = told.size() - 1; i >= 0; i--) {
            try {
                told.get(i).beforeCheckpoint(this);
            } catch (Throwable thrown) {
                failure = failure != null ? failure : new CheckpointException("a resource has refused: " + thrown);
                failure.addSuppressed(thrown);
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public void afterRestore(Context<? extends Resource> context) throws RestoreException {
        RestoreException failure = null;
        for (Resource resource : told) {
            try {
                resource.afterRestore(this);
            } catch (Throwable thrown) {
                failure = failure != null ? failure : new RestoreException("a resource has failed: " + thrown);
                failure.addSuppressed(thrown);
            }
        }
        told = List.of();
        if (failure != null) {
            throw failure;
        }
    }
}
