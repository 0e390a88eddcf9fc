import os
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.develop import develop
from setuptools.command.install import install

NAME = "mgmp_planner"
EXECUTABLES = {
    "mgmp": f"{NAME}.cli:main",
    "mgmp_node": f"{NAME}.ros.node:main",
    "baxter_streamer": f"{NAME}.ros.baxter_streamer:main",
}


def shared_files(*folders: str) -> list[tuple[str, list[str]]]:
    return [
        (f"share/{NAME}/{parent}", sorted(f"{parent}/{name}" for name in names))
        for folder in folders
        for parent, _, names in os.walk(folder)
        if names and Path(parent).name != "__pycache__"
    ]


def has_moveit() -> bool:
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    headers = "include/moveit_core/moveit/planning_interface/planning_interface.hpp"  # Jazzy and later
    return any(Path(prefix, headers).is_file() for prefix in prefixes if prefix)


def install_for_ros(prefix: Path, scripts: Path, build: Path) -> None:
    """Put the executables where `ros2 run` looks, and build the plugin if there is a MoveIt to load it."""
    (prefix / "lib" / NAME).mkdir(parents=True, exist_ok=True)
    for name in EXECUTABLES:
        shutil.copy2(scripts / name, prefix / "lib" / NAME)
    if not has_moveit():
        print(f"{NAME}: no MoveIt of ROS 2 Jazzy or later is sourced, so the plugin is not built", file=sys.stderr)
        return
    source = Path(__file__).resolve().parent / "plugin"
    subprocess.run(["cmake", "-S", source, "-B", build, "-DCMAKE_BUILD_TYPE=Release"], check=True)
    subprocess.run(["cmake", "--build", build], check=True)
    subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True)


class Install(install):
    """`colcon build` names this command. pip only reaches it through bdist_wheel, and gets no ROS parts."""

    def run(self) -> None:
        super().run()
        if "install" in self.distribution.commands:
            install_for_ros(Path(self.install_data), Path(self.install_scripts), Path(self.build_base, "plugin"))


class Develop(develop):
    """`colcon build --symlink-install`, which alone gives a build directory."""

    def run(self) -> None:
        super().run()
        if build := getattr(self, "build_directory", None):
            install_for_ros(Path(sys.prefix), Path(self.script_dir), Path(build, "plugin"))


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
        "threadpoolctl>=3",
        "torch>=2.2",
        "tqdm",
        "trimesh>=4.6",
        "urdfdom-py",
        "xacro",
    ],
    extras_require={
        "viewer": ["viser>=1.1,<2"],
        "ray": ["ray"],
        "bags": ["rosbags"],
        "peers": ["ompl", "pybullet", "toppra"],
        "test": [
            "hypothesis",
            "ompl",
            "pillow",
            "playwright",
            "pytest",
            "python-fcl",
            "ray",
            "rosbags",
            "setuptools>=70.1",
            "toppra",
            "viser>=1.1,<2",
        ],
        "lint": ["mypy", "ruff", "types-PyYAML"],
    },
    entry_points={"console_scripts": [f"{name} = {target}" for name, target in EXECUTABLES.items()]},
    cmdclass={"install": Install, "develop": Develop},
    zip_safe=False,
)
