import java.io.File;
import java.util.TreeSet;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.tools.ExecFileLoader;

/** Usage: Report EXEC-FILE CLASSES. Prints the coverage of each method of Calendar. */
public class Report {
    static String ratio(ICounter counter) {
        return counter.getCoveredCount() + "/" + counter.getTotalCount();
    }

    public static void main(String[] args) throws Exception {
        ExecFileLoader executed = new ExecFileLoader();
        executed.load(new File(args[0]));
        CoverageBuilder coverage = new CoverageBuilder();
        new Analyzer(executed.getExecutionDataStore(), coverage).analyzeAll(new File(args[1]));
        TreeSet<String> rows = new TreeSet<>();
        coverage.getClasses().stream().filter(type -> type.getName().startsWith("Calendar")).forEach(type ->
                type.getMethods().forEach(method -> rows.add(type.getName() + "." + method.getName() + " lines "
                        + ratio(method.getLineCounter()) + " branches " + ratio(method.getBranchCounter()))));
        rows.forEach(System.out::println);
    }
}
