import json

import pytest

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError
from keras_zhparse.evaluation import score
from tests.treebank.support import CASES, read_text

ANNOTATED = list(
    map(json.loads, (CASES.parent / "annotated-files.jsonl").read_bytes().splitlines())
)
REFUSED = {"word-and-tag-columns", "underscore-tags", "slashes-between-words"}


def forms(sentence):
    return [word.text for word in sentence.words]


def entities(sentence):
    return [(entity.label, entity.text, entity.start) for entity in sentence.entities]


def conllu(*rows):
    return "".join(
        f"{number}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t{misc}\n"
        for number, (form, head, misc) in enumerate(rows, 1)
    )


@pytest.mark.parametrize("case", ANNOTATED, ids=lambda case: case["kind"])
def test_files_that_people_have(tmp_path, case):
    if case["kind"] in REFUSED:
        with pytest.raises(ZhparseError, match=r"line 1: .* looks like"):
            read_text(tmp_path, case["file"])
        return
    first = read_text(tmp_path, case["file"])[0]
    names = [[entity.text, entity.label] for entity in first.entities or ()]
    found = {"words": forms(first), "entities": names, "segmented": first.segmented}
    assert first.text == case["text"]
    assert all(case.get(key, value) == value for key, value in found.items())


def test_a_stray_word_or_a_run_of_characters_does_not_decide_for_the_rest(tmp_path):
    def rows(tokens):
        return "".join(f"{token} O\n" for token in tokens) + "\n"

    characters = rows("今天天气很好我们想去公园里走一走再回家")
    stray = read_text(tmp_path, characters + rows(["在", "北京", "买", "iPhone", "15"]))
    assert [each.segmented for each in stray] == [False, False]
    assert stray[1].text == "在北京买iPhone 15"
    mixed = read_text(tmp_path, characters + rows(["我们", "今天", "回到", "北京", "工作"]))
    assert [each.segmented for each in mixed] == [False, True]
    converted = conllu(*((token, "_", "NE=O") for token in ("于", "2023", "年")))
    assert not read_text(tmp_path, converted)[0].segmented


def test_an_unsure_entity_tag_is_a_gap(tmp_path):
    for text in ("去 O\n北京 _\n", conllu(("去", "_", "NE=O"), ("北京", "_", "NE=_"))):
        [sentence] = read_text(tmp_path, text)
        assert (sentence.entities, sentence.entity_gaps) == ((), ((1, 3),))
    gold, found = (read_text(tmp_path, f"北 B-LOC\n京 {tag}\n") for tag in ("_", "B-LOC"))
    assert score(gold, found)["entities"] == 100
    [sparse] = read_text(tmp_path, conllu(("去", "_", "_"), ("北京", "_", "NE=B-LOC")))
    assert (sparse.entity_gaps, sparse.entity_labels) == ((), {"LOC"})


@pytest.mark.parametrize(
    "marks",
    [
        {"entities": [["维 C", "药"]]},
        {"label": [[2, 6, "药"]], "entities": []},
        {"spans": [{"start": 3, "end": 6, "label": "药"}]},
        {"entities": [{"start_offset": 3, "end_offset": 6, "label": "药"}]},
    ],
)
def test_entities_in_json(tmp_path, marks):
    [sentence] = read_text(tmp_path, json.dumps({"text": " 😀 维 C片", **marks}))
    assert (sentence.text, entities(sentence)) == ("😀 维 C片", [("药", "维 C", 2)])


def test_a_long_text_in_json_is_cut_between_its_entities(tmp_path):
    record = {"text": "读《来！去》。" * 40, "entities": [["来！去", "WORK"]]}
    found = [(each.text, entities(each)) for each in read_text(tmp_path, json.dumps(record))]
    assert found == [("读《来！去》。", [("WORK", "来！去", 2)])] * 40


def test_the_json_output_reads_back(tmp_path):
    [sentence] = read_text(tmp_path, conllu(("去", 0, "NE=O"), ("北京", 1, "NE=B-LOC")))
    record = Document(sentence.text, (sentence,)).to_dict()
    record["text"] = "\n" + record["text"]
    [own] = record["sentences"]
    for span in (own, *own["words"], *own["entities"]):
        span.update(start=span["start"] + 1, end=span["end"] + 1)
    assert read_text(tmp_path, json.dumps(record)) == [sentence]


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
    "line",
    [
        "我 来 了 。",
        "20 岁 的 人",
        "( 1 ) 总则",
        "( 这 是 风 )",
        "1 个 人 有 2 只 手 。",
        "<b> 很 好",
        "买 A 和 B 吧 / 行",
    ],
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
    assert (entities(first), second.entities) == ([("ORG", "华为", 0)], None)
    assert first.entity_gaps == ((2, 3),)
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
        ("我 来 了\n今天下雨，他没来。\n", "line 2: .*not cut into words"),
        ("今天天气很好 我们出去玩吧\n", "line 1: .*not cut into words"),
        ("苹果\n香蕉\n", "line 1: .*not cut into words"),
        ("我 们 来 了\n" * 30, "line 1: .*characters, not words"),
        ("notes on the corpus\n", "line 1: .*no Chinese"),
        ("IP (NP (PN 我)) (VP (VV 来)))\n", "line 1: .*bracketed tree"),
        ("我\t_\tPRON\n" + conllu(("来", 0, "_")), "line 1: .*columns"),
        ("我 来 了 啊 。\n他/PN 走/VV\n", "line 2: .*word/tag"),
        ('{"text": "我 来"}\n', "line 1: .*marks any entities"),
        ('{"text": "我来", "label": [[1, 3, "A"]]}', "line 1: .*does not fit"),
        ('{"text": "北京", "label": [[0, 2, "A"], [1, 2, "B"]]}', "line 1: .*overlap"),
        ('{"text": "北京", "label": ["positive"]}', "line 1: .*not an entity"),
        ('{"text": "北京", "label": [[0, 2, "A B"]]}', "line 1: .*holds spacing"),
        ('[\n{"text": "北京"}\n]', "line 1: .*JSON object"),
        ("我 PN\n去 VV\n北京 NR\n", "line 1: .*columns of word and tag"),
        ("我#PN 去#VV 北京#NR", "line 1: .*tags joined"),
        ("我 r 去 v 北京 ns 。 w", "line 1: .*a tag after each"),
        ("我 | 去 | 北京 | 。", "line 1: .*bars between"),
        ("我/去/北京/。", "line 1: .*slashes"),
        ("我0 去0 北0 京1", "line 1: .*positions"),
        ("我 来 了 啊 。\n他_PN 走_VV", "line 2: .*word_TAG"),
        ("我 去 <LOC>北京</LOC> 玩", "line 1: .*marked inside"),
        ("我 S-PN\n北 B-NR\n京 E-NR", "line 1: .*part of speech"),
        ("我 S\n京 E\n", "line 2: .*continues no word"),
    ],
)
def test_malformed(tmp_path, text, message):
    with pytest.raises(ZhparseError, match=f"sample, {message}"):
        read_text(tmp_path, text)
