// Parses Java sources with JavaParser, validates, searches and rewrites their trees, and prints them.

import com.github.javaparser.JavaParser;
import com.github.javaparser.ParserConfiguration;
import com.github.javaparser.ast.CompilationUnit;
import com.github.javaparser.ast.body.MethodDeclaration;
import com.github.javaparser.ast.expr.MethodCallExpr;

public class Main {
  static Work work() throws Exception {
    String[] sources = Inputs.variants("Planner.java.txt", 6);
    var parser = new JavaParser(new ParserConfiguration().setLanguageLevel(ParserConfiguration.LanguageLevel.JAVA_21));
    return () -> {
      long sum = 0;
      for (String source : sources) {
        var parsed = parser.parse(source);
        if (!parsed.isSuccessful()) throw new AssertionError(parsed.getProblems());
        CompilationUnit unit = parsed.getResult().orElseThrow();
        CompilationUnit copy = unit.clone();
        for (var method : copy.findAll(MethodDeclaration.class, MethodDeclaration::isPublic)) {
          method.addAnnotation("Traced");
          sum += method.findAll(MethodCallExpr.class).size();
        }
        sum = Work.mix(sum, copy.toString().hashCode() + (copy.equals(unit) ? 1 : 0));
      }
      return sum;
    };
  }
}
