<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- A shape with a colour is for display; one without is collision geometry. -->
  <xacro:macro name="shape" params="xyz rpy color *geometry">
    <xacro:element xacro:name="${'visual' if color else 'collision'}">
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <geometry><xacro:insert_block name="geometry"/></geometry>
      <xacro:if value="${color != ''}"><material name="${color}"/></xacro:if>
    </xacro:element>
  </xacro:macro>

  <xacro:macro name="box" params="size xyz:='0 0 0' rpy:='0 0 0' color:=''">
    <xacro:shape xyz="${xyz}" rpy="${rpy}" color="${color}"><box size="${size}"/></xacro:shape>
  </xacro:macro>

  <xacro:macro name="cylinder" params="r l xyz:='0 0 0' rpy:='0 0 0' color:=''">
    <xacro:shape xyz="${xyz}" rpy="${rpy}" color="${color}"><cylinder radius="${r}" length="${l}"/></xacro:shape>
  </xacro:macro>

  <xacro:macro name="sphere" params="r xyz:='0 0 0' color:=''">
    <xacro:shape xyz="${xyz}" rpy="0 0 0" color="${color}"><sphere radius="${r}"/></xacro:shape>
  </xacro:macro>

  <xacro:macro name="fixed" params="name parent child xyz:='0 0 0' rpy:='0 0 0'">
    <joint name="${name}" type="fixed">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${xyz}" rpy="${rpy}"/>
    </joint>
  </xacro:macro>

  <!-- An empty link and the fixed joint that carries it. -->
  <xacro:macro name="frame" params="name parent joint:='' xyz:='0 0 0' rpy:='0 0 0'">
    <link name="${name}"/>
    <xacro:fixed name="${joint or name}" parent="${parent}" child="${name}" xyz="${xyz}" rpy="${rpy}"/>
  </xacro:macro>

  <xacro:macro name="movable" params="name parent child xyz lower upper velocity effort
                                      rpy:='0 0 0' axis:='0 0 1' type:=revolute mirrors:=''">
    <joint name="${name}" type="${type}">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <axis xyz="${axis}"/>
      <limit lower="${lower}" upper="${upper}" velocity="${velocity}" effort="${effort}"/>
      <xacro:if value="${mirrors != ''}"><mimic joint="${mirrors}" multiplier="-1" offset="0"/></xacro:if>
    </joint>
  </xacro:macro>
</robot>
