<project default="run">
  <target name="run">
    <echo message="ant: ${java.vm.name}"/>
    <mkdir dir="classes"/>
    <javac srcdir="${sources}" destdir="classes" fork="true" includeantruntime="false">
      <compilerarg value="-J-XX:+PrintComponents"/>
    </javac>
    <jar destfile="vm.jar" basedir="classes"/>
    <java classname="Vm" classpath="vm.jar" fork="true" failonerror="true">
      <jvmarg value="-server"/>
    </java>
  </target>
</project>
