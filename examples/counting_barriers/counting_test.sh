#!/bin/bash
set -euo pipefail
java=tenon-counting/bin/tenon-counting

stores() { "$java" -Xmx32m -cp classes Stores "$1" 2>&1 | sed -n 's/ reference stores$//p'; }

# The JDK's boot stores references too, and not quite as many each time.
more=$(($(stores 200001) - $(stores 1)))
echo "200000 more rounds made $more more stores"
((599000 < more && more < 601000))

components=$("$java" -XX:+PrintComponents)
echo "$components"
[[ $components =~ barriers\ +//:counting && $components =~ counting_barriers\ +1\.0\.0 ]]
