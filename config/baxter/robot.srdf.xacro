<?xml version="1.0"?>
<robot name="baxter" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../../urdf/srdf_common.xacro"/>

  <!-- Poses are the left arm's; the right arm mirrors s0 and the twisting joints. -->
  <xacro:macro name="pose" params="side state">
    <xacro:property name="poses" value="${dict(zero=[0, 0, 0, 0, 0, 0, 0],
                                               neutral=[0, -0.55, 0, 0.75, 0, 1.26, 0],
                                               home=[-0.08, -1.0, -1.19, 1.94, 0.67, 1.03, -0.5])}"/>
    <xacro:property name="s" value="${1 if side == 'left' else -1}"/>
    <joint name="${side}_s0" value="${s*poses[state][0]}"/>
    <joint name="${side}_s1" value="${poses[state][1]}"/>
    <joint name="${side}_e0" value="${s*poses[state][2]}"/>
    <joint name="${side}_e1" value="${poses[state][3]}"/>
    <joint name="${side}_w0" value="${s*poses[state][4]}"/>
    <joint name="${side}_w1" value="${poses[state][5]}"/>
    <joint name="${side}_w2" value="${s*poses[state][6]}"/>
  </xacro:macro>

  <xacro:macro name="arm" params="side">
    <xacro:property name="p" value="${side}_"/>
    <xacro:property name="l_finger" value="${side[0]}_gripper_l_finger"/>
    <xacro:property name="r_finger" value="${side[0]}_gripper_r_finger"/>

    <group name="${p}arm"><chain base_link="torso" tip_link="${p}gripper"/></group>
    <group name="${p}hand">
      <link name="${p}gripper_base"/>
      <link name="${l_finger}"/>
      <link name="${r_finger}"/>
    </group>
    <end_effector name="${p}hand_eef" group="${p}hand" parent_link="${p}gripper" parent_group="${p}arm"/>
    <group_state name="open" group="${p}hand"><joint name="${l_finger}_joint" value="0.020833"/></group_state>
    <group_state name="closed" group="${p}hand"><joint name="${l_finger}_joint" value="0"/></group_state>

    <disable_collisions link1="torso" link2="${p}upper_shoulder" reason="Adjacent"/>
    <xacro:disable link="${p}upper_shoulder" prefix="${p}" others="lower_shoulder" reason="Adjacent"/>
    <xacro:disable link="${p}lower_shoulder" prefix="${p}" others="upper_elbow" reason="Adjacent"/>
    <xacro:disable link="${p}upper_elbow" prefix="${p}" others="lower_elbow" reason="Adjacent"/>
    <xacro:disable link="${p}lower_elbow" prefix="${p}" others="upper_forearm" reason="Adjacent"/>
    <xacro:disable link="${p}upper_forearm" prefix="${p}" others="lower_forearm" reason="Adjacent"/>
    <xacro:disable link="${p}lower_forearm" prefix="${p}" others="wrist" reason="Adjacent"/>
    <xacro:disable link="${p}wrist" prefix="${p}" others="gripper_base" reason="Adjacent"/>
    <xacro:disable link="${p}gripper_base" others="${l_finger} ${r_finger}" reason="Adjacent"/>
    <disable_collisions link1="${l_finger}" link2="${r_finger}" reason="Default"/>

    <!-- The cylinders on either side of a hinge overlap as it bends, so the vendor disables these too. -->
    <xacro:disable link="${p}upper_shoulder" prefix="${p}" others="upper_elbow" reason="User"/>
    <xacro:disable link="${p}upper_elbow" prefix="${p}" others="upper_forearm" reason="User"/>
    <xacro:disable link="${p}upper_forearm" prefix="${p}" others="wrist" reason="User"/>

    <!-- "Never" pairs stay 2 cm apart within the joint limits; check them again if a shape or limit changes. -->
    <disable_collisions link1="torso" link2="${p}lower_shoulder" reason="Never"/>
    <xacro:disable link="sonar_ring" prefix="${p}" others="upper_shoulder lower_shoulder" reason="Never"/>
    <xacro:disable link="pedestal" prefix="${p}" others="upper_shoulder lower_shoulder upper_elbow lower_elbow" reason="Never"/>
    <xacro:disable link="${p}upper_shoulder" prefix="${p}" others="lower_elbow" reason="Never"/>
    <xacro:disable link="${p}lower_shoulder" prefix="${p}" others="lower_elbow upper_forearm lower_forearm" reason="Never"/>
    <xacro:disable link="${p}lower_forearm" prefix="${p}" others="upper_elbow lower_elbow" reason="Never"/>
    <xacro:disable link="${p}wrist" prefix="${p}" others="lower_elbow" reason="Never"/>
    <xacro:disable link="${p}gripper_base" prefix="${p}" others="lower_elbow upper_forearm lower_forearm" reason="Never"/>
    <xacro:disable link="${l_finger}" prefix="${p}" others="lower_elbow upper_forearm lower_forearm wrist" reason="Never"/>
    <xacro:disable link="${r_finger}" prefix="${p}" others="lower_elbow upper_forearm lower_forearm wrist" reason="Never"/>
  </xacro:macro>

  <xacro:arm side="left"/>
  <xacro:arm side="right"/>
  <group name="both_arms">
    <group name="left_arm"/>
    <group name="right_arm"/>
  </group>
  <group name="head"><joint name="head_pan"/></group>

  <xacro:macro name="states" params="state">
    <group_state name="left_${state}" group="left_arm"><xacro:pose side="left" state="${state}"/></group_state>
    <group_state name="right_${state}" group="right_arm"><xacro:pose side="right" state="${state}"/></group_state>
    <group_state name="both_${state}" group="both_arms">
      <xacro:pose side="left" state="${state}"/>
      <xacro:pose side="right" state="${state}"/>
    </group_state>
  </xacro:macro>
  <xacro:states state="zero"/>
  <xacro:states state="neutral"/>
  <xacro:states state="home"/>

  <xacro:disable link="torso" others="pedestal sonar_ring" reason="Adjacent"/>
  <xacro:disable link="pedestal" others="sonar_ring" reason="Never"/>
  <xacro:disable link="left_upper_shoulder" prefix="right_" others="upper_shoulder lower_shoulder" reason="Never"/>
  <xacro:disable link="left_lower_shoulder" prefix="right_" others="upper_shoulder lower_shoulder" reason="Never"/>
</robot>
