import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.*;
import org.apache.logging.log4j.*;

public class Main {
    static final Logger LOG = LogManager.getLogger();

    public record Part(String name, double weight, List<Part> parts) {}

    static Part assemble(int depth) {
        return new Part("größe " + depth, depth / 8.0, depth == 0 ? List.of() : List.of(assemble(depth - 1), assemble(depth / 2)));
    }

    public static void main(String[] args) throws Exception {
        ObjectMapper mapper = new ObjectMapper();
        for (int depth : new int[] {1, 30, 60}) {
            ThreadContext.put("depth", "" + depth);
            String text = mapper.writeValueAsString(assemble(depth));
            LOG.info("{} characters, read back: {}", text.length(), mapper.readValue(text, Part.class).equals(assemble(depth)));
        }
        try {
            mapper.readValue("{\"parts\": null}", Part.class).parts().size();
        } catch (NullPointerException failure) {
            LOG.error("no parts", failure);
        }
        LogManager.shutdown();
    }
}
