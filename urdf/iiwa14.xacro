<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- KUKA LBR iiwa 14 R820, with the names and link frames of lbr-stack. -->
  <xacro:include filename="common.xacro"/>

  <material name="orange"><color rgba="1 0.42 0.04 1"/></material>
  <material name="silver"><color rgba="0.76 0.77 0.79 1"/></material>
  <material name="graphite"><color rgba="0.22 0.22 0.24 1"/></material>

  <!-- A rounded limb between two points of the link's y-z plane. -->
  <xacro:macro name="iiwa_limb" params="y0 z0 y1 z1 r color">
    <xacro:sphere xyz="0 ${y0} ${z0}" r="${r}" color="${color}"/>
    <xacro:sphere xyz="0 ${y1} ${z1}" r="${r}" color="${color}"/>
    <xacro:cylinder xyz="0 ${(y0 + y1)/2} ${(z0 + z1)/2}" rpy="${atan2(y0 - y1, z1 - z0)} 0 0"
                    r="${r}" l="${hypot(y1 - y0, z1 - z0)}" color="${color}"/>
  </xacro:macro>

  <!-- Range in degrees and speed in degrees per second, as on the datasheet. -->
  <xacro:macro name="iiwa_joint" params="prefix:=^ n xyz axis travel speed effort">
    <xacro:movable name="${prefix}A${n}" parent="${prefix}link_${n - 1}" child="${prefix}link_${n}"
                   xyz="${xyz}" axis="${axis}" lower="${-radians(travel)}" upper="${radians(travel)}"
                   velocity="${radians(speed)}" effort="${effort}"/>
  </xacro:macro>

  <xacro:macro name="iiwa14" params="prefix parent xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:fixed name="${prefix}base_joint" parent="${parent}" child="${prefix}link_0" xyz="${xyz}" rpy="${rpy}"/>
    <xacro:iiwa_joint n="1" xyz="0 0 0.1475" axis="0 0 1" travel="170" speed="85" effort="320"/>
    <xacro:iiwa_joint n="2" xyz="0 -0.01 0.2125" axis="0 1 0" travel="120" speed="85" effort="320"/>
    <xacro:iiwa_joint n="3" xyz="0 0.01 0.228" axis="0 0 1" travel="170" speed="100" effort="176"/>
    <xacro:iiwa_joint n="4" xyz="0 0.0105 0.192" axis="0 -1 0" travel="120" speed="75" effort="176"/>
    <xacro:iiwa_joint n="5" xyz="0 -0.0105 0.2075" axis="0 0 1" travel="170" speed="130" effort="110"/>
    <xacro:iiwa_joint n="6" xyz="0 -0.0707 0.1925" axis="0 1 0" travel="120" speed="135" effort="40"/>
    <xacro:iiwa_joint n="7" xyz="0 0.0707 0.091" axis="0 0 1" travel="175" speed="135" effort="40"/>
    <xacro:frame name="${prefix}link_ee" joint="${prefix}joint_ee" parent="${prefix}link_7" xyz="0 0 0.035"/>

    <!-- The collision shapes are fitted round the castings with under a millimetre to spare in places:
         shrinking or moving one exposes the real arm. Link 0 stops at z = 0 to clear the table. -->
    <link name="${prefix}link_0">
      <xacro:cylinder xyz="0 0 0.022" r="0.1225" l="0.044"/>
      <xacro:cylinder xyz="0 0 0.078" r="0.1145" l="0.071"/>
      <xacro:cylinder xyz="0 0 0.135" r="0.1035" l="0.048"/>
      <xacro:box xyz="-0.103 0 0.079" size="0.069 0.154 0.158"/>
      <xacro:box xyz="-0.09 0.071 0.046" rpy="0 0 0.48" size="0.084 0.034 0.092"/>
      <xacro:box xyz="-0.09 -0.071 0.046" rpy="0 0 -0.48" size="0.084 0.034 0.092"/>
      <xacro:cylinder xyz="0 0 0.01" r="0.12" l="0.02" color="graphite"/>
      <xacro:cylinder xyz="0 0 0.06" r="0.105" l="0.08" color="silver"/>
      <xacro:cylinder xyz="0 0 0.128" r="0.09" l="0.058" color="silver"/>
      <xacro:box xyz="-0.1 0 0.08" size="0.07 0.12 0.14" color="silver"/>
    </link>
    <link name="${prefix}link_1">
      <xacro:cylinder xyz="0 -0.002 0.0315" r="0.0895" l="0.064"/>
      <xacro:cylinder xyz="0 -0.027 0.0705" rpy="-0.56 0 0" r="0.08" l="0.09"/>
      <xacro:cylinder xyz="0 -0.053 0.1605" rpy="0.03 0 0" r="0.0715" l="0.125"/>
      <xacro:cylinder xyz="0 -0.037 0.2085" rpy="1.57 0 0" r="0.0915" l="0.077"/>
      <xacro:sphere xyz="0 -0.053 0.2155" r="0.0695"/>
      <xacro:cylinder xyz="0 0 0.025" r="0.084" l="0.03" color="silver"/>
      <xacro:iiwa_limb y0="-0.005" z0="0.035" y1="-0.045" z1="0.2125" r="0.07" color="silver"/>
      <xacro:cylinder xyz="0 -0.027 0.2125" rpy="${pi/2} 0 0" r="0.084" l="0.05" color="silver"/>
      <xacro:cylinder xyz="0 -0.105 0.2125" rpy="${pi/2} 0 0" r="0.045" l="0.02" color="graphite"/>
    </link>
    <link name="${prefix}link_2">
      <xacro:cylinder xyz="0 0.039 0" rpy="1.57 0 0" r="0.0875" l="0.06"/>
      <xacro:sphere xyz="0 0.072 0.004" r="0.0875"/>
      <xacro:cylinder xyz="0 0.059 0.038" rpy="1.57 0 0" r="0.079" l="0.084"/>
      <xacro:cylinder xyz="0 0.057 0.102" rpy="-1.15 0 0" r="0.075" l="0.101"/>
      <xacro:cylinder xyz="0 0.015 0.169" rpy="0.04 0 0" r="0.073" l="0.08"/>
      <xacro:cylinder xyz="0 0.037 0" rpy="${pi/2} 0 0" r="0.084" l="0.05" color="orange"/>
      <xacro:iiwa_limb y0="0.068" z0="0" y1="0.012" z1="0.18" r="0.066" color="orange"/>
      <xacro:cylinder xyz="0 0.01 0.19" r="0.068" l="0.03" color="orange"/>
      <xacro:cylinder xyz="0 0.13 0" rpy="${pi/2} 0 0" r="0.045" l="0.02" color="silver"/>
    </link>
    <link name="${prefix}link_3">
      <xacro:sphere xyz="0 0 0.01" r="0.051"/>
      <xacro:cylinder xyz="0 0.001 0.021" rpy="-0.03 0 0" r="0.0705" l="0.095"/>
      <xacro:cylinder xyz="0 0.038 0.104" rpy="-0.34 0 0" r="0.0615" l="0.119"/>
      <xacro:sphere xyz="0 0.059 0.183" r="0.067"/>
      <xacro:cylinder xyz="0 0.036 0.188" rpy="1.54 0 0" r="0.072" l="0.077"/>
      <xacro:cylinder xyz="0 0 -0.013" r="0.069" l="0.02" color="silver"/>
      <xacro:iiwa_limb y0="0" z0="0.01" y1="0.05" z1="0.192" r="0.062" color="orange"/>
      <xacro:cylinder xyz="0 0.027 0.192" rpy="${pi/2} 0 0" r="0.068" l="0.05" color="orange"/>
      <xacro:cylinder xyz="0 0.103 0.192" rpy="${pi/2} 0 0" r="0.038" l="0.02" color="silver"/>
    </link>
    <link name="${prefix}link_4">
      <xacro:sphere xyz="0 -0.0615 0.002" r="0.0685"/>
      <xacro:cylinder xyz="0 -0.0345 0.003" rpy="1.57 0 0" r="0.0725" l="0.05"/>
      <xacro:cylinder xyz="0 -0.0525 0.075" rpy="-0.3 0 0" r="0.0605" l="0.138"/>
      <xacro:cylinder xyz="0 -0.0125 0.152" r="0.071" l="0.067"/>
      <xacro:cylinder xyz="0 -0.0375 0" rpy="${pi/2} 0 0" r="0.068" l="0.05" color="orange"/>
      <xacro:iiwa_limb y0="-0.0605" z0="0" y1="-0.0105" z1="0.155" r="0.061" color="orange"/>
      <xacro:cylinder xyz="0 -0.0105 0.17" r="0.068" l="0.03" color="orange"/>
      <xacro:cylinder xyz="0 -0.114 0" rpy="${pi/2} 0 0" r="0.038" l="0.02" color="silver"/>
    </link>
    <link name="${prefix}link_5">
      <xacro:cylinder xyz="0 -0.002 0.0155" rpy="0.05 0 0" r="0.0715" l="0.087"/>
      <xacro:cylinder xyz="0 0.006 0.0165" rpy="1.44 0 0" r="0.057" l="0.051"/>
      <xacro:cylinder xyz="0 -0.032 0.0645" rpy="-0.52 0 0" r="0.063" l="0.059"/>
      <xacro:cylinder xyz="0 -0.075 0.1235" rpy="1.79 0 0" r="0.051" l="0.04"/>
      <xacro:cylinder xyz="0 -0.08 0.1875" rpy="-1.57 0 0" r="0.0575" l="0.04"/>
      <xacro:cylinder xyz="0 0 0.005" r="0.068" l="0.056" color="silver"/>
      <xacro:iiwa_limb y0="-0.005" z0="0.03" y1="-0.05" z1="0.085" r="0.045" color="silver"/>
      <xacro:box xyz="0 -0.08 0.14" size="0.075 0.03 0.11" color="silver"/>
      <xacro:cylinder xyz="0 -0.08 0.1925" rpy="${pi/2} 0 0" r="0.05" l="0.034" color="silver"/>
    </link>
    <link name="${prefix}link_6">
      <xacro:sphere xyz="0 0.0857 -0.03" r="0.063"/>
      <xacro:sphere xyz="0 0.0637 0" r="0.0755"/>
      <xacro:cylinder xyz="0 0.0757 0.032" rpy="0.23 0 0" r="0.0575" l="0.078"/>
      <xacro:cylinder xyz="0 0.0687 0.047" r="0.055" l="0.071"/>
      <xacro:sphere xyz="0 0.0707 -0.008" r="0.067" color="orange"/>
      <xacro:cylinder xyz="0 0.0707 0.04" r="0.052" l="0.08" color="orange"/>
    </link>
    <link name="${prefix}link_7">
      <xacro:cylinder xyz="0 0 0.001" r="0.053" l="0.044"/>
      <xacro:cylinder xyz="0 0 0.013" r="0.046" l="0.046"/>
      <xacro:cylinder xyz="0 0 0.005" r="0.051" l="0.03" color="silver"/>
      <xacro:cylinder xyz="0 0 0.027" r="0.032" l="0.016" color="graphite"/>
    </link>
  </xacro:macro>
</robot>
