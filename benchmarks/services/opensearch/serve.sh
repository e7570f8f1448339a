# One OpenSearch node, from its start script and with its jvm.options, which fix a touched heap of 1 GB.
((EUID != 0)) || fail "OpenSearch does not run as root; run this benchmark as another user"
package=$conda/libexec/opensearch
cp -r "$package"/{bin,config} .
ln -s "$package"/{agent,lib,modules} .
mkdir logs plugins
export OPENSEARCH_TMPDIR=$TMPDIR OPENSEARCH_JAVA_OPTS=${JAVA_TOOL_OPTIONS:-}
exec bin/opensearch -Ediscovery.type=single-node -Enetwork.host=127.0.0.1 -Ehttp.port="$port" \
  -Etransport.port="$(free_port)" -Ecluster.routing.allocation.disk.threshold_enabled=false
