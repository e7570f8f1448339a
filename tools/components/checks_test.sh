#!/bin/bash
# The three checks, on a made-up tree.
set -euo pipefail
tools=$PWD/tools/components
cd "$TEST_TMPDIR"

# refused MESSAGE COMMAND
refused() {
  local output
  if output=$("${@:2}") || [[ $output != *"$1"* ]]; then
    echo "line ${BASH_LINENO[0]}: wanted a failure with \"$1\", but got: $output"
    exit 1
  fi
}
headers() { "$tools/headers" "$1" facts record; }
dependencies() { "$tools/dependencies" facts page; }

printf '%s\n' 'header low a.h' 'requires high low' 'uses high low' 'version high 1.0.0' 'version low 0.1.0' >facts
echo 'int F(const char* text = "a//b");' >a.h
touch record
refused 'low 0.1.0 is new' headers check
headers record
headers check
printf '// It is "new".\r\nint F(/* why */\r\n    const char* text = "a//b");  // More.\r\n' >a.h
headers check
echo 'int F(const char* text = "a//c");' >a.h
refused 'headers of low have changed' headers check
refused 'headers of low have changed' headers record
sed -i 's/low 0.1.0/low 0.2.0/' facts
sed -i 's/$/\r/' record && truncate -s -2 record # As an editor might leave it.
refused 'low 0.2.0 is new' headers check
headers record
headers check
mv a.h b.h && sed -i 's/a\.h/b.h/' facts
refused 'headers of low have changed' headers check

table() { printf '| `low/` | Is high | %s |\n| `high/` | Is low | %s |\n' "$@" >page; }
table '' "low's layout"
dependencies
table '' ''
refused 'high uses low, but the table' dependencies
table high low
refused 'low does not use high' dependencies
table '' low
sed -i /^requires/d facts
refused 'high uses low, but `requires`' dependencies
echo 'version third 1.0.0' >>facts
refused 'no row for third' dependencies

# An "object" here is what readelf would print of it.
printf '#!/bin/bash\ncat "${@: -1}"\n' >readelf && chmod +x readelf
layers() { "$tools/layers" facts ./readelf top page "$@"; }
order() { printf '## Packages of `top/`\r\n\r\n| Package | Job |\r\n|---|---|\r\n' >page && printf '| %s | Uses `:all` |\r\n' "$@" >>page; }
printf '%s\n' 'library //top/low:low' 'library //top:all' 'object //top/low:low low.o' 'object //top:all all.o' \
  'uses //top:all //top/low:low' >facts
echo '  1: 00 8 FUNC GLOBAL HIDDEN 3 top::Low(int, char)' >low.o
printf '%s\n' '  1: 00 0 NOTYPE GLOBAL DEFAULT UND top::Low(int, char)' '  2: 00 8 FUNC GLOBAL HIDDEN 3 top::High()' >all.o
order '`low/`' '`:all`'
layers
order '`:all`' '`low/`'
refused '//top:all uses //top/low:low, which page does not put below it' layers
order '`low/`, `:all`'
refused 'does not put below it' layers
order '`low/`'
refused '//top:all has no row' layers
order '`low/`' '`gone/`' '`:all`'
refused 'a row for //top/gone, which no runtime has' layers
order '`low/`' '`:all`'
echo '  2: 00 0 NOTYPE GLOBAL DEFAULT UND top::High()' >>low.o
refused '//top/low:low links to top::High() of //top:all' layers
layers ' top::High'
sed -i '1a library //top/low:headers' facts
refused '//top/low is more than one library' layers ' top::High'
