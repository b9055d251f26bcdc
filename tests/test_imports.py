"""Imports go one way, and only the model knows the names of laws and samplers."""

import ast
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest

from gpuperc.model.laws import LAWS
from gpuperc.model.parameters import PARAMETERS
from gpuperc.model.samplers import FASTEST, SAMPLERS

ROOT = Path(__file__).parents[1]
# A package imports only from the rows below its own.
LAYERS = [
    {"cli"},
    {"planning", "solving", "bench", "checking"},
    {"running", "report"},
    {"sweeps", "analysis"},
    {"engine", "store", "readers"},
    {"rare"},
    {"backends", "costs"},
    {"counts"},
    {"model"},
    {"jit"},
    {"machine"},
    {"terminal"},
    {"errors"},
]
DEPTH = {package: depth for depth, layer in enumerate(LAYERS) for package in layer}
OFFLINE = {"report", "analysis", "store", "counts", "model"}
COMPILED = {"engine", "backends", "costs", "rare", "jit"}
MODULES = {
    path.relative_to(ROOT).with_suffix("").parts: ast.parse(path.read_text("utf-8"))
    for path in sorted((ROOT / "gpuperc").rglob("*.py"))
    if path.parent.name != "gpuperc" or not path.stem.startswith("__")
}


def imports_of(module):
    """Every dotted name that a module imports, inside functions too."""
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), ".".join(module[:-1]))
            yield from (f"{source}.{alias.name}" for alias in node.names)


def packages_used_by(module):
    names = {name.split(".")[1] for name in imports_of(module) if name.startswith("gpuperc.")}
    return names - {module[1], "__version__"}


def test_imports_go_one_way():
    upwards = [
        (module, package)
        for module in MODULES
        for package in packages_used_by(module)
        if DEPTH[package] <= DEPTH[module[1]]
    ]
    assert upwards == []


def test_reading_results_needs_no_compiled_code():
    assert [
        module for module in MODULES if module[1] in OFFLINE and packages_used_by(module) & COMPILED
    ] == []


def test_only_the_cuda_backend_and_the_benchmarks_peer_import_cupy():
    users = [module for module in MODULES if any(name.startswith("cupy") for name in imports_of(module))]
    assert {module[1:3] for module in users} == {("backends", "cuda"), ("bench", "baselines")}


def names_a_law_or_sampler(part):
    """Some laws have their flag's name, and code may well ask which flag was given."""
    names = {*SAMPLERS, FASTEST, *(law.name for law in LAWS)} - set(PARAMETERS)
    if isinstance(part, ast.Constant):
        return part.value in names
    return isinstance(part, ast.Attribute) and ast.unparse(part).endswith(
        ("law.name", "method.name", ".row_source")
    )


def test_only_the_model_compares_the_names_of_laws_and_samplers():
    comparisons = [
        (module, ast.unparse(node))
        for module, tree in MODULES.items()
        for node in ast.walk(tree)
        if module[1] != "model"
        and isinstance(node, ast.Compare)
        and any(map(names_a_law_or_sampler, ast.walk(node)))
    ]
    assert comparisons == []


@pytest.mark.parametrize(
    ("folder", "package", "pattern"),
    [("gpuperc", "gpuperc", "*.py"), ("kernels", "gpuperc.kernels", "*.cu*")],
)
def test_a_wheel_gets_every_folder(folder, package, pattern):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT / folder) for path in (ROOT / folder).rglob(pattern)}
    assert {".".join((package, *found.parts)) for found in folders} <= set(listed)
