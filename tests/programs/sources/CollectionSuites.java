import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import com.google.common.collect.testing.TestsForListsInJavaUtil;
import com.google.common.collect.testing.TestsForMapsInJavaUtil;
import com.google.common.collect.testing.TestsForQueuesInJavaUtil;
import com.google.common.collect.testing.TestsForSetsInJavaUtil;
import java.util.List;
import junit.framework.TestSuite;
import org.junit.jupiter.api.Test;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** JUnit 5 runs guava-testlib's suites for the JDK's collections, and two tests of its own kind. */
public class CollectionSuites {
    public static class Guava {
        public static junit.framework.Test suite() {
            TestSuite suite = new TestSuite();
            suite.addTest(TestsForListsInJavaUtil.suite());
            suite.addTest(TestsForQueuesInJavaUtil.suite());
            suite.addTest(new TestsForSetsInJavaUtil().testsForLinkedHashSet());
            suite.addTest(new TestsForMapsInJavaUtil().testsForHashMap());
            suite.addTest(new TestsForMapsInJavaUtil().testsForConcurrentHashMap());
            return suite;
        }
    }

    static class Jupiter {
        @Test
        void passes() {
            assertThrows(UnsupportedOperationException.class, List.of(1)::clear);
        }

        @Test
        void failsOnPurpose() {
            assertEquals(List.of(1), List.of(2));
        }
    }

    public static void main(String[] args) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClass(Guava.class), selectClass(Jupiter.class)).build(), listener);
        TestExecutionSummary summary = listener.getSummary();
        System.out.println(summary.getTestsSucceededCount() + " of " + summary.getTestsFoundCount() + " passed");
        summary.getFailures().stream()
                .map(failure -> failure.getTestIdentifier().getDisplayName() + " " + failure.getException())
                .sorted()
                .forEach(System.out::println);
    }
}
