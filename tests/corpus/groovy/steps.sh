# Groovy compiles and runs a script with closures, traits, a metaclass, builders and classes that it makes and drops.
vm -cp /usr/share/java/groovy-all.jar:/usr/share/java/commons-cli.jar --add-opens=java.base/java.{lang,util}=ALL-UNNAMED groovy.ui.GroovyMain "$here/stock.groovy"
