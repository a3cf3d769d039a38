package tideline.oracle;

/** A real engine that stays up between cases of type {@code C}. */
public interface Engine<C> extends AutoCloseable {
    /** As the running code reports it. */
    String release();

    Class<C> caseType();

    Object run(C test) throws Exception;

    @Override
    default void close() throws Exception {}
}
