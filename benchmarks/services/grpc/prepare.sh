"$hotspot/bin/javac" -proc:none -d classes -cp "$jars" "$here/Statistics.java"
"$hotspot/bin/jar" --create --file app.jar -C classes .
