"""The simplest robot: a ball that slides along `x` and `y`. Its link and its group are both `point`."""

from .load import parse_robot
from .model import Robot

SRDF = '<robot name="maze"><group name="point"><chain base_link="floor" tip_link="point"/></group></robot>'


def point_robot(radius: float, lower: float, upper: float) -> Robot:
    slider = f"""<joint name="{{}}" type="prismatic"><parent link="{{}}"/><child link="{{}}"/><axis xyz="{{}}"/>
<limit lower="{lower}" upper="{upper}" velocity="1"/></joint>"""
    urdf = f"""<robot name="maze"><link name="floor"/><link name="rail"/>
<link name="point"><collision><geometry><sphere radius="{radius}"/></geometry></collision></link>
{slider.format("x", "floor", "rail", "1 0 0")}{slider.format("y", "rail", "point", "0 1 0")}</robot>"""
    return parse_robot(urdf, SRDF)
