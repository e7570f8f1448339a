/* The JDK's native libraries import these symbols under this version. */
SUNWprivate_1.1 {
  global:
    AsyncGetCallTrace;
    JNI_*;
    JVM_*;
    jio_*;
  local:
    *;
};
