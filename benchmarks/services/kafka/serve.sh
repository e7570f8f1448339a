# A Kafka broker that is its own controller. Maven Central has Kafka's jars but not its scripts, so
# these are the flags of kafka-server-start.sh, less its heap size and its remote JMX.
cp -r "$built/data" .
sed "s/@port@/$port/; s/@controller@/$(free_port)/" "$here/server.properties" >server.properties
exec java -server -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:InitiatingHeapOccupancyPercent=35 \
  -XX:+ExplicitGCInvokesConcurrent -XX:MaxInlineLevel=15 -Djava.awt.headless=true \
  '-Xlog:gc*:file=kafkaServer-gc.log:time,tags:filecount=10,filesize=100M' \
  -Djava.io.tmpdir="$TMPDIR" -Dlog4j2.configurationFile="$here/log4j2.properties" \
  -cp "$jars" kafka.Kafka server.properties
