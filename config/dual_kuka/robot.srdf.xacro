<?xml version="1.0"?>
<robot name="dual_kuka" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../../urdf/iiwa14_srdf.xacro"/>

  <xacro:iiwa_group group="left_arm" prefix="left_"/>
  <xacro:iiwa_group group="right_arm" prefix="right_"/>
  <group name="both_arms">
    <group name="left_arm"/>
    <group name="right_arm"/>
  </group>

  <xacro:macro name="both" params="state">
    <group_state name="${state}" group="both_arms">
      <xacro:iiwa_pose prefix="left_" state="${state}"/>
      <xacro:iiwa_pose prefix="right_" state="${state}"/>
    </group_state>
  </xacro:macro>
  <xacro:both state="zero"/>
  <xacro:both state="home"/>
  <xacro:both state="transport"/>

  <!-- The lowest links cannot span the metre between the bases. -->
  <xacro:disable link="left_link_0" prefix="right_" others="link_0 link_1 link_2" reason="Never"/>
  <xacro:disable link="left_link_1" prefix="right_" others="link_0 link_1 link_2" reason="Never"/>
  <xacro:disable link="left_link_2" prefix="right_" others="link_0 link_1 link_2" reason="Never"/>
</robot>
