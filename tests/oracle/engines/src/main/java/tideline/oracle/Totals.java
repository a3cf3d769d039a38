package tideline.oracle;

import java.util.List;
import java.util.function.BinaryOperator;

/** Every aggregate at once, for the engines that have none of their own. Null values are skipped. */
public record Totals(long rows, long count, long sum, Long min, Long max, Long first, Long last) {
    public static final Totals EMPTY = new Totals(0, 0, 0, null, null, null, null);

    public static Totals of(Long value) {
        return value == null
                ? new Totals(1, 0, 0, null, null, null, null)
                : new Totals(1, 1, value, value, value, value, value);
    }

    public Totals plus(Totals later) {
        return new Totals(
                rows + later.rows,
                count + later.count,
                sum + later.sum,
                either(min, later.min, Math::min),
                either(max, later.max, Math::max),
                either(first, later.first, (a, b) -> a),
                either(last, later.last, (a, b) -> b));
    }

    public List<Object> values(Query query) {
        return query.aggregates().stream().map(this::value).toList();
    }

    private Object value(Query.Aggregate aggregate) {
        return switch (aggregate) {
            case Rows -> rows;
            case Count -> count;
            case Sum -> sum;
            case Avg -> count == 0 ? null : (Object) ((double) sum / count);
            case Min -> min;
            case Max -> max;
            case First -> first;
            case Last -> last;
        };
    }

    private static Long either(Long a, Long b, BinaryOperator<Long> both) {
        return a == null ? b : b == null ? a : both.apply(a, b);
    }
}
