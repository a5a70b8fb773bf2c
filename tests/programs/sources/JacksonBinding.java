import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Jackson binds records, private fields, generics and subtypes, by reflection and annotations. */
public class JacksonBinding {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes({@JsonSubTypes.Type(value = Reef.class, name = "reef"),
        @JsonSubTypes.Type(value = Islet.class, name = "islet")})
    interface Feature {}

    record Reef(String name, double[] depths, Map<TimeUnit, BigDecimal> growth) implements Feature {}

    static class Islet implements Feature {
        @JsonProperty("first_seen")
        private Date seen = new Date(86_400_000L);

        @JsonProperty
        private List<Feature> neighbours = List.of();
    }

    public static void main(String[] args) throws Exception {
        ObjectMapper mapper = new ObjectMapper();
        TypeReference<List<Feature>> type = new TypeReference<>() {};
        List<Feature> features = mapper.readValue("""
                [{"kind": "islet", "first_seen": "2001-02-03T04:05:06Z", "neighbours": [{"kind": "islet"},
                  {"kind": "reef", "name": "산호 \\ud83d\\udc20", "depths": [1e-7, 2.5], "growth": {"DAYS": 0.010}}]}]
                """, type);
        System.out.println(mapper.writerFor(type).withDefaultPrettyPrinter().writeValueAsString(features));
        try {
            mapper.readValue("[{\"kind\": \"reef\", \"depths\": [\"deep\"]}]", type);
        } catch (JsonProcessingException e) {
            System.out.println(e.getOriginalMessage());
        }
    }
}
