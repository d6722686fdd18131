"""Each module imports only from its own layer and those before it."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MINING = "awg_env.tasks.apps.mining"  # It plays through an environment, as a user does.
LAYERS = [
    "awg_env.errors awg_env.files awg_env.seeds awg_env.threads awg_env.urls",
    "awg_env.migrate awg_env.names",
    "awg_env.actions awg_env.chat awg_env.page",
    "awg_env.settings awg_env.observation",
    "awg_env.browser",
    "awg_env.tasks",
    "awg_env.observer awg_env.snapshot awg_env.episode awg_env.savepoint",
    "awg_env.async_env awg_env.registration awg_env.env awg_env.serving",
    f"awg_env.wrappers awg_env.__init__ {MINING}",
    "awg_agents.__init__ awg_agents.support awg_agents.mind2web",
    "awg_agents.trajectory awg_agents.prompt",
    "awg_agents.models",
    "awg_agents.policies",
    "awg_agents.rollout",
    "awg_agents.data awg_agents.evaluate",
    "awg_agents.train awg_agents.verl awg_agents.report",
    "awg_agents.cli",
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer.split()}


def part_of(module):
    if module.startswith(MINING):
        return MINING
    return ".".join([*module.split("."), "__init__"][:2])


def is_module(name):
    path = ROOT.joinpath(*name.split("."))
    return path.is_dir() or path.with_suffix(".py").is_file()


def imports():
    for file in (*ROOT.glob("awg_env/**/*.py"), *ROOT.glob("awg_agents/**/*.py")):
        module = ".".join(file.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                for alias in node.names:
                    named = f"{node.module}.{alias.name}"
                    yield module, named if is_module(named) else node.module


def test_no_module_imports_from_a_later_layer():
    ours = [(module, target) for module, target in imports() if target.startswith("awg_")]
    assert len(ours) > 500
    assert [pair for pair in ours if RANK[part_of(pair[1])] > RANK[part_of(pair[0])]] == []


def test_no_modules_import_each_other():
    graph = {}
    for module, target in imports():
        graph.setdefault(module.removesuffix(".__init__"), set()).add(target)
    assert len(graph) > 100
    TopologicalSorter(graph).prepare()


def test_only_the_browser_package_imports_playwright():
    users = {part_of(module) for module, target in imports() if target.startswith("playwright")}
    assert users == {"awg_env.browser"}


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("import awg_env", "torch playwright awg_agents"),
        ("import awg_agents.cli as cli; cli.build_app()", "torch playwright"),
        ("import awg_agents.evaluate, awg_agents.report", "playwright"),
        ("import awg_agents.evaluate, awg_agents.data, awg_agents.report", "torch ray django"),
    ],
)
def test_importing_loads_nothing_heavy(statement, unwanted):
    script = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(loaded) & set(unwanted.split()) == set()
