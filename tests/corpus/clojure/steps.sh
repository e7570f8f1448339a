# Clojure compiles and runs a script: persistent collections, STM, agents, protocols and macros.
cp=/usr/share/java/clojure-1.11.jar

vm -cp "$cp" clojure.main "$here/job.clj"
