# OpenTelemetry's agent instruments the JDK's HTTP client, server and executors, and reads the JVM's metrics.
# It only logs them: nothing is sent, and no cloud's metadata is asked for.
compile "$here/Main.java"
vm "-javaagent:$jars" -Dotel.{traces,metrics}.exporter=logging -Dotel.logs.exporter=none -Dotel.metric.export.interval=500 \
  -Dotel.java.enabled.resource.providers=io.opentelemetry.instrumentation.resources.ProcessRuntimeResourceProvider \
  -cp ../classes Main 2>log || { cat log >&2 && false; }

echo "spans, by kind and by trace:"
sed -nE "s/.*LoggingSpanExporter - '([^']*)' : ([0-9a-f]{32}) [0-9a-f]{16} ([A-Z]+) .*/\2 \3 \1/p" log >spans
cut -d' ' -f2- spans | sort | uniq -c
cut -d' ' -f1 spans | sort | uniq -c | awk '{ print $1 }'
echo metrics:
grep -oE 'name=(jvm\.(class|gc|memory|thread)|http)\.[a-z_.]+, description' log | sed 's/name=//; s/,.*//' | sort -u
grep -E ' (WARN|ERROR) ' log || true
