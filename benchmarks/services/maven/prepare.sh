# One build with the user's own Maven and settings fills a repository, whose jars must be the pinned ones.
"$here/lay-out" "$sources_jars"
cp "$here/pom.xml" .
mvn --batch-mode --quiet -Dmaven.repo.local=repository -Dtest=WhichVmTest clean package >&2
rm -r target
# They tie each file to the mirror that it came from.
find repository -name _remote.repositories -delete
(cd repository && find . -name '*.jar' | LC_ALL=C sort | xargs sha256sum) | diff "$here/repository.sha256" - >&2
