# Spring Boot with Tomcat, Spring Data, Hibernate and H2, from a fat jar.
exec java -jar "$built/app.jar" --server.address=127.0.0.1 --server.port="$port" --server.tomcat.basedir="$TMPDIR"
