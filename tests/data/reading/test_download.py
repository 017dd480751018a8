"""Every address here is that of a server which the test starts on loopback."""

import hashlib
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml

from whybox import InputError
from whybox.data.download import download, download_all

ROOT = Path(__file__).parents[3]
CONTENT = b"a,b\n1,x\n2,y\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path == "/silent":
            self.server.finished.wait(10)
        elif self.path == "/absent":
            self.send_error(404)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({"/cut": CONTENT[:5], "/other": CONTENT[::-1]}.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.finished = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


def entry(name, url, path, sha256=SHA256):
    return {"name": name, "url": url, "path": str(path), "sha256": sha256}


@pytest.mark.parametrize(
    ("page", "cause"),
    [("absent", "404"), ("cut", "7 more expected"), ("other", "SHA-256"), ("silent", "timed out")],
)
def test_a_failure_is_named_and_leaves_nothing(server, tmp_path, page, cause):
    with pytest.raises(InputError, match=cause):
        timeout = 0.2 if page == "silent" else 30
        download(f"{server.url}/{page}", SHA256, str(tmp_path / "data.csv"), timeout)
    assert not list(tmp_path.iterdir())


def test_a_file_is_fetched_once_and_again_only_if_damaged(server, tmp_path):
    path = tmp_path / "new" / "data.csv"
    shared = [entry(name, f"{server.url}/data", path) for name in ("one", "two")]
    download_all(shared)
    download_all(shared)
    assert server.asked == ["/data"]
    path.write_bytes(b"damaged")
    download_all(shared)
    assert path.read_bytes() == CONTENT


def test_one_failure_does_not_stop_the_others(server, tmp_path):
    with pytest.raises(InputError, match="1 of 2 files failed"):
        download_all([entry(n, f"{server.url}/{n}", tmp_path / n) for n in ("absent", "data")])
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_two_checksums_for_one_path_are_refused(server, tmp_path):
    url, path = f"{server.url}/data", tmp_path / "data.csv"
    with pytest.raises(InputError, match="one and two have different checksums"):
        download_all([entry("one", url, path), entry("two", url, path, "0" * 64)])


def test_the_download_target_fills_the_data_folder(server, tmp_path):
    catalogue = yaml.safe_load((ROOT / "config/config.yaml").read_text())["datasets"]
    remote = {name: entry for name, entry in catalogue.items() if "url" in entry}
    local = {n: {"url": f"{server.url}/{e['path']}", "sha256": SHA256} for n, e in remote.items()}
    (tmp_path / "local.yaml").write_text(yaml.safe_dump({"data_dir": "kept", "datasets": local}))
    command = [sys.executable, "-m", "whybox.cli", "reproduce", "download", "--cores", "1"]
    subprocess.run([*command, "--configfile", "local.yaml"], cwd=tmp_path, check=True)
    files = sorted({entry["path"] for entry in remote.values()})
    assert sorted(path.name for path in (tmp_path / "kept").iterdir()) == files
    assert sorted(server.asked) == [f"/{name}" for name in files]
