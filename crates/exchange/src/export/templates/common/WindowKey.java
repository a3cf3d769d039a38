package example;

import com.fasterxml.jackson.annotation.JsonInclude;

/** The key of a window's result. An early result is for a window that is still open. */
record WindowKey(String key, long start, long end, @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean early) {
    static String write(String key, long start, long end) {
        return Json.write(new WindowKey(key, start, end, false));
    }

    static String keyOf(String json) {
        return Json.read(json, WindowKey.class).key();
    }
}
