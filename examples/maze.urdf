<?xml version="1.0"?>
<!-- A point that slides over a 5 m square. -->
<robot name="maze">
  <link name="floor"/>
  <link name="rail"/>
  <link name="point">
    <collision><geometry><sphere radius="0.01"/></geometry></collision>
  </link>
  <joint name="x" type="prismatic">
    <parent link="floor"/><child link="rail"/><axis xyz="1 0 0"/><limit lower="0" upper="5" velocity="1" effort="1"/>
  </joint>
  <joint name="y" type="prismatic">
    <parent link="rail"/><child link="point"/><axis xyz="0 1 0"/><limit lower="0" upper="5" velocity="1" effort="1"/>
  </joint>
</robot>
