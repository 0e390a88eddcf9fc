import os
from pathlib import Path

from setuptools import find_packages, setup

NAME = "mgmp_planner"


def shared_files(*folders: str) -> list[tuple[str, list[str]]]:
    return [
        (f"share/{NAME}/{parent}", sorted(f"{parent}/{name}" for name in names))
        for folder in folders
        for parent, _, names in os.walk(folder)
        if names and Path(parent).name != "__pycache__"
    ]


setup(
    name=NAME,
    version="0.1.0",
    description="Certified, timed arm motions for ROS 2 and MoveIt, on a CPU",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed"], f"{NAME}.prior": ["weights/*.safetensors"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *shared_files("urdf", "config", "launch"),
    ],
    install_requires=[
        "daqp>=0.7",
        "matplotlib",
        "numba>=0.60",
        "numpy>=1.26",
        "pycollada",
        "pyyaml",
        "safetensors",
        "scipy",
        "torch>=2.2",
        "tqdm",
        "trimesh>=4.6",
        "urdfdom-py",
        "xacro",
    ],
    extras_require={
        "viewer": ["viser"],
        "ray": ["ray"],
        "bags": ["rosbags"],
        "peers": ["ompl", "toppra"],
        "test": [
            "hypothesis",
            "ompl",
            "pillow",
            "playwright",
            "pytest",
            "python-fcl",
            "ray",
            "rosbags",
            "toppra",
            "viser",
        ],
        "lint": ["mypy", "ruff", "types-PyYAML"],
    },
    entry_points={
        "console_scripts": [
            f"mgmp = {NAME}.cli:main",
            f"mgmp_node = {NAME}.ros.node:main",
            f"baxter_streamer = {NAME}.ros.baxter_streamer:main",
        ]
    },
    zip_safe=False,
)
