import pytest

from keras_zhparse.errors import ZhparseError
from tests.treebank.support import read_text


def forms(sentence):
    return [word.text for word in sentence.words]


def entities(sentence):
    return [(entity.label, entity.text, entity.start) for entity in sentence.entities]


def conllu(*rows):
    return "".join(
        f"{number}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t{misc}\n"
        for number, (form, head, misc) in enumerate(rows, 1)
    )


def test_universal_ner(tmp_path):
    rows = "1\t去\tO\t-\t-\n2\t北京\tB-LOC\t-\ta\n3\t市\tI-LOC\t-\ta\n4\t上海\tB-LOC\t-\ta\n"
    first, second = read_text(tmp_path, f"# text = 去 北京市上海\n{rows}\n1\t好\tO\t-\t-\n")
    assert entities(first) == [("LOC", "北京市", 2), ("LOC", "上海", 5)]
    assert first.entities[0].words == first.words[1:3]
    assert first.segmented
    assert second.entities == ()


@pytest.mark.parametrize("gap", [" ", "\t"])
@pytest.mark.parametrize("tags", ["BII", "BME"])
def test_characters_with_any_labels(tmp_path, gap, tags):
    rows = [("#", "O"), ("(", "O"), (" ", "O"), ("1", "O")]
    rows += [(token, f"{place}-药品") for token, place in zip("维C2", tags, strict=True)]
    [sentence] = read_text(tmp_path, "".join(f"{token}{gap}{tag}\n" for token, tag in rows))
    assert sentence.text == "#( 1维C2"
    assert entities(sentence) == [("药品", "维C2", 4)]
    assert not sentence.segmented


@pytest.mark.parametrize(
    "line", ["我 来 了 。", "20 岁 的 人", "( 1 ) 总则", "( 这 是 风 )", "1 个 人 有 2 只 手 。"]
)
def test_segmented_text(tmp_path, line):
    first, second = read_text(tmp_path, f"{line}\n\n用 New York 吧\n")
    assert forms(first) == line.split()
    assert second.text == "用New York吧"
    assert (second.entities, second.words[0].xpos, second.words[0].head) == (None, None, None)


def test_scripts_that_are_written_with_spaces_keep_them(tmp_path):
    [sentence] = read_text(tmp_path, "见 Rene\u0301 Char 和 Лев Толстой")
    assert sentence.text == "见Rene\u0301 Char和Лев Толстой"


def test_tagged_text(tmp_path):
    [sentence] = read_text(tmp_path, "(/( 我/PRON 1/2/CD /// 好/_ a/X\n")
    assert [(word.text, word.upos, word.xpos) for word in sentence.words] == [
        ("(", None, "("),
        ("我", "PRON", None),
        ("1/2", None, "CD"),
        ("/", None, "/"),
        ("好", None, None),
        ("a", "X", None),
    ]
    assert [word.xpos for word in read_text(tmp_path, "我/PN a/X")[0].words] == ["PN", "X"]


def test_conllu_with_gaps_and_entities(tmp_path):
    text = conllu(("华为", 3, "NE=B-ORG|SpaceAfter=No"), ("很", "_", "_"), ("大", 0, "NE=O"))
    first, second = read_text(tmp_path, text + "\n" + conllu(("好", "_", "_")))
    assert [word.head for word in first.words + second.words] == [3, None, 0, None]
    assert (entities(first), second.entities) == ([("ORG", "华为", 0)], ())
    assert read_text(tmp_path, conllu(("好", 0, "_")))[0].entities is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("我 O\n京 I-LOC\n", "line 2: .*continues no entity"),
        ("北 B-LOC\n京 I-ORG\n", "line 2: .*continues no entity"),
        ("我 LOC\n来 O\n了 O\n", "line 1: the entity tag 'LOC'"),
        ("我 O\n来\n了 O\n", "line 2: expected a token and"),
        ("1\t我\tO\t-\t-\n1\t来\tO\t-\t-\n", "line 2: expected token number 2"),
        (conllu(("我", 0, "_"), ("京", 1, "NE=LOC")), "line 2: the entity tag"),
        (conllu(("我", "_", "_"), ("来", 3, "_"), ("了", 2, "_")), "line 2: .*cycle"),
        ("我/PN 来/VV\n他/PN 走\n", "line 2: '走' is not word/tag"),
        ("我/r 来/v\n[中央/n 电视台/n]nt\n", "line 2: .* is not word/tag"),
        ("我 来 了\n今天下雨，他没来。\n", "line 2: .*not cut into words"),
        ("今天天气很好 我们出去玩吧\n", "line 1: .*not cut into words"),
        ("苹果\n香蕉\n", "line 1: .*not cut into words"),
        ("我 们 来 了\n" * 30, "line 1: .*characters, not words"),
        ("notes on the corpus\n", "line 1: .*no Chinese"),
        ("IP (NP (PN 我)) (VP (VV 来)))\n", "line 1: .*bracketed tree"),
        ("我\t_\tPRON\n" + conllu(("来", 0, "_")), "line 1: .*columns"),
        ("我 来 了 啊 。\n他/PN 走/VV\n", "line 2: .*word/tag"),
        ('{"text": "我 来"}\n', "line 1: .*JSON"),
    ],
)
def test_malformed(tmp_path, text, message):
    with pytest.raises(ZhparseError, match=f"sample, {message}"):
        read_text(tmp_path, text)
