javac -proc:none -d classes -cp "$jars" "$here/Statistics.java"
jar --create --file app.jar -C classes .
