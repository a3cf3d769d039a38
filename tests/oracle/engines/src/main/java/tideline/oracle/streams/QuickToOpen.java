package tideline.oracle.streams;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Options;

/** Opening RocksDB is most of the cost of a case. None of this changes what a store holds. */
public final class QuickToOpen implements RocksDBConfigSetter {
    @Override
    public void setConfig(String store, Options options, Map<String, Object> configs) {
        options.setMaxFileOpeningThreads(1)
                .setAvoidFlushDuringShutdown(true)
                .setAllowFAllocate(false)
                .setStatsDumpPeriodSec(0)
                .setStatsPersistPeriodSec(0)
                .setInfoLogLevel(InfoLogLevel.FATAL_LEVEL);
    }

    @Override
    public void close(String store, Options options) {}
}
