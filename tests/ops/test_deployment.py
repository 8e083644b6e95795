import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from folioline.cli.main import app
from folioline.core.settings import load_settings
from tests.ops.tools import OPS, ROOT, run, tool

UNITS = ("folioline-line.service", "folioline-worker.service")


def assert_is_a_command(arguments):
    get_command(app).commands[arguments[0]].make_context(arguments[0], list(arguments[1:]))


@pytest.fixture
def units(tmp_path):
    """The units as installed, with this checkout's command for /opt's."""
    folder = shutil.copytree(OPS / "systemd", tmp_path / "systemd")
    for unit in folder.glob("*.service"):
        unit.write_text(unit.read_text().replace("/opt/folioline", sys.prefix))
    return folder


@pytest.mark.parametrize("name", UNITS)
def test_systemd_accepts_the_unit_and_rates_its_sandbox(units, name):
    verified = run(tool("systemd-analyze"), "verify", units / name)
    assert "folioline" not in verified.stderr + verified.stdout
    run(tool("systemd-analyze"), "security", "--offline=yes", "--threshold=20", units / name)  # of 100; lower is safer
    command = re.search(r"^ExecStart=\S+ ([^$\n]*)", (units / name).read_text(), re.MULTILINE)[1]
    assert_is_a_command(shlex.split(command))


def copy_of_ops(tmp_path):
    return shutil.copytree(OPS, tmp_path / "ops", ignore=shutil.ignore_patterns(".env"))


def new_env(tmp_path):
    ops, home = copy_of_ops(tmp_path), tmp_path / "the home"
    home.mkdir()
    if os.geteuid() == 0:
        os.chown(home, 10001, 10001)
    run(ops / "new-env", home)
    return ops


def compose_config(ops):
    """Compose only reads the file for this, and needs no engine."""
    command = [tool("docker-compose")] if shutil.which("docker-compose") else [tool("docker"), "compose"]
    bare = {"PATH": os.environ["PATH"], "HOME": str(Path.home())}
    return subprocess.run(
        [*command, "--file", "compose.yaml", "config"], cwd=ops, env=bare, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    done = compose_config(new_env(tmp_path_factory.mktemp("compose")))
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


def test_compose_has_no_default_passwords(tmp_path):
    done = compose_config(copy_of_ops(tmp_path))
    assert done.returncode and "new-env" in done.stderr
    written = re.findall(r"(?:PASS(?:WORD)?: |://folioline:)(\S+)", (OPS / "compose.yaml").read_text())
    assert len(written) == 5 and all(re.match(r"\$\{\w+:\?", password) for password in written)


def test_new_passwords_differ_are_private_and_are_never_overwritten(tmp_path):
    file = new_env(tmp_path) / ".env"
    written = file.read_text()
    assert len(set(re.findall(r"PASSWORD=([0-9a-f]{48})\n", written))) == 3 and file.stat().st_mode & 0o077 == 0
    assert subprocess.run([file.with_name("new-env"), tmp_path], capture_output=True).returncode
    assert file.read_text() == written


def test_nothing_is_published_beyond_loopback_and_every_log_is_bounded(services):
    ports = [port for service in services.values() for port in service.get("ports", ())]
    hosts = [port["host_ip"] if isinstance(port, dict) else port.partition(":")[0] for port in ports]
    assert hosts == ["127.0.0.1"] * 3
    assert all(service["logging"]["options"]["max-size"] for service in services.values())


def test_the_containers_get_commands_and_settings_that_folioline_knows(services, home, monkeypatch):
    for service in (service for service in services.values() if service["image"] == "folioline:local"):
        assert_is_a_command(service["command"])
        for name, value in service["environment"].items():
            monkeypatch.setenv(name, value)
    settings = load_settings(home)
    assert settings.database_url.endswith("@postgres/folioline") and settings.broker_url.endswith("@rabbitmq//")
    assert services["shelf-workers"]["command"][-1] == "--shelves"
    (scrape,) = yaml.safe_load((OPS / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    assert scrape["static_configs"] == [{"targets": [f"line:{settings.metrics.port}"]}]


def test_the_image_is_built_from_every_package_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    let_in = re.findall(r"^!(\S+)$", (OPS / "Dockerfile.dockerignore").read_text(), re.MULTILINE)
    packages = project["tool"]["setuptools"]["package-dir"].values()
    assert set(let_in) == {*packages, "pyproject.toml", "constraints.txt", project["project"]["readme"]}
    assert json.loads(re.search(r"^CMD (.*)", (OPS / "Dockerfile").read_text(), re.MULTILINE)[1]) == ["run"]
