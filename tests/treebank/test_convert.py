import subprocess
import sys

import pytest

from keras_zhparse.cli import main
from keras_zhparse.treebank import read_treebank
from tests.treebank.support import CASES, LDC, read_text


@pytest.fixture
def convert(capsys):
    def run(path, to, *options):
        main(["convert", str(path), "--to", to, *options])
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("ctb9-style.df", "utf-8"),
        ("root-bom-crlf.mrg", "utf-8"),
        ("ctb5-style.gb18030.fid", "gb18030"),
    ],
)
def test_bracket_cases(convert, name, encoding):
    expected = (CASES / "brackets.expected").read_text(encoding="utf-8")
    assert convert(CASES / name, "brackets", "--encoding", encoding) == expected


@pytest.mark.parametrize("name", ["bom-crlf-no-final-blank.conllu", "eight-columns.conll"])
def test_conll_cases(convert, name):
    def words_and_heads(text):
        return [line.split("\t")[1:7:5] for line in text.splitlines() if not line.startswith("#")]

    expected = (CASES / "clean.conllu").read_text(encoding="utf-8")
    assert words_and_heads(convert(CASES / name, "conllu")) == words_and_heads(expected)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("broken-line-2.mrg", [], "broken-line-2.mrg, line 2"),
        ("broken-line-3.conllu", [], "broken-line-3.conllu, line 3"),
        ("ctb5-style.gb18030.fid", [], "--encoding gb18030"),
        ("clean.conllu", ["--part", "dev"], "--split and --part"),
    ],
)
def test_refusals(convert, capsys, name, options, message):
    with pytest.raises(SystemExit, match="2"):
        convert(CASES / name, "text", *options)
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out


def test_one_part_of_a_split(convert):
    options = ["--encoding", "gb18030", "--split", "ctb5", "--part", "dev"]
    assert convert(LDC, "text", *options) == "她种茶。\n茶园很安静\n"


def test_conllu_output_reads_back(convert, tmp_path):
    written = read_text(tmp_path, convert(LDC, "conllu", "--encoding", "gb18030"))
    original = read_treebank(LDC, "gb18030")
    assert [(s.text, s.words) for s in written] == [(s.text, s.words) for s in original]


def test_phrases_derived_from_dependencies_read_back(convert, tmp_path):
    path = tmp_path / "spaced.conllu"
    text = (CASES / "clean.conllu").read_text(encoding="utf-8")
    path.write_text(text.replace("车站", "New York"), encoding="utf-8")
    derived = read_text(tmp_path, convert(path, "brackets"))
    assert [sentence.text for sentence in derived] == ["NewYork明天开放。", "#表示编号"]


def test_common_words(convert, tmp_path):
    path = tmp_path / "gsd.conllu"
    rows = [
        "1 图书 _ NOUN NN _ 2 compound",
        "2 馆 _ PART SFN _ 3 nsubj",
        "3 很大 _ ADJ JJ _ 0 root",
    ]
    path.write_text("\n".join(rows), encoding="utf-8")
    assert convert(path, "brackets", "--words", "common") == (
        "(TOP (IP (NP (NN 图书馆)) (VP (ADVP (RB 很)) (VP (JJ 大)))))\n"
    )


def test_common_words_say_when_they_cannot_be_made(capsys):
    main(["convert", str(CASES / "root-bom-crlf.mrg"), "--to", "text", "--words", "common"])
    assert "needs UPOS and XPOS" in capsys.readouterr().err


def test_drawings(convert):
    assert "车站 NOUN  NN nsubj     <┐" in convert(CASES / "clean.conllu", "tree")
    page = convert(CASES / "clean.conllu", "html")
    assert (page.count("<!DOCTYPE"), page.count("<svg"), page.count("</html>")) == (1, 2, 1)


@pytest.mark.parametrize("form", ["conllu", "brackets", "text", "tree", "html"])
@pytest.mark.parametrize(
    "text",
    ["1\t甲\x1b[2J\x9b乙\t_\tX\x07Y\t_\t_\t0\troot\t_\tNE=B-A\x1bB", "NP(Head:Na:甲\x1b[2J乙)#"],
)
def test_control_characters_do_not_reach_the_terminal(convert, tmp_path, form, text):
    path = tmp_path / "hostile"
    path.write_text(text, encoding="utf-8")
    output = convert(path, form)
    assert "[2J" in output
    assert {"\x1b", "\x9b", "\x07"}.isdisjoint(output)


def test_characters_stay_unsegmented_through_conllu(convert, tmp_path):
    original = read_text(tmp_path, "去 O\n北 B-LOC\n京 I-LOC\n")
    assert read_text(tmp_path, convert(tmp_path / "sample", "conllu")) == original


def test_standard_input_without_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "keras_zhparse", "convert", "-"]
    result = subprocess.run(
        [*command, "--to", "text"], input="(NN 山)", capture_output=True, encoding="utf-8"
    )
    assert result.stdout == "山\n"
    imported = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "argparse" in imported
    assert imported.isdisjoint({"tensorflow", "pooch", "tqdm"})
