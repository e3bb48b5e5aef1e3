import gzip
import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from keras_zhparse.cli import main
from keras_zhparse.treebank.sources import CORPORA
from tests.treebank.support import real_data

# `printf 'hello\n' | git hash-object --stdin`
HELLO, HELLO_BLOB = b"hello\n", "git:ce013625030ba8dba906f756967f9e9ca394464a"


@pytest.fixture
def served(tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    return folder


@pytest.fixture
def download(served, tmp_path, monkeypatch):
    """Run the command against a loopback server, and return what it wrote."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()

    def run(name):
        mirror = f"http://127.0.0.1:{server.server_port}/"
        main(["download", name, "--out", str(tmp_path / "out"), "--mirror", mirror])
        return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    yield run
    server.shutdown()
    server.server_close()
    thread.join()


@pytest.fixture
def stand_in(served, monkeypatch):
    """Serve `content` as each of a corpus's files, and record hashes to match."""

    def serve(name, content):
        sha256 = f"sha256:{hashlib.sha256(content).hexdigest()}"
        sources = []
        for source in CORPORA[name].sources:
            (served / source.url.split("/")[-1]).write_bytes(content)
            is_blob = source.checksum.startswith("git:")
            sources.append(source._replace(checksum=HELLO_BLOB if is_blob else sha256))
        monkeypatch.setitem(CORPORA, name, CORPORA[name]._replace(sources=tuple(sources)))

    return serve


def test_gsdsimp(download, stand_in, capsys):
    stand_in("gsdsimp", HELLO)
    files = download("gsdsimp")
    assert "CC BY-SA 4.0" in capsys.readouterr().err
    assert b"CC BY-SA 4.0" in files.pop("LICENSE.txt")
    assert files == dict.fromkeys(["train.conllu", "dev.conllu", "test.conllu"], HELLO)


def test_gsd_twice(download, stand_in):
    stand_in("gsd", HELLO)
    files = download("gsd")
    assert gzip.decompress(files["train.conllu.gz"]) == HELLO
    assert download("gsd") == files


def test_sinica_is_split_by_line_number(download, stand_in, tmp_path, capsys):
    with zipfile.ZipFile(tmp_path / "sample.zip", "w") as archive:
        archive.writestr("sinica_treebank/parsed", "".join(f"{n}\r\n" for n in range(1, 21)))
    stand_in("sinica", (tmp_path / "sample.zip").read_bytes())
    files = download("sinica")
    assert (files["dev.txt"], files["test.txt"]) == (b"9\r\n19\r\n", b"10\r\n20\r\n")
    assert list(map(int, files["train.txt"].split())) == [*range(1, 9), *range(11, 19)]
    assert "CC BY-NC-SA" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("part", "content", "message"),
    [("train", b"other", "hash"), ("test", b"other", "hash"), ("dev", None, "cannot download")],
)
def test_a_bad_file_saves_nothing(
    download, stand_in, served, tmp_path, capsys, part, content, message
):
    stand_in("gsdsimp", HELLO)
    path = served / f"zh_gsdsimp-ud-{part}.conllu"
    path.unlink()
    if content:
        path.write_bytes(content)
    with pytest.raises(SystemExit, match="2"):
        download("gsdsimp")
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not list((tmp_path / "out").iterdir())


def test_another_file_is_not_overwritten(download, stand_in, tmp_path):
    stand_in("gsd", HELLO)
    own = tmp_path / "out/dev.conllu"
    own.parent.mkdir()
    own.write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        download("gsd")
    assert own.read_text() == "mine"
    assert list(own.parent.iterdir()) == [own]


def test_recorded_hashes_accept_the_real_gsd(download, served):
    folder = real_data("gsd")
    train = gzip.decompress((folder / "train.conllu.gz").read_bytes())
    (served / "zh_gsd-ud-train.conllu").write_bytes(train)
    for part in ("dev", "test"):
        (served / f"zh_gsd-ud-{part}.conllu").write_bytes((folder / f"{part}.conllu").read_bytes())
    assert gzip.decompress(download("gsd")["train.conllu.gz"]) == train
