import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

from keras_zhparse import ZhparseError
from keras_zhparse.parsing.local import Parser
from tests import tiny


def test_eight_threads_share_a_new_parser_that_skips_phrases(networks, parsers):
    texts = [each.text for each in tiny.sentences()[:32]]
    parser = Parser(networks("joint"), tiny.USER_DICT, tasks=["dep"])
    with ThreadPoolExecutor(8) as pool:
        documents = list(pool.map(parser.parse, texts))
    both = list(parsers("joint").parse_many(texts))
    assert [each.words for each in documents] == [each.words for each in both]
    assert {each.sentences[0].brackets for each in documents} == {None}


def test_parse_many_is_lazy_and_in_order(parsers):
    documents = parsers("joint").parse_many(map(str, count()))
    assert [each.text for each in islice(documents, 4100)] == list(map(str, range(4100)))


def test_a_bad_text_loses_none_before_it(parsers):
    documents = parsers("joint").parse_many(["好", "坏\ud800"])
    assert next(documents).text == "好"
    with pytest.raises(ZhparseError, match=r"offset 1 .*surrogate"):
        next(documents)


def test_wrong_arguments_are_named(parsers, networks):
    parser = parsers("joint")
    for call, argument in [
        (parser.parse_many, "好"),
        (parser.parse_words, "好"),
        (parser.cut_many, "好"),
    ]:
        with pytest.raises(TypeError):
            call(argument)
    with pytest.raises(ZhparseError, match="at index 1: expected a str, not nan"):
        list(parser.parse_many(["好", float("nan")]))
    for word in ("New York", "", "\u200b", None):
        with pytest.raises(ZhparseError, match="at index 1: "):
            parser.parse_words(["很", word, "大"])
    with pytest.raises(ZhparseError, match="offers words, tags, con"):
        Parser(networks("kmcnn"), tasks=["dep"])


def test_the_package_and_its_help_import_no_tensorflow():
    code = (
        "import sys, keras_zhparse.cli as cli; cli.build_parser().format_help();"
        "sys.exit(bool({'tensorflow', 'keras', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
