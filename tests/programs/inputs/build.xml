<project name="sample" default="all">
  <target name="all">
    <mkdir dir="classes"/>
    <javac srcdir="src" destdir="classes" includeantruntime="false" debug="true"/>
    <jar destfile="sample.jar" basedir="classes"/>
    <unzip src="sample.jar" dest="out">
      <patternset includes="**/*.class"/>
    </unzip>
    <copy file="src/g/C0.java" tofile="out/C0.txt">
      <filterchain><replaceregex pattern="m(\d)" replace="method\1" flags="g"/></filterchain>
    </copy>
    <exec executable="/usr/bin/wc" output="out/size.txt" failonerror="true">
      <arg line="-c out/C0.txt"/>
    </exec>
  </target>
</project>
