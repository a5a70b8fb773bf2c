package jdk.crac;

/** Something that wants to be told before a snapshot is taken, and after it goes on. */
public interface Resource {
    void beforeCheckpoint(Context<? extends Resource> context) throws Exception;

    void afterRestore(Context<? extends Resource> context) throws Exception;
}
