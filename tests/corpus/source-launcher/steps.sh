# The source launcher runs a two-file program: a word count on virtual threads, sorted by libc's qsort.

vm --enable-native-access=ALL-UNNAMED "$here/WordCount.java" 5000
