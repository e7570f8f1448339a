# Rhino runs one script twice: compiled to bytecode, then in its own interpreter.
cp=/usr/share/java/js.jar

vm -cp "$cp" org.mozilla.javascript.tools.shell.Main -version 200 -opt 9 "$here/orders.js" 8000
vm -cp "$cp" org.mozilla.javascript.tools.shell.Main -version 200 -opt -1 "$here/orders.js" 2000
