"""Build a ROS 2 test environment on a machine without ROS.

    python test/ros_env/build.py DIR
    DIR/python -m pytest test/ros

DIR/python is the interpreter that ran this script, with rclpy, Fast DDS and the types of interfaces.txt added.
It adds them through environment variables, so child processes have them too. Finished steps are not repeated.
"""

from __future__ import annotations  # so that an old Python gets as far as check_platform

import argparse
import hashlib
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

HERE = Path(__file__).resolve().parent


def check_platform() -> None:
    """Exit unless the wheels exist for this interpreter and the type support can be compiled."""
    libc, libc_version = platform.libc_ver()
    if not (
        sys.implementation.name == "cpython"
        and (3, 10) <= sys.version_info[:2] <= (3, 14)
        and sysconfig.get_platform() == "linux-x86_64"
        and libc == "glibc"
        and tuple(map(int, libc_version.split("."))) >= (2, 28)
    ):
        sys.exit(
            "The ROS wheels exist for CPython 3.10 to 3.14 on x86-64 Linux with glibc 2.28 or later, but this is "
            f"{platform.python_implementation()} {platform.python_version()} on {platform.platform()}. "
            "Use such a Python, or source a ROS 2 installation and run pytest there."
        )
    for compiler in ("cc", "c++"):
        if not shutil.which(compiler):
            sys.exit(f"Compiling the message types needs `{compiler}` on the PATH.")


def build_step(output: Path, inputs: list[str], command: list[str | Path]) -> None:
    """Make `output` afresh with `command`, unless this Python version already made it from the same `inputs`."""
    content = b"".join((HERE / name).read_bytes() for name in inputs)
    digest = hashlib.sha256(sys.version.encode() + content).hexdigest()
    stamp = output / "stamp"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Building {output}", flush=True)
    shutil.rmtree(output, ignore_errors=True)
    if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
        sys.exit(f"Could not build {output}.")
    stamp.write_text(digest)


def write_launcher(launcher: Path, wheels: Path, typesupport: Path) -> None:
    site_packages = next(wheels.glob("lib/python3*/site-packages"))
    search_paths = {
        "PYTHONPATH": [typesupport / "python", site_packages],
        "LD_LIBRARY_PATH": [typesupport / "lib", wheels / "lib", *sorted(site_packages.glob("*.libs"))],
    }
    lines = ["#!/bin/sh"]
    for name, paths in search_paths.items():
        lines.append(f'export {name}={shlex.quote(":".join(map(str, paths)))}"${{{name}:+:${name}}}"')
    lines += [
        f"export AMENT_PREFIX_PATH={shlex.quote(str(wheels))} RMW_IMPLEMENTATION=rmw_fastrtps_cpp",
        # A test's trajectories must never reach a robot on the same network.
        "export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST ROS_STATIC_PEERS=",
        f'exec {shlex.quote(sys.executable)} "$@"',
    ]
    # Renamed into place, because a running test may be reading the old one.
    draft = launcher.with_suffix(".new")
    draft.write_text("\n".join(lines) + "\n")
    draft.chmod(0o755)
    draft.replace(launcher)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path, metavar="DIR")
    root = parser.parse_args().directory.resolve()
    check_platform()
    launcher, wheels, typesupport = root / "python", root / "ros_wheels", root / "ros_typesupport"

    pip_install = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip_install += ["--no-deps", "--ignore-installed", "--no-compile", "--no-warn-script-location"]
    build_step(wheels, ["wheels.txt"], [*pip_install, "--prefix", wheels, "--requirement", HERE / "wheels.txt"])
    write_launcher(launcher, wheels, typesupport)
    build_step(
        typesupport,
        ["wheels.txt", "interfaces.txt", "layouts.py", "typesupport.py"],
        [launcher, HERE / "typesupport.py", wheels, typesupport],
    )


if __name__ == "__main__":
    main()
