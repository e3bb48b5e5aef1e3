import random
import warnings

import pytest
import regex

from keras_zhparse import ZhparseError, ZhparseWarning
from keras_zhparse.text.entries import read_entries
from tests.text.support import drawn, gaps, reader, sentences, trie_of


def entries_and_warnings(source):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ZhparseWarning)
        return read_entries(source, ["PROPN", "CD"], ["ORG", "nt"]), [
            str(each.message) for each in caught
        ]


@pytest.mark.parametrize(
    ("line", "word", "tag"),
    [
        ("云杉岭 1024 ns", "云杉岭", "ns"),
        ("云杉岭 ns 1024", "云杉岭", "ns"),
        ("云杉岭\tns\t1024\tnz\t3", "云杉岭", "ns"),
        ("云杉岭 1,024", "云杉岭", ""),
        ("云杉岭,100,PROPN", "云杉岭", "PROPN"),
        ("云杉岭 , PROPN , 1e3", "云杉岭", "PROPN"),
        ("云杉岭,,PROPN,", "云杉岭", "PROPN"),
        ("云杉岭,,", "云杉岭", ""),
        ("云杉岭;1,5;PROPN", "云杉岭", "PROPN"),
        ("云杉岭，100，PROPN", "云杉岭", "PROPN"),
        ('"云杉岭"', "云杉岭", ""),
        ('"云杉岭"\t"PROPN"', "云杉岭", "PROPN"),
        ('"好,""好""","1,024","PROPN"', '好,"好"', "PROPN"),
        ("1,2-二氯乙烷 5 n", "1,2-二氯乙烷", "n"),
        ("你好，世界", "你好，世界", ""),
        ("3,000", "3,000", ""),
        (", 9 w", ",", "w"),
        ("c++ 3 nz", "c++", "nz"),
        ("云杉岭/ns", "云杉岭", "ns"),
        ("Keras/PROPN", "Keras", "PROPN"),
        ("元/kg 3 q", "元/kg", "q"),
        *((word, word, "") for word in ["TCP/IP", "DVD/CD", "km/h", "和/或"]),
        ("云杉岭 0", "云杉岭", None),
        ("云杉岭,0.0,PROPN", "云杉岭", None),
        ("Blue  Kite Cafe\tORG", "Blue Kite Cafe", "ORG"),
        ("Formula 1\t5\tORG", "Formula 1", "ORG"),
        ("Blue Kite,PROPN,nt", "Blue Kite", "nt"),
        ("好多鱼 100\tnt", "好多鱼", "nt"),
    ],
)
def test_forms_of_a_line(line, word, tag):
    assert entries_and_warnings([line]) == ({word: tag}, [])
    assert entries_and_warnings(["北门", line, "南门"]) == ({"北门": "", word: tag, "南门": ""}, [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "word,freq,tag\n云杉岭,3,PROPN,一座山\n,,\n北门,,\n"),
        ("a.txt", "词语;词性\r\n云杉岭;PROPN\r\n北门;\r\n"),
        ("a.csv", "词性,词语,备注\nPROPN,云杉岭,一座山\n,北门,在 北边\n"),
        ("a.csv", "0,云杉岭,n/a,PROPN\n1,北门,5,\n"),
        ("a.csv", "word,freq,tag\n云杉岭,3,ＰＲＯＰＮ\n,7,PROPN\n北门,,\n"),
        ("a.csv", ",word,tag\n0,云杉岭,PROPN\n1,北门,\n"),
        ("a.CSV", "云杉岭,山,PROPN\n北门,门\n"),
    ],
)
def test_tables(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8-sig", newline="")
    assert entries_and_warnings(tmp_path / name) == ({"云杉岭": "PROPN", "北门": ""}, [])


def test_a_frequency_of_zero_counts_in_any_column():
    lines = ["tag,freq,word", "CD,0.00E+00,云杉岭", "CD,0,南门", "CD,3,北门"]
    assert entries_and_warnings(lines) == (
        {"云杉岭": None, "南门": None, "北门": "CD"},
        [],
    )


def test_a_title_above_the_headings_is_no_word_and_a_word_is_no_heading():
    entries, [warning] = entries_and_warnings(["sep=,", "word,tag", "北门,PROPN", "南门,PROPN"])
    assert (list(entries), "entry 2" in warning) == (["北门", "南门"], True)
    assert list(entries_and_warnings(["北门,PROPN", "词语,PROPN"])[0]) == ["北门", "词语"]


def test_doubtful_lines_get_one_warning_for_each_kind():
    lines = ["北门 5", "iPhone 15", "New York", "Los Angeles 5", "南 门", "San José,3"]
    entries, (kept, skipped) = entries_and_warnings(lines)
    assert entries == {"北门": "", "iPhone": "", "New": ""}
    assert regex.search("entry 2: .*name with a space.* 2 such", kept)
    assert regex.search("entry 4: .*skipped 3", skipped)
    assert ".csv" in entries_and_warnings(["云杉岭,山", "北门,门"])[1][0]


def test_bad_files_are_refused(tmp_path):
    with pytest.raises(ZhparseError, match=r"entry 2: .*limit of 64"):
        trie_of(["甲", "乙" * 65])
    (tmp_path / "words").write_bytes("a\n云杉岭".encode("gb18030"))
    with pytest.raises(ZhparseError, match=r"line 2: .*as UTF-8") as caught:
        trie_of(tmp_path / "words")
    assert "--encoding" not in str(caught.value)


def test_a_large_jieba_dictionary_loads_with_one_warning(tmp_path):
    filler = [f"{chr(0x5000 + n // 400)}{chr(0x6000 + n % 400)} {n} nz" for n in range(100_000)]
    lines = ["\ufeff云杉岭 3 ns", "", "车站\tNN", "北门 5", *filler]
    (tmp_path / "words").write_bytes("\r\n".join(lines).encode())
    with pytest.warns(ZhparseWarning, match="ns, nz") as caught:
        trie = trie_of(tmp_path / "words", ["NN"])
    assert len(caught) == 1
    assert gaps("云杉岭车站的北门", trie) == "云杉岭|车站|的|北门"
    assert reader()(["云杉岭车站"], False, trie).tag_names.numpy().tolist() == [0, 0, 0, 1, 0]


def test_matches_are_leftmost_longest():
    draw = random.Random(0)
    words = {"".join(draw.choices("甲乙丙", k=draw.randint(2, 6))) for _ in range(20)}
    words.add("丙" * 64)
    trie, pattern = trie_of(words), "|".join(sorted(words, key=len, reverse=True))
    texts = ["".join(draw.choices("甲乙丙", k=draw.randint(1, 60))) for _ in range(30)]
    for text in [*texts, "丙" * 130, "丁"]:
        parts = enumerate(regex.split(f"({pattern})", text))
        assert gaps(text, trie) == "|".join(p if i % 2 else "^".join(p) for i, p in parts if p)


def test_entries_fold_and_take_their_place_among_the_rules():
    trie = trie_of(["art", "云杉岭", "3号线", "C++", "（甲）", "甲", "甲A", "见www.a.b"])
    assert gaps("cartoon雲杉嶺ART云杉 岭13号线", trie) == "cartoon|雲杉嶺|ART|云^杉|岭^13^号^线"
    assert gaps("用c++和(甲)甲AB见www.a.b", trie) == "用|c++|和|(甲)|甲|AB^见|www.a.b"


def test_a_given_word_takes_its_tag_but_is_not_cut():
    characters = reader()(["北门 北门口 北门"], True, trie_of(["北门 N"], ["N"]))
    assert characters.tag_names.numpy().tolist() == [1, 0, 0, 0, 0, 1, 0]
    assert drawn("北门北门口北门", characters.gaps.numpy()) == "北门|北门口|北门"


@pytest.mark.parametrize("prefer", [False, True])
def test_a_mark_in_an_entry_ends_no_sentence(prefer):
    trie = trie_of(["加油！少年", "Yahoo!", "。", "！！"])
    expected = ["看加油!少年吧。", "用Yahoo!搜！！", "加油！", "少女"]
    assert sentences("".join(expected), trie, prefer) == expected
