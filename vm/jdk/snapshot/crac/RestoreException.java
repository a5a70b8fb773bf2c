package jdk.crac;

/** Some resources could not go on. What they have thrown is suppressed. */
public class RestoreException extends Exception {
    private static final long serialVersionUID = 1;

    public RestoreException() {}

    public RestoreException(String message) {
        super(message);
    }
}
