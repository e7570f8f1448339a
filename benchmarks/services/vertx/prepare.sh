"$hotspot/bin/javac" -proc:none -d classes -cp "$jars" "$here/Boards.java"
"$hotspot/bin/jar" --create --file app.jar -C classes .
