import gzip
import hashlib
import io
import json
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import read_lines
from keras_zhparse.treebank.sources import CORPORA
from tests import tiny

sys.path.insert(0, str(tiny.ROOT / "tools"))

from sources import download, download_data


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Put files in place of a source's own, and return a call that downloads from them."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    server = HTTPServer(("127.0.0.1", 0), handler)
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    sources = {each.name: each for each in download.read_sources()}

    def stand_in(name, files):
        source = sources[name]._replace(repository="owner/name", commit="commit", files={})
        for path, content in files.items():
            content = content.encode() if isinstance(content, str) else content
            source.files[path] = f"sha256:{hashlib.sha256(content).hexdigest()}"
            served = tmp_path / "served/owner/name/commit" / path
            served.parent.mkdir(parents=True, exist_ok=True)
            served.write_bytes(content)
        monkeypatch.setattr(download, "read_sources", lambda: [source])
        return partial(download_data, tmp_path / "data", f"http://127.0.0.1:{server.server_port}/")

    yield stand_in
    server.shutdown()
    server.server_close()
    thread.join()


@pytest.fixture
def marked(serve, tmp_path):
    """An entity corpus's converted sentences, written as `{PER 小李}到了`."""

    def convert(name, files):
        serve(name, files)()
        lines = []
        for record in map(json.loads, read_lines(tmp_path / f"data/entities/{name}.jsonl.gz")):
            text = record["text"]
            for start, end, label in reversed(record["entities"]):
                text = f"{text[:start]}{{{label} {text[start:end]}}}{text[end:]}"
            lines.append(text)
        return lines

    return convert


def test_aishell_ner(marked):
    text = "A1 [小李]从(天津)去<红星公司>\r\nA2 没有名字\r\n"
    expected = ["{PER 小李}从{LOC 天津}去{ORG 红星公司}", "没有名字"]
    assert marked("aishell-ner", {"dev.txt": text}) == expected


def test_xc_translate(marked):
    texts = ["誰寫了長河？", "誰寫了長河？", "誰寫了它？", "長河裡有長河嗎？", "誰寫了[長河]？"]
    targets = [{"translation": text, "mention": "長河"} for text in texts]
    question = json.dumps({"id": "Q1_0", "entity_types": ["Artwork", "Book"], "targets": targets})
    assert marked("xc-translate", {"zh_TW.jsonl": question}) == ["誰寫了{Book 長河}？"]


def test_crosswoz(marked):
    acts = [
        ["Inform", "景点", "名称", "青山"],
        ["Inform", "景点", "周边酒店", "青山宾馆"],
        ["Inform", "景点", "门票", "免费"],
        ["Inform", "酒店", "价格", "90元"],
        ["Request", "酒店", "电话", ""],
    ]
    texts = ["青山免费，青山宾馆90元。", "车牌是#CP。"]
    turns = [{"content": text, "dialog_act": acts} for text in texts]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("val.json", json.dumps({"1": {"messages": turns}}))
    expected = "{ATTRACTION 青山}免费，{HOTEL 青山宾馆}{MONEY 90元}。"
    assert marked("crosswoz", {"data/val.json.zip": packed.getvalue()}) == [expected]


def test_kdconv(marked):
    fact = {"name": "长河（1999年电影）", "attrname": "主演", "attrvalue": "李明，王芳"}
    turns = [{"message": "看过长河吗？"}, {"message": "王芳和李明演的。", "attrs": [fact]}]
    dialogues = json.dumps([{"messages": turns}, {"messages": [{"message": "长河落日圆。"}]}])
    expected = ["看过{WORK 长河}吗？", "{PER 王芳}和{PER 李明}演的。", "长河落日圆。"]
    assert marked("kdconv", {"data/film/dev.json": dialogues}) == expected


def test_places(serve, tmp_path):
    serve("places", {"dist/cities.csv": 'code,name,provinceCode\n9901,"青山市",99\n'})()
    packed = (tmp_path / "data/lexicons/places.tsv.gz").read_bytes()
    assert gzip.decompress(packed).decode() == "cities\t9901\t青山市\n"


def test_brands_are_chinese_by_tag_or_region(serve, tmp_path):
    items = [
        {"locationSet": {"include": ["jp"]}, "tags": {"brand": "青山屋", "brand:zh": "青山店"}},
        {"locationSet": {"include": ["tw", [121, 25]]}, "tags": {"brand": "長河茶"}},
        {"locationSet": {"include": ["cn"]}, "tags": {"brand": "Tea"}},
        {"templateSource": "brands/shop/tea"},
    ]
    category = json.dumps({"properties": {"path": "brands/cafe"}, "items": items})
    serve("brands", {"cafe.json": category})()
    lines = read_lines(tmp_path / "data/lexicons/brands.tsv")
    assert list(lines) == ["長河茶\tbrands/cafe", "青山店\tbrands/cafe"]


GCDT = {
    "data/tokenized/train/a.txt": "见 -LSB- 1 -RSB-\n\n",
    "data/tokenized/train/b.txt": "好",
    "data/tokenized/dev/c.txt": "走 吧\n",
}


@pytest.mark.parametrize(("fault", "message"), [("别的", "hash"), (None, "cannot download")])
def test_a_failed_run_resumes_without_fetching_again(serve, tmp_path, fault, message):
    run = serve("gcdt", GCDT)
    served = tmp_path / "served/owner/name/commit/data/tokenized/train"
    (served / "b.txt").unlink()
    if fault:
        (served / "b.txt").write_text(fault, encoding="utf-8")
    with pytest.raises(ZhparseError, match=message):
        run()
    assert not (tmp_path / "data/gcdt").exists()
    (served / "a.txt").unlink()
    (served / "b.txt").write_text("好", encoding="utf-8")
    run()
    assert list(read_lines(tmp_path / "data/gcdt/train.txt")) == ["见 [ 1 ]", "好"]
    assert list(read_lines(tmp_path / "data/gcdt/dev.txt")) == ["走 吧"]


def test_a_damaged_original_is_fetched_again_and_a_finished_file_is_kept(serve, tmp_path):
    run = serve("cc-cedict", {"words.gz": b"whole"})
    original = tmp_path / "data/originals/owner/name/commit/words.gz"
    original.parent.mkdir(parents=True)
    original.write_bytes(b"who")
    run()
    made = tmp_path / "data/lexicons/cc-cedict.txt.gz"
    assert made.read_bytes() == b"whole"
    made.write_bytes(b"mine")
    run()
    assert made.read_bytes() == b"mine"


def test_the_manifest_agrees_with_the_download_command():
    [source] = (each for each in download.read_sources() if each.name == "gsdsimp")
    root = f"https://raw.githubusercontent.com/{source.repository}/{source.commit}"
    listed = {f"{root}/{path}": checksum for path, checksum in source.files.items()}
    assert listed == {each.url: each.checksum for each in CORPORA["gsdsimp"].sources}


def test_notice_credits_every_source():
    manifest = json.loads(download.MANIFEST.read_bytes())
    notice = (tiny.ROOT / "NOTICE").read_text("utf-8")
    repositories = [each["repository"] for each in manifest["downloaded"] + manifest["raw_text"]]
    assert [each for each in repositories if each not in notice] == []
