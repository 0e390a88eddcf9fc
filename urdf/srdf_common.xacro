<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- Disables one link against each of a space-separated list of others. -->
  <xacro:macro name="disable" params="link others reason prefix:=''">
    <xacro:property name="names" value="${others.split()}"/>
    <xacro:if value="${len(names) > 0}">
      <disable_collisions link1="${link}" link2="${prefix}${names[0]}" reason="${reason}"/>
      <xacro:disable link="${link}" others="${' '.join(names[1:])}" reason="${reason}" prefix="${prefix}"/>
    </xacro:if>
  </xacro:macro>
</robot>
