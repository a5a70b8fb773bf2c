package jdk.crac;

/** No snapshot was taken. What resources have thrown is suppressed. */
public class CheckpointException extends Exception {
    private static final long serialVersionUID = 1;

    public CheckpointException() {}

    public CheckpointException(String message) {
        super(message);
    }
}
