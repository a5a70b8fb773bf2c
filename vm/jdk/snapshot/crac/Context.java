package jdk.crac;

/** A resource that passes the news on to others. */
public abstract class Context<R extends Resource> implements Resource {
    protected Context() {}

    public static Context<Resource> getGlobalContext() {
        return Core.getGlobalContext();
    }

    @Override
    public abstract void beforeCheckpoint(Context<? extends Resource> context) throws CheckpointException;

    @Override
    public abstract void afterRestore(Context<? extends Resource> context) throws RestoreException;

    public abstract void register(R resource);
}
