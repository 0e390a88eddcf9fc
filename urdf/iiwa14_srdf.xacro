<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="srdf_common.xacro"/>

  <xacro:macro name="iiwa_pose" params="prefix state">
    <xacro:property name="poses" value="${dict(zero=[0, 0, 0, 0, 0, 0, 0],
                                               home=[0, 30, 0, -90, 0, 60, 0],
                                               transport=[0, 25, 0, 90, 0, 0, 0])}"/>
    <joint name="${prefix}A1" value="${radians(poses[state][0])}"/>
    <joint name="${prefix}A2" value="${radians(poses[state][1])}"/>
    <joint name="${prefix}A3" value="${radians(poses[state][2])}"/>
    <joint name="${prefix}A4" value="${radians(poses[state][3])}"/>
    <joint name="${prefix}A5" value="${radians(poses[state][4])}"/>
    <joint name="${prefix}A6" value="${radians(poses[state][5])}"/>
    <joint name="${prefix}A7" value="${radians(poses[state][6])}"/>
  </xacro:macro>

  <xacro:macro name="iiwa_group" params="group prefix">
    <group name="${group}"><chain base_link="${prefix}link_0" tip_link="${prefix}link_ee"/></group>
    <!-- MoveIt wants an end effector to be a group of its own; with no tool, that is the flange. -->
    <group name="${prefix}flange"><link name="${prefix}link_ee"/></group>
    <end_effector name="${prefix}eef" group="${prefix}flange" parent_link="${prefix}link_ee" parent_group="${group}"/>
    <group_state name="zero" group="${group}"><xacro:iiwa_pose prefix="${prefix}" state="zero"/></group_state>
    <group_state name="home" group="${group}"><xacro:iiwa_pose prefix="${prefix}" state="home"/></group_state>
    <group_state name="transport" group="${group}"><xacro:iiwa_pose prefix="${prefix}" state="transport"/></group_state>

    <xacro:disable link="${prefix}link_0" prefix="${prefix}" others="link_1" reason="Adjacent"/>
    <xacro:disable link="${prefix}link_1" prefix="${prefix}" others="link_2" reason="Adjacent"/>
    <xacro:disable link="${prefix}link_2" prefix="${prefix}" others="link_3" reason="Adjacent"/>
    <xacro:disable link="${prefix}link_3" prefix="${prefix}" others="link_4" reason="Adjacent"/>
    <xacro:disable link="${prefix}link_4" prefix="${prefix}" others="link_5" reason="Adjacent"/>
    <xacro:disable link="${prefix}link_5" prefix="${prefix}" others="link_6" reason="Adjacent"/>
    <xacro:disable link="${prefix}link_6" prefix="${prefix}" others="link_7" reason="Adjacent"/>
    <!-- "Never" pairs stay 2 cm apart within the joint limits; check them again if a shape or limit changes. -->
    <xacro:disable link="${prefix}link_0" prefix="${prefix}" others="link_2" reason="Never"/>
    <xacro:disable link="${prefix}link_1" prefix="${prefix}" others="link_3 link_4" reason="Never"/>
    <xacro:disable link="${prefix}link_2" prefix="${prefix}" others="link_4 link_5 link_6 link_7" reason="Never"/>
    <xacro:disable link="${prefix}link_3" prefix="${prefix}" others="link_5 link_6 link_7" reason="Never"/>
    <xacro:disable link="${prefix}link_4" prefix="${prefix}" others="link_6 link_7" reason="Never"/>
  </xacro:macro>
</robot>
