package tideline.oracle.broker;

import java.nio.file.Path;
import org.apache.kafka.common.utils.internals.AppInfoParser;
import tideline.oracle.Case;
import tideline.oracle.Engine;

/** Whatever needs a real broker. */
public final class BrokerEngine implements Engine<BrokerEngine.Request> {
    /** Exactly one part is present. */
    record Request(Case streams, GroupCase group) {}

    private final Broker broker;
    private final Path scratch;

    public BrokerEngine(Path scratch) throws Exception {
        this.scratch = scratch;
        broker = new Broker(scratch);
    }

    @Override
    public String release() {
        return AppInfoParser.getVersion();
    }

    @Override
    public Class<Request> caseType() {
        return Request.class;
    }

    @Override
    public Object run(Request request) throws Exception {
        return request.group() != null
                ? Group.run(broker, request.group())
                : new Application(broker, request.streams()).run(scratch.resolve("state"));
    }

    @Override
    public void close() {
        broker.close();
    }
}
