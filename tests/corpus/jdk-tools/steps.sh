# jar packs a module, java runs it, javap and jdeps inspect it, keytool and jarsigner sign it.
compile -g "$here"/src/module-info.java "$here"/src/app/Report.java

vm -m jdk.jartool/sun.tools.jar.Main --create --file app.jar --main-class app.Report --date 2020-01-01T00:00:00Z -C ../classes .
vm -m jdk.jartool/sun.tools.jar.Main --list --file app.jar | sort
vm -p app.jar -m app
vm -m jdk.jdeps/com.sun.tools.javap.Main -c -p -l -s -cp app.jar app.Report 'app.Report$Plain' | sha256sum
vm -m jdk.jdeps/com.sun.tools.jdeps.Main -summary app.jar
# A throwaway key, made afresh each time.
store="-keystore demo.p12 -storepass demo-only"
vm -m java.base/sun.security.tools.keytool.Main -genkeypair $store -alias demo -keyalg EC -dname CN=Demo -validity 400 >&2
vm -m jdk.jartool/sun.security.tools.jarsigner.Main $store app.jar demo | grep '^jar '
vm -jar app.jar
