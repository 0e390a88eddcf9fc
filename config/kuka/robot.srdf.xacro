<?xml version="1.0"?>
<robot name="kuka" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../../urdf/iiwa14_srdf.xacro"/>

  <xacro:iiwa_group group="arm" prefix="lbr_"/>
</robot>
