<?xml version="1.0"?>
<robot name="baxter" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- Rethink Robotics Baxter on its pedestal, with electric grippers. Shapes that move together
       share a link, which keeps the number of link pairs to check low. -->
  <xacro:include filename="common.xacro"/>

  <material name="red"><color rgba="0.75 0.08 0.08 1"/></material>
  <material name="dark_grey"><color rgba="0.2 0.2 0.22 1"/></material>
  <material name="grey"><color rgba="0.5 0.5 0.52 1"/></material>
  <material name="white"><color rgba="0.93 0.95 0.97 1"/></material>

  <!-- In the macros below, s is 1 on the robot's left and -1 on its right. -->
  <xacro:macro name="torso_side" params="s">
    <xacro:box xyz="-0.104 ${s*0.184} 0.266" rpy="0 0 ${-s*0.24}" size="0.159 0.059 0.558"/>
    <xacro:cylinder xyz="0.064 ${s*0.259} 0.125" r="0.075" l="0.14" color="dark_grey"/>
    <xacro:cylinder xyz="-0.16 ${s*0.205} 0.26" r="0.016" l="0.5" color="grey"/>
    <xacro:cylinder xyz="-0.145 ${s*0.103} 0.555" rpy="${s*1.16} 0 0" r="0.016" l="0.225" color="grey"/>
  </xacro:macro>

  <xacro:macro name="pedestal_side" params="s">
    <xacro:box xyz="-0.396 ${s*0.276} -0.785" size="0.213 0.28 0.28"/>
    <xacro:box xyz="0.331 ${s*0.292} -0.785" size="0.175 0.249 0.28"/>
    <xacro:box xyz="-0.03 0 -0.7" rpy="0 0 ${s*0.7}" size="1.04 0.1 0.09" color="dark_grey"/>
    <xacro:cylinder xyz="-0.4 ${s*0.31} -0.834" r="0.045" l="0.18" color="grey"/>
    <xacro:cylinder xyz="0.34 ${s*0.31} -0.834" r="0.045" l="0.18" color="grey"/>
  </xacro:macro>

  <xacro:macro name="eye" params="s">
    <xacro:cylinder xyz="${s*0.05} 0 0.002" r="0.028" l="0.002" color="grey"/>
    <xacro:cylinder xyz="${s*0.05} 0 0.004" r="0.014" l="0.002" color="dark_grey"/>
    <xacro:box xyz="${s*0.05} 0.047 0.002" rpy="0 0 ${-s*0.15}" size="0.056 0.007 0.002" color="dark_grey"/>
  </xacro:macro>

  <link name="base"/>

  <xacro:fixed name="torso_t0" parent="base" child="torso"/>
  <link name="torso">
    <xacro:box xyz="-0.113 0 0.289" size="0.211 0.34 0.537"/>
    <xacro:box xyz="0.057 0 0.389" size="0.132 0.137 0.343"/>
    <xacro:cylinder xyz="0 0 0.078" r="0.185" l="0.281"/>
    <xacro:box xyz="0.125 0 0.186" size="0.151 0.301 0.033"/>
    <xacro:box xyz="0.059 0 0.127" size="0.163 0.673 0.149"/>
    <xacro:box xyz="-0.136 0 0.568" size="0.063 0.357 0.073"/>
    <xacro:box xyz="-0.12 0 0.64" rpy="0 0.2 0" size="0.139 0.082 0.22"/>
    <xacro:box xyz="-0.11 0 0.28" size="0.19 0.32 0.52" color="dark_grey"/>
    <xacro:box xyz="0.05 0 0.38" size="0.14 0.12 0.34" color="dark_grey"/>
    <xacro:box xyz="0.121 0 0.4" size="0.004 0.08 0.22" color="red"/>
    <xacro:cylinder xyz="0 0 0.075" r="0.155" l="0.275" color="dark_grey"/>
    <xacro:box xyz="0.055 0 0.125" size="0.11 0.52 0.13" color="dark_grey"/>
    <xacro:box xyz="-0.075 0 0.65" rpy="0 0.5 0" size="0.08 0.08 0.3" color="dark_grey"/>
    <xacro:torso_side s="1"/>
    <xacro:torso_side s="-1"/>
  </link>

  <xacro:fixed name="pedestal_fixed" parent="torso" child="pedestal"/>
  <link name="pedestal">
    <xacro:cylinder xyz="0 0 -0.406" r="0.163" l="0.69"/>
    <xacro:box xyz="-0.035 0 -0.699" size="0.754 0.528 0.107"/>
    <xacro:cylinder xyz="0 0 -0.38" r="0.1" l="0.64" color="grey"/>
    <xacro:pedestal_side s="1"/>
    <xacro:pedestal_side s="-1"/>
  </link>

  <!-- These two spheres are the vendor's keep-out zone for the head. They stay still as it pans,
       so a plan does not depend on head_pan and the head needs no shapes of its own. -->
  <xacro:fixed name="sonar_s0" parent="torso" child="sonar_ring" xyz="0.0947 0 0.817"/>
  <link name="sonar_ring">
    <xacro:sphere xyz="-0.0547 0.04 -0.067" r="0.22"/>
    <xacro:sphere xyz="-0.0547 -0.04 -0.067" r="0.22"/>
    <xacro:cylinder xyz="-0.0347 0 0.02" r="0.082" l="0.05" color="dark_grey"/>
    <xacro:cylinder xyz="-0.0347 0 0.05" r="0.065" l="0.014" color="red"/>
  </link>

  <xacro:movable name="head_pan" parent="torso" child="head" xyz="0.06 0 0.686"
                 lower="-1.3963" upper="1.3963" velocity="1.0" effort="10"/>
  <link name="head">
    <xacro:cylinder xyz="0 0 0.06" r="0.07" l="0.13" color="red"/>
    <xacro:box xyz="0.06 0 0.02" size="0.09 0.08 0.05" color="dark_grey"/>
  </link>
  <xacro:frame name="head_camera" parent="head" xyz="0.12839 0 0.06368" rpy="1.75057 0 ${pi/2}"/>

  <xacro:fixed name="head_nod" parent="head" child="screen" xyz="0.1227 0 0" rpy="1.75057 0 ${pi/2}"/>
  <link name="screen">
    <xacro:box xyz="0 0 -0.015" size="0.27 0.2 0.028" color="red"/>
    <xacro:box size="0.22 0.15 0.002" color="white"/>
    <xacro:eye s="1"/>
    <xacro:eye s="-1"/>
  </link>

  <!-- Here s is 1 for a gripper's left finger and -1 for its right, which mirrors the left. -->
  <xacro:macro name="finger" params="side:=^ s">
    <xacro:property name="finger" value="${side[0]}_gripper_${'l' if s == 1 else 'r'}_finger"/>
    <xacro:movable name="${finger}_joint" type="prismatic" parent="${side}_gripper_base" child="${finger}"
                   xyz="0 ${-s*0.0015} 0.02" axis="0 1 0" velocity="5.0" effort="20"
                   lower="${min(0, s*0.020833)}" upper="${max(0, s*0.020833)}"
                   mirrors="${'' if s == 1 else side[0] + '_gripper_l_finger_joint'}"/>
    <link name="${finger}">
      <xacro:finger_shapes color=""/>
      <xacro:finger_shapes color="grey"/>
    </link>
    <xacro:frame name="${finger}_tip" joint="${finger}_tip_joint" parent="${finger}" xyz="0 ${s*0.01725} 0.1127"/>
  </xacro:macro>

  <!-- As in the vendor's default setup, the left gripper has paddle tips and the right round ones. -->
  <xacro:macro name="finger_shapes" params="side:=^ s:=^ color">
    <xacro:box xyz="${-s*0.005} ${-s*0.003} 0.0083" size="0.01 0.05 0.017" color="${color}"/>
    <xacro:box xyz="0 ${s*0.01725} 0.0615" size="0.01 0.0135 0.1127" color="${color}"/>
    <xacro:if value="${side == 'left'}">
      <xacro:box xyz="0 ${s*0.01275} 0.0977" size="0.042 0.0065 0.037" color="${color}"/>
    </xacro:if>
    <xacro:if value="${side == 'right'}">
      <xacro:cylinder xyz="0 ${s*0.01275} 0.0977" r="0.008" l="0.037" color="${color}"/>
    </xacro:if>
  </xacro:macro>

  <!-- The housing of a bending joint, and the neck that leads to the next segment. -->
  <xacro:macro name="hinge" params="name l neck">
    <link name="${name}">
      <xacro:cylinder r="0.06" l="${l}"/>
      <xacro:cylinder r="0.06" l="${l}" color="red"/>
      <xacro:cylinder r="0.042" l="${l + 0.008}" color="dark_grey"/>
      <xacro:cylinder xyz="${neck/2} 0 0" rpy="0 ${pi/2} 0" r="${l/2 - 0.002}" l="${neck}" color="red"/>
    </link>
  </xacro:macro>

  <!-- A segment that twists about z, with its collision cylinder running from z0 to z1. -->
  <xacro:macro name="segment" params="name z0 z1 r">
    <link name="${name}">
      <xacro:cylinder xyz="0 0 ${(z0 + z1)/2}" r="0.06" l="${z1 - z0}"/>
      <xacro:cylinder xyz="0 0 0.015" r="0.06" l="0.03" color="dark_grey"/>
      <xacro:cylinder xyz="0 0 ${(z1 - r)/2 + 0.01}" r="${r}" l="${z1 - r - 0.02}" color="red"/>
      <xacro:sphere xyz="0 0 ${z1 - r}" r="${r}" color="red"/>
    </link>
  </xacro:macro>

  <xacro:macro name="arm" params="side s">
    <xacro:property name="to_twist" value="${pi/2} 0 ${pi/2}"/>
    <xacro:property name="to_bend" value="${-pi/2} ${-pi/2} 0"/>

    <!-- The vendor's yaw is 0.7854, not quite pi/4. -->
    <xacro:frame name="${side}_arm_mount" joint="${side}_torso_arm_mount" parent="torso"
                 xyz="0.024645 ${s*0.219645} 0.118588" rpy="0 0 ${s*0.7854}"/>
    <xacro:movable name="${side}_s0" parent="${side}_arm_mount" child="${side}_upper_shoulder"
                   xyz="0.055695 0 0.011038"
                   lower="-1.70167993878" upper="1.70167993878" velocity="1.5" effort="50"/>
    <xacro:movable name="${side}_s1" parent="${side}_upper_shoulder" child="${side}_lower_shoulder"
                   xyz="0.069 0 0.27035" rpy="${-pi/2} 0 0"
                   lower="-2.147" upper="1.047" velocity="1.5" effort="50"/>
    <xacro:movable name="${side}_e0" parent="${side}_lower_shoulder" child="${side}_upper_elbow"
                   xyz="0.102 0 0" rpy="${to_twist}"
                   lower="-3.05417993878" upper="3.05417993878" velocity="1.5" effort="50"/>
    <xacro:movable name="${side}_e1" parent="${side}_upper_elbow" child="${side}_lower_elbow"
                   xyz="0.069 0 0.26242" rpy="${to_bend}"
                   lower="-0.05" upper="2.618" velocity="1.5" effort="50"/>
    <xacro:movable name="${side}_w0" parent="${side}_lower_elbow" child="${side}_upper_forearm"
                   xyz="0.10359 0 0" rpy="${to_twist}"
                   lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>
    <xacro:movable name="${side}_w1" parent="${side}_upper_forearm" child="${side}_lower_forearm"
                   xyz="0.01 0 0.2707" rpy="${to_bend}"
                   lower="-1.57079632679" upper="2.094" velocity="4.0" effort="15"/>
    <xacro:movable name="${side}_w2" parent="${side}_lower_forearm" child="${side}_wrist"
                   xyz="0.115975 0 0" rpy="${to_twist}"
                   lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>

    <xacro:segment name="${side}_upper_shoulder" z0="0" z1="0.2722" r="0.06"/>
    <xacro:hinge name="${side}_lower_shoulder" l="0.12" neck="0.102"/>
    <xacro:segment name="${side}_upper_elbow" z0="-0.107" z1="0.278" r="0.058"/>
    <xacro:hinge name="${side}_lower_elbow" l="0.1" neck="0.10359"/>
    <xacro:segment name="${side}_upper_forearm" z0="-0.088" z1="0.25641" r="0.05"/>
    <xacro:hinge name="${side}_lower_forearm" l="0.1" neck="0.115975"/>
    <link name="${side}_wrist">
      <xacro:cylinder r="0.06" l="0.165"/>
      <xacro:cylinder xyz="0 0 0.09035" r="0.04" l="0.0464"/>
      <xacro:cylinder xyz="0 0 0.025" r="0.05" l="0.05" color="dark_grey"/>
      <xacro:cylinder xyz="0 0 0.08" r="0.04" l="0.067" color="dark_grey"/>
    </link>

    <xacro:frame name="${side}_hand" parent="${side}_wrist" xyz="0 0 0.11355"/>
    <xacro:frame name="${side}_hand_camera" parent="${side}_hand" xyz="0.03825 0.012 0.015355" rpy="0 0 ${-pi/2}"/>
    <xacro:frame name="${side}_hand_camera_axis" parent="${side}_hand" xyz="0.03825 0.012 0.015355"/>
    <xacro:frame name="${side}_hand_range" parent="${side}_hand" xyz="0.032 -0.020245 0.0288" rpy="0 ${-pi/2} ${-pi/2}"/>

    <xacro:fixed name="${side}_gripper_base" parent="${side}_hand" child="${side}_gripper_base" xyz="0 0 0.025"/>
    <link name="${side}_gripper_base">
      <xacro:cylinder rpy="${pi/2} 0 0" r="0.029" l="0.1"/>
      <xacro:cylinder rpy="${pi/2} 0 0" r="0.029" l="0.1" color="red"/>
    </link>
    <xacro:frame name="${side}_gripper" joint="${side}_endpoint" parent="${side}_gripper_base" xyz="0 0 0.1327"/>
    <xacro:finger s="1"/>
    <xacro:finger s="-1"/>
  </xacro:macro>

  <xacro:arm side="left" s="1"/>
  <xacro:arm side="right" s="-1"/>
</robot>
