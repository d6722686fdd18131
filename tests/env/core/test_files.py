import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pydantic
import pytest

from awg_env import ConfigError, MissingDependencyError
from awg_env.errors import require
from awg_env.files import (
    download,
    iter_jsonl,
    parse_json,
    parse_yaml,
    read_json,
    read_yaml,
    validate,
    write_atomic,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    path = tmp_path / "file"
    path.write_bytes(f'{newline}  {{"a": "你"}} {newline}{newline}'.encode(encoding))
    assert read_json(path) == read_yaml(path) == {"a": "你"}
    assert list(iter_jsonl(path)) == [(2, {"a": "你"})]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"1\n{", "line 2: not valid JSON"),
        (b"1\n\xff", "line 2: not UTF-8"),
        (b"[" * 99999, "nested"),
    ],
    ids=["syntax", "encoding", "depth"],
)
def test_a_bad_line_is_named(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(ConfigError, match=message):
        list(iter_jsonl(tmp_path / "file"))


def test_a_mistyped_key_names_the_nearest():
    class Stage(pydantic.BaseModel, extra="forbid"):
        epochs: int = 1

    class Config(pydantic.BaseModel):
        stages: list[Stage] | None

    with pytest.raises(ConfigError, match=r"'stages.0.epoch', did you mean 'epochs'"):
        validate(Config, {"stages": [{"epoch": 2}]}, "file")


def test_a_download_is_checked_and_cached(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("AWG_CACHE", str(tmp_path))
    url, digest = serve({"/": "data"}), hashlib.sha256(b"data").hexdigest()
    with pytest.raises(ConfigError, match="SHA-256"):
        download(url, "0" * 64, "file")
    assert download(url, digest, "file").read_text() == "data"
    assert download(f"{url}/gone", digest, "file").read_text() == "data"


def test_a_missing_extra_gives_its_install_command():
    with pytest.raises(MissingDependencyError, match=r"pip install '.\[ray\]'"):
        require("no_such_module", "ray")


def test_a_key_given_twice_is_refused(tmp_path):
    path = tmp_path / "file"
    path.write_text("sft:\n  epochs: 1\n  warmup: 0\n  epochs: 2\n")
    with pytest.raises(ConfigError, match=r"line 4: .*'epochs' is given twice"):
        read_yaml(path)
    path.write_text('\n{"sft": {"epochs": 1, "epochs": 2}}')
    with pytest.raises(ConfigError, match="'epochs' is given twice"):
        read_json(path)
    with pytest.raises(ConfigError, match="line 2: the key 'epochs'"):
        list(iter_jsonl(path))
    path.write_text("a: &shared {epochs: 1}\nb: {<<: *shared, epochs: 2}\n")
    assert read_yaml(path)["b"] == {"epochs": 2}


def doubling(levels, each):
    lines = [f"n{n}: &n{n} {each.format(f'*n{n - 1}')}" for n in range(1, levels)]
    return "\n".join(["n0: &n0 {k: x}", *lines])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (doubling(60, "[{0}, {0}]"), "aliases stand for over"),
        (doubling(60, "{{<<: [{0}, {0}]}}"), "aliases stand for over"),
        (f"a: &a {'x' * 10_000}\nb: [{'*a, ' * 1000}]", "aliases stand for over"),
        (doubling(100, "[{0}]"), "nested more than 64"),
        ("[" * 100_000, "nested more than 64"),
        ("a: &a [*a]", "holds it"),
        ("&a {<<: *a}", "holds it"),
    ],
    ids=["lists", "merges", "texts", "chain", "depth", "cycle", "merged cycle"],
)
def test_yaml_past_a_limit_is_refused(text, message):
    with pytest.raises(ConfigError, match=message):
        parse_yaml(text, "file")


@pytest.mark.parametrize("parse", [parse_json, parse_yaml])
def test_the_limit_on_nesting_is_the_same_in_both_formats(parse):
    assert parse("[" * 64 + "1" + "]" * 64, "file")
    with pytest.raises(ConfigError, match="nested more than 64"):
        parse("[" * 65 + "]" * 65, "file")


def test_a_wrong_byte_is_found_far_into_a_file(tmp_path):
    (tmp_path / "file").write_bytes(b"1\n" * 20_000 + b"\xff\n" + b"1\n" * 20_000)
    for read in (read_json, lambda path: list(iter_jsonl(path))):
        with pytest.raises(ConfigError, match="line 20001: not UTF-8"):
            read(tmp_path / "file")


def test_a_write_clears_away_a_killed_one_and_writers_take_turns(tmp_path):
    path = tmp_path / "file"
    killed = "import os, sys, awg_env.files as f\nwith f.replacing(sys.argv[1]): os._exit(0)"
    subprocess.run([sys.executable, "-c", killed, path], check=True)
    assert list(tmp_path.iterdir())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: write_atomic(path, str(n) * 9999), [1, 2, 3, 4] * 5))
    assert list(tmp_path.iterdir()) == [path] and len(set(path.read_text())) == 1
