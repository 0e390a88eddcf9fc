"""Generate and compile the table's types for rclpy. build.py runs this as `typesupport.py WHEELS OUTPUT`.

ROS's CMake would compile hundreds of files into a dozen libraries a package. rclpy needs only five of the generators,
and their output compiles as one file each, into a single library that is then linked under every expected name.
"""

import functools
import importlib
import multiprocessing
import re
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import layouts
import numpy
import rosidl_parser.parser

BACKENDS = ["rosidl_typesupport_fastrtps_c", "rosidl_typesupport_introspection_c"]
# Generator -> its entry point, and what that takes after the argument file.
GENERATORS = {
    "rosidl_generator_c": ("generate_c", []),
    "rosidl_generator_py": ("generate_py", [["rosidl_typesupport_c"]]),
    "rosidl_typesupport_fastrtps_c": ("generate_typesupport_fastrtps_c", []),
    "rosidl_typesupport_introspection_c": ("generate_c", []),
    "rosidl_typesupport_c": ("generate_c", [BACKENDS]),
}


def generate(generator: str, wheels: Path, output: Path) -> None:
    """Write one generator's sources for every package under `output/generator`."""
    function, extra = GENERATORS[generator]
    templates = wheels / "share" / generator / "resource"
    for package in layouts.packages():
        folder = output / generator / package
        (folder / "msg").mkdir(parents=True)
        arguments = layouts.write_arguments(
            folder / "arguments.json", output / "share", package, output_dir=folder, template_dir=templates
        )
        getattr(importlib.import_module(generator), function)(arguments, *extra)
        # CMake fills in these headers, not the generator.
        for header in templates.glob("*.h.in"):
            text = header.read_text().replace("@PROJECT_NAME@", package)
            (folder / "msg" / header.stem).write_text(text.replace("@PROJECT_NAME_UPPER@", package.upper()))


def include_privately(source: Path, index: int) -> str:
    """An #include that renames the file's static strings, whose names recur in other files."""
    names = re.findall(r"(?m)^static char (\w+)\[", source.read_text())
    defines = "".join(f"#define {name} {name}_{index}\n" for name in names)
    return f'{defines}#include "{source}"\n' + "".join(f"#undef {name}\n" for name in names)


def compile_sources(generator: str, wheels: Path, output: Path) -> Path:
    """Compile all that one generator wrote as a single translation unit."""
    sources = sorted(path for path in (output / generator).rglob("*") if path.suffix in (".c", ".cpp"))
    unit = output / f"{generator}{sources[0].suffix}"
    unit.write_text("".join(include_privately(source, index) for index, source in enumerate(sources)))
    includes = [*(output / name for name in GENERATORS), wheels / "include", *(wheels / "include").iterdir()]
    includes += [sysconfig.get_path("include"), numpy.get_include()]
    compiler = ["cc"] if unit.suffix == ".c" else ["c++", "-std=c++17"]
    target = unit.with_suffix(".o")
    flags = ["-c", "-fPIC", "-w", "-DNDEBUG", *(f"-I{path}" for path in includes)]
    subprocess.run([*compiler, *flags, unit, "-o", target], check=True)
    return target


def link(objects: list[Path], wheels: Path, output: Path) -> None:
    """Link the library, and lay out the Python packages and the names under which ROS looks for it."""
    library = output / "lib" / "libtypesupport.so"
    library.parent.mkdir()
    stock = [f"-l:{path.name}" for path in sorted((wheels / "lib").glob("lib*.so"))]
    subprocess.run(
        ["c++", "-shared", *objects, f"-L{wheels}/lib", "-Wl,--as-needed", *stock, "-o", library], check=True
    )
    for package in layouts.packages():
        folder = shutil.copytree(output / "rosidl_generator_py" / package, output / "python" / package)
        (folder / "__init__.py").touch()
        (folder / f"{package}_s__rosidl_typesupport_c.so").symlink_to(f"../../lib/{library.name}")
        for backend in BACKENDS:
            library.with_name(f"lib{package}__{backend}.so").symlink_to(library.name)


def main(wheels: Path, output: Path) -> None:
    # Every generator parses every file again, slowly. The forked workers inherit this cache.
    rosidl_parser.parser.get_ast_from_idl_string = functools.cache(rosidl_parser.parser.get_ast_from_idl_string)
    layouts.describe(output / "share")
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:
        list(pool.map(functools.partial(generate, wheels=wheels, output=output), GENERATORS))
        objects = list(pool.map(functools.partial(compile_sources, wheels=wheels, output=output), GENERATORS))
    link(objects, wheels, output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
