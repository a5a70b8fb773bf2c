<project name="shop" default="run">
  <target name="run">
    <mkdir dir="target/classes"/>
    <javac srcdir="src/main/java" destdir="target/classes" includeantruntime="false"/>
    <jar destfile="target/shop-1.jar" basedir="target/classes"/>
    <java classname="shop.Basket" classpath="target/shop-1.jar" fork="true" failonerror="true"/>
  </target>
</project>
