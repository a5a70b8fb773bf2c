@lombok.Data
@lombok.Builder
public class Ferry {
    private final String name;
    private int seats;
}
