package tideline.oracle.snippets;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;

/** Compiles a snippet, which is a class with a {@code build} method or else the body of such a method. */
final class Compiler {
    private static final Pattern CLASS = Pattern.compile("(?m)^public (?:final )?class (\\w+)");
    private static final Pattern PACKAGE = Pattern.compile("(?m)^package .*$");
    private static final String IMPORTS = """
            java.io.Serializable java.time.Duration java.time.temporal.ChronoUnit java.util.* java.util.concurrent.*
            com.fasterxml.jackson.databind.* tideline.oracle.snippets.Fixtures""";

    private Compiler() {}

    /** A name in {@code imports} that starts with {@code +} is imported statically. */
    static Class<?> compile(String name, String imports, String parameters, Path scratch) throws Exception {
        var code = PACKAGE.matcher(read(name)).replaceAll("");
        var declared = CLASS.matcher(code);
        var className = declared.find() ? declared.group(1) : "Fragment";
        if (className.equals("Fragment")) {
            code = "public class Fragment { public static void build(%s) {%n%s} }".formatted(parameters, code);
        }
        var header = Arrays.stream((IMPORTS + " " + imports).trim().split("\\s+"))
                .map(imported -> "import " + imported.replace("+", "static ") + ";")
                .collect(Collectors.joining());
        var folder = Files.createTempDirectory(scratch, name);
        var file = Files.writeString(folder.resolve(className + ".java"), header + code);
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "-nowarn", file.toString()) != 0) {
            throw new IllegalArgumentException(name + " does not compile");
        }
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}).loadClass(className);
    }

    static String read(String name) throws IOException {
        try (var file = Compiler.class.getResourceAsStream("/snippets/" + name + ".java")) {
            return new String(file.readAllBytes(), UTF_8);
        }
    }

    /** Calls {@code build} with those of the arguments that it takes, and gives what it returns. */
    static Object build(Class<?> snippet, Object... offered) throws Exception {
        var build = Arrays.stream(snippet.getMethods()).filter(it -> it.getName().equals("build")).findAny().orElseThrow();
        var taken = Arrays.stream(build.getParameterTypes())
                .map(type -> Arrays.stream(offered).filter(type::isInstance).findAny().orElseThrow());
        return build.invoke(null, taken.toArray());
    }
}
