"""A router inside a project runs that project's code, whichever other copy Python could find."""

import importlib
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from types import SimpleNamespace

import pytest

ABSOLUTE = "from app.rules import NAME\ndef route(item): return NAME"
RELATIVE = "from .rules import NAME\ndef route(item): return NAME"
LAZY = "def route(item):\n    import app.rules\n    return app.rules.NAME"
# The folder that holds the package, the router's file, and its source.
LAYOUTS = [
    (".", "app/router.py", ABSOLUTE),
    (".", "app/router.py", RELATIVE),
    (".", "app/deep/router.py", RELATIVE.replace(".rules", "..rules")),
    (".", "scripts/router.py", ABSOLUTE),
    ("src", "src/app/router.py", LAZY),
    ("src", "src/app/router.py", RELATIVE),
    ("src", "scripts/router.py", ABSOLUTE),
    ("libs/core", "scripts/router.py", ABSOLUTE),
]


@pytest.fixture(autouse=True)
def _forget_the_application():
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "app"]:
        del sys.modules[name]


@pytest.mark.parametrize("main_is", ["on the path", "imported", "behind a finder"])
@pytest.mark.parametrize("regular", [("main", "pr"), ("main",), ()])
@pytest.mark.parametrize(("source", "router", "text"), LAYOUTS)
def test_each_checkout_runs_its_own_package(
    run, write, monkeypatch, source, router, text, regular, main_is
):
    for name, checkout in [("main", "."), ("pr", "pr")]:
        write(f"{checkout}/{router}", text)
        write(f"{checkout}/{source}/app/rules.py", f"NAME = {name!r}")
        if name in regular:
            write(f"{checkout}/{source}/app/__init__.py", "")
        if source == "libs/core":
            write(f"{checkout}/.git", "")
    installed = str(Path(source).absolute())

    def find_spec(name, path=None, target=None):
        return PathFinder.find_spec(name, [installed]) if name == "app" else None

    if main_is == "behind a finder":
        finder = SimpleNamespace(find_spec=find_spec)
        monkeypatch.setattr(sys, "meta_path", [finder, *sys.meta_path])
    else:
        monkeypatch.syspath_prepend(installed)
    if main_is == "imported":
        importlib.import_module("app.rules")
    answers = [run(f"{at}/{router}:route", [""]).values for at in (".", "pr", ".")]
    assert answers == [["main"], ["pr"], ["main"]]


@pytest.mark.parametrize("router", ["app/router.py", "scripts/router.py"])
def test_an_installed_copy_yields_to_the_checkout(run, write, monkeypatch, router):
    for name in ("site-packages", "pr"):
        write(f"{name}/app/__init__.py", "")
        write(f"{name}/app/rules.py", f"NAME = {name!r}")
    write(f"pr/{router}", ABSOLUTE)
    monkeypatch.syspath_prepend("site-packages")
    assert run(f"pr/{router}:route", [""]).values == ["pr"]


@pytest.mark.parametrize("namesake", ["evals/app/notes.py", "evals/app.py"])
def test_a_namesake_above_the_router_hides_no_library(run, write, monkeypatch, namesake):
    write("site-packages/app/__init__.py", "")
    write("site-packages/app/rules.py", "NAME = 'library'")
    write(namesake, "")
    write("evals/app/router.py", ABSOLUTE)
    monkeypatch.syspath_prepend("site-packages")
    assert run("evals/app/router.py:route", [""]).values == ["library"]


def test_a_package_may_have_a_module_of_its_own_name(run, write):
    for name, text in [("__init__", ""), ("app", ABSOLUTE), ("rules", "NAME = 'pr'")]:
        write(f"pr/app/{name}.py", text)
    assert run("pr/app/app.py:route", [""]).values == ["pr"]


def test_a_module_that_the_checkout_deleted_is_not_taken_from_another(run, write):
    for checkout in (".", "pr"):
        write(f"{checkout}/app/router.py", LAZY)
        write(f"{checkout}/app/other.py", "")
    write("app/rules.py", "NAME = 'main'")
    assert "ModuleNotFoundError" in str(run("pr/app/router.py:route", [""]).failures[0])


def test_a_module_is_found_in_the_src_of_the_working_folder(run, write, monkeypatch, tmp_path):
    for name in ("main", "pr"):
        write(f"{name}/src/app/__init__.py", "")
        write(f"{name}/src/app/router.py", ABSOLUTE)
        write(f"{name}/src/app/rules.py", f"NAME = {name!r}")
    monkeypatch.syspath_prepend(tmp_path / "main/src")
    for name in ("main", "pr"):
        monkeypatch.chdir(tmp_path / name)
        assert run("app.router:route", [""]).values == [name]


def test_a_namespace_package_can_read_its_data(run, write):
    write("pr/app/name.txt", "pr")
    write(
        "pr/app/router.py",
        "from importlib.resources import files\n"
        "def route(item): return (files('app') / 'name.txt').read_text()",
    )
    assert run("pr/app/router.py:route", [""]).values == ["pr"]


@pytest.mark.parametrize(
    ("router", "namesake", "name", "attribute"),
    [
        ("inner/routing/router.py", "inner/settings_of_it.py", "settings_of_it", "NAME"),
        ("router.py", "src/yaml.py", "yaml", "__name__"),
    ],
)
def test_a_namesake_inside_the_project_does_not_hide_what_python_would_import(
    run, write, router, namesake, name, attribute
):
    write("src/__init__.py", "")
    write("settings_of_it.py", "NAME = 'settings_of_it'")
    write(namesake, "raise ImportError")
    write(router, f"import {name}\ndef route(item): return {name}.{attribute}")
    assert run(f"{router}:route", [0]).values == [name]
