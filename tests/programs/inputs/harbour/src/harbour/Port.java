package harbour;

import java.util.List;
import java.util.Map;

public class Port {
    static double income(List<Vessel> vessels) {
        int wrong = "text";
        return   vessels.stream().mapToDouble(vessel->Vessel.fee(vessel)).sum();
    }
}
