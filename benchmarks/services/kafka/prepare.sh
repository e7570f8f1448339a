sed 's/@port@/9092/; s/@controller@/9093/' "$here/server.properties" >server.properties
"$hotspot/bin/java" -cp "$jars" kafka.tools.StorageTool format --config server.properties --cluster-id 5L6g3nShT-eMCtK--X86sw
