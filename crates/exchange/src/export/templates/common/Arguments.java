package example;

final class Arguments {
    private Arguments() {}

    static String bootstrapServers(String[] args) {
        if (args.length != 1) {
            System.err.println("Give one argument: the address of a Kafka cluster, such as localhost:9092.");
            System.exit(2);
        }
        return args[0];
    }
}
