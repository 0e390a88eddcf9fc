"""The table in interfaces.txt, and its translation into the files that ROS's code generators read."""

import graphlib
import json
import re
from pathlib import Path


def read_table() -> dict[str, str]:
    """Map each name, such as `moveit_msgs/msg/RobotState`, to its definition in ROS's own syntax."""
    text = re.sub(r"(?m)^#.*", "", Path(__file__).with_name("interfaces.txt").read_text())
    definitions = {}
    for entry in filter(None, re.sub(r"\n +", " ", text).splitlines()):
        name, body = entry.split(":")
        parts = []
        for part in body.split("---"):
            groups = map(str.split, part.split(";"))
            parts.append(
                "".join(f"{type_} {member}\n" for type_, *members in filter(None, groups) for member in members)
            )
        definitions[name] = "---\n".join(parts)
    return definitions


DEFINITIONS = read_table()


def names_in(package: str) -> list[str]:
    return [name for name in DEFINITIONS if name.startswith(f"{package}/")]


def packages() -> list[str]:
    """The table's packages, each after those whose types it uses."""
    own = sorted({name.split("/")[0] for name in DEFINITIONS})
    uses = {a: [b for b in own if any(f"{b}/" in DEFINITIONS[name] for name in names_in(a))] for a in own}
    return list(graphlib.TopologicalSorter(uses).static_order())


def write_arguments(path: Path, share: Path, package: str, **arguments: object) -> str:
    """Write the argument file that a rosidl generator takes, for a package described under `share`."""
    idl_files = [f"{name.removeprefix(f'{package}/')}.idl" for name in names_in(package)]
    arguments["package_name"] = package
    arguments["idl_tuples"] = [f"{share / package}:{idl}" for idl in idl_files]
    arguments["type_description_tuples"] = [
        f"{idl}:{(share / package / idl).with_suffix('.json')}" for idl in idl_files
    ]
    arguments["target_dependencies"] = []
    path.write_text(json.dumps(arguments, default=str))
    return str(path)


def describe(share: Path) -> None:
    """Write every type's definition, IDL and hashed description under `share`, laid out as ROS installs them."""
    # Imported here so that the table can be read without ROS.
    from ament_index_python import get_resources
    from rosidl_adapter import convert_to_idl
    from rosidl_generator_type_description import generate_type_hash

    folders = {
        package: Path(prefix, "share", package) for package, prefix in get_resources("rosidl_interfaces").items()
    }
    for package in packages():
        folder = folders[package] = share / package
        for name in names_in(package):
            _, kind, stem = name.split("/")
            source = Path(kind, f"{stem}.{kind}")
            (folder / kind).mkdir(parents=True, exist_ok=True)
            (folder / source).write_text(DEFINITIONS[name])
            convert_to_idl(folder, package, source, folder)
        includes = [f"{other}:{path}" for other, path in folders.items()]
        generate_type_hash(
            write_arguments(folder / "arguments.json", share, package, output_dir=folder, include_paths=includes)
        )
