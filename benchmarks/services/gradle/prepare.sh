"$here/lay-out" "$sources_jars"
cp "$here/build.gradle" .
echo "rootProject.name = 'cli'" >settings.gradle
