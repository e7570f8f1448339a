# A master, two workers, their executors and a driver. The first cluster leaves Tenon its archives.
export SPARK_HOME=$built/spark
submit() {
  rm -rf cluster
  "$here/../../../tools/spark/cluster" "$built/queries.jar" >answers 2>log || { tail -n 40 log >&2 && return 1; }
  read -r queries again <times
}

timed 'first job' submit
figure 'queries, first job' "$queries" us
figure 'with an executor killed, first job' "$again" us
mv answers first-answers
settle
timed 'repeated job' submit
figure 'queries' "$queries" us
figure 'with an executor killed' "$again" us
cmp first-answers answers >&2
cat answers
