<?xml version="1.0"?>
<robot name="dual_kuka" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="iiwa14.xacro"/>

  <link name="world"/>
  <xacro:iiwa14 prefix="left_" parent="world" xyz="-0.5 0 0"/>
  <xacro:iiwa14 prefix="right_" parent="world" xyz="0.5 0 0"/>
</robot>
