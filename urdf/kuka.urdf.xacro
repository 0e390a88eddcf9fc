<?xml version="1.0"?>
<robot name="kuka" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="iiwa14.xacro"/>

  <link name="world"/>
  <xacro:iiwa14 prefix="lbr_" parent="world"/>
</robot>
