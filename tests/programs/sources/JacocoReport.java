import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.sql.Timestamp;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IBundleCoverage;
import org.jacoco.core.tools.ExecFileLoader;
import org.jacoco.report.DirectorySourceFileLocator;
import org.jacoco.report.IReportVisitor;
import org.jacoco.report.xml.XMLFormatter;

/** Runs Gson under JaCoCo's agent, and writes the report of what that covered. */
public class JacocoReport {
    static class Island {
        String name = "Atoll";
        double[] position = {-17.5, 149.8};
        Map<String, List<Integer>> tides = new TreeMap<>(Map.of("spring", List.of(3, 5), "neap", List.of()));
    }

    static void work() {
        Gson gson = new GsonBuilder().setPrettyPrinting().serializeNulls().create();
        int length = 0;
        for (int i = 0; i < 2000; i++) {
            length += gson.toJson(gson.fromJson(gson.toJson(new Island()), Island.class)).length();
        }
        System.out.println(length + " " + Timestamp.valueOf("2001-02-03 04:05:06").getNanos());
    }

    public static void main(String[] args) throws Exception {
        work();
        Object agent = Class.forName("org.jacoco.agent.rt.RT").getMethod("getAgent").invoke(null);
        byte[] data = (byte[]) Class.forName("org.jacoco.agent.rt.IAgent").getMethod("getExecutionData", boolean.class)
                .invoke(agent, false);
        ExecFileLoader loader = new ExecFileLoader();
        loader.load(new ByteArrayInputStream(data));
        System.out.println("the JDK's classes too: " + loader.getExecutionDataStore().contains("java/sql/Timestamp"));

        CoverageBuilder builder = new CoverageBuilder();
        new Analyzer(loader.getExecutionDataStore(), builder).analyzeAll(new File("/usr/share/java/gson.jar"));
        IBundleCoverage bundle = builder.getBundle("gson");
        System.out.println(bundle.getInstructionCounter() + " " + bundle.getBranchCounter());
        new File("out").mkdir();
        IReportVisitor report = new XMLFormatter().createVisitor(new FileOutputStream("out/report.xml"));
        report.visitInfo(List.of(), List.of());
        report.visitBundle(bundle, new DirectorySourceFileLocator(new File("src"), "UTF-8", 4));
        report.visitEnd();
    }
}
