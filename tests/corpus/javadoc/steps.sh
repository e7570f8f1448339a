# javadoc writes the HTML documentation of eight packages.

for i in $(seq 1 8); do
  mkdir -p src/cache$i
  sed "s/^package cache;/package cache$i;/" "$here/Cache.java" > src/cache$i/Cache.java
done
vm -m jdk.javadoc/jdk.javadoc.internal.tool.Main -quiet --no-platform-links -notimestamp -use -linksource -Werror -d doc src/*/*.java
echo "pages: $(find doc -name '*.html' | wc -l)"
grep -o '<title>.*</title>' doc/cache3/*.html
find doc -name '*.html' | sort | xargs cat | sha256sum
