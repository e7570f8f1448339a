# keytool makes an EC and an RSA key, and the JDK's HTTPS server and client talk on 127.0.0.1 with each, both sides authenticated.
compile "$here/Main.java"

for algorithm in EC RSA; do
  vm -m java.base/sun.security.tools.keytool.Main -genkeypair -keyalg $algorithm -keystore $algorithm.p12 -storepass password \
    -dname CN=loopback -ext san=ip:127.0.0.1 2>/dev/null
done
vm -cp ../classes Main
