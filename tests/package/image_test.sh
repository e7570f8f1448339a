#!/bin/bash
# An image that the JDK-shaped folder's jlink makes, from a JDK with no jmods. tests/stress/delivery has the other kinds.
source tests/command/prelude.sh
unset CLASSPATH
export TMPDIR=$PWD
"$root/runtimes/install" "$tenon" prefix
jlink=("$(prefix/bin/tenon-jdk)/bin/jlink" "-J-Djava.io.tmpdir=$PWD")

cp -RL "$root/tests/package/app_module" modules && chmod -R u+w modules
LC_ALL=C sed -i 's/\x11\x30\x39\xac/\x11\x30\x39\xb0/' 'modules/app/app/Main$Unverifiable.class'
expect 0 '^$' "${jlink[@]}" --module-path modules --add-modules app --compress=zip-1 \
  --add-options='-Xmx200m -Dlinked="a b"' --output linked
expect 0 'tenon +Make Tenon' "${jlink[@]}" --list-plugins
[[ -z $(find . -maxdepth 1 -name 'tenon-jmods*') ]] || fail "jlink left its jmods behind"

# The copy has other times, and nothing that it was made from is left.
cp -R linked 'образ 映像' && rm -rf linked prefix
image=$PWD/'образ 映像'
run=("$image/bin/java" -m app/app.Main)
expect 0 $'^Tenon\n'"$image"$'\n\\[app, java.base\\]\ntrue\nzipped\n7\na b\n' "${run[@]}" \
  java.vm.name java.home modules resource zip child linked
expect 0 '^own' "$image/bin/java" -Dlinked=own -m app/app.Main linked
expect 1 VerifyError "${run[@]}" unverifiable
expect 0 'Using [^:]*/lib/server/base.tsa: .*booted heap' "$image/bin/java" -Xlog:cds -cp "$root/tests/command/classes" Probe
expect 0 'Using [^:]*/lib/server/classes.tsa' "$image/bin/java" -Xlog:cds -m app/app.Main
expect 0 '' "$image/bin/java" -XX:ArchiveClassesAtExit=app.tsa -m app/app.Main zip turns
expect 0 $'zipped\n\\[0, 1, 1\\].* 3 were archived, 0 not' "$image/bin/java" -XX:+AutoCreateSharedArchive \
  -XX:SharedArchiveFile=app.tsa -Xlog:cds -m app/app.Main zip turns
expect 1 VerifyError "$image/bin/java" -Xshare:on -XX:SharedArchiveFile=app.tsa -m app/app.Main unverifiable
expect 1 'app.tsa was made' "$tenon" -Xshare:on -XX:SharedArchiveFile=app.tsa -version

# It loads nothing of the JDK's environment, nor of the folder that it is in.
cp "$image/lib/extra/libz.so.1" .
strangers=$("${run[@]}" resource zip libraries | grep ^/ | grep -vF "$image/" | grep -vE '/(ld-|lib(c|dl|m|pthread|rt|nss_[a-z]+)[.-])[^/]*$' || true)
[[ -z $strangers ]] || fail "the image loads $strangers"

[[ $(cd "$image" && echo bin/* lib/libawt* lib/server/*.jsa) == 'bin/java bin/keytool lib/libawt* lib/server/*.jsa' ]] ||
  fail "the image has more than its modules' files: $(ls -R "$image")"
expect 0 'IMPLEMENTOR="The Tenon project".*JAVA_VERSION="25.*JVM_VARIANT="Tenon".*MODULES="java.base app"' cat "$image/release"
[[ -s $image/legal/java.base/LICENSE && -s $image/legal/tenon/NOTICE ]] || fail "the image lacks its notices"
