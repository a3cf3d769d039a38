package tideline.oracle.broker;

import java.nio.file.Path;
import org.apache.kafka.common.utils.internals.AppInfoParser;
import tideline.oracle.Case;
import tideline.oracle.Engine;

/** Runs cases of one type on a broker of its own. */
public record BrokerEngine<C>(Broker broker, Class<C> caseType, Runner<C> runner) implements Engine<C> {
    interface Runner<C> {
        Object run(Broker broker, C test) throws Exception;
    }

    public static Engine<?> streams(Path scratch) throws Exception {
        Runner<Case> runner = (broker, test) -> new Application(broker, test).run(scratch.resolve("state"));
        return new BrokerEngine<>(new Broker(scratch), Case.class, runner);
    }

    public static Engine<?> groups(Path scratch) throws Exception {
        return new BrokerEngine<>(new Broker(scratch), GroupCase.class, Group::run);
    }

    public static Engine<?> topics(Path scratch) throws Exception {
        return new BrokerEngine<>(new Broker(scratch), String.class, Reading::of);
    }

    @Override
    public String release() {
        return AppInfoParser.getVersion();
    }

    @Override
    public Object run(C test) throws Exception {
        return runner.run(broker, test);
    }

    @Override
    public void close() {
        broker.close();
    }
}
