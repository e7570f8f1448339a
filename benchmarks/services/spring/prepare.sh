# Lays out app.jar as Spring Boot's build plugins do.
mkdir -p app/BOOT-INF/lib
"$hotspot/bin/javac" -proc:none -parameters -d app/BOOT-INF/classes -cp "$jars" "$here"/shop/*.java
IFS=: read -ra libraries <<<"$jars"
cp "${libraries[@]}" app/BOOT-INF/lib
(cd app && "$hotspot/bin/jar" --extract --file "$loader_jars" org META-INF/services)
echo 'Start-Class: shop.Shop' >manifest
"$hotspot/bin/jar" --create --file app.jar --no-compress --manifest manifest \
  --main-class org.springframework.boot.loader.launch.JarLauncher -C app .
rm -r app
