javac -proc:none -d classes -cp "$jars" "$here/Boards.java"
jar --create --file app.jar -C classes .
