# JUnit 5 discovers and runs parameterised, nested, dynamic and failing tests on four threads.
cp=$(printf '%s:' /usr/share/java/{junit-jupiter-{api,engine,params},junit-platform-{commons,console,engine,launcher,reporting},opentest4j,opentest4j-reporting-{events,schema},apiguardian-api,picocli,univocity-parsers}.jar); cp=${cp%:}
compile -cp "$cp" "$here/Suite.java"

vm -cp "../classes:$cp" org.junit.platform.console.ConsoleLauncher --select-class Suite --disable-ansi-colors --details summary \
  --config=junit.jupiter.execution.parallel.{enabled=true,mode.default=concurrent,config.strategy=fixed,config.fixed.parallelism=4} >log || echo "status $?"
grep -E '=>|Suite.java| tests ' log
