"""Print the figures of docs/extract.md."""

import argparse
import json
import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

import keras_zhparse
from keras_zhparse import Document, extract
from keras_zhparse.extract import ranking
from keras_zhparse.files import read_lines

Record = Mapping[str, Any]
Parse = Callable[[list[str]], list[Document]]
_K1, _B = 1.2, 0.75


def read_records(*paths: Path) -> list[Record]:
    return [json.loads(line) for path in paths for line in read_lines(path) if line.strip()]


def f1(right: int, found: int, wanted: int) -> float:
    return 200 * right / (found + wanted) if right else 0


def values_f1(cases: list[Record], documents: list[Document]) -> float:
    """A value is right if it covers the case's text, and has its label and value."""
    right = found = 0
    for case, document in zip(cases, documents, strict=True):
        values = extract.values(document, case.get("today") and date.fromisoformat(case["today"]))
        found += len(values)
        for wanted in case["values"]:
            if match := next((each for each in values if _is_value(each, wanted)), None):
                values.remove(match)
                right += 1
    return f1(right, found, sum(len(case["values"]) for case in cases))


def _is_value(value: extract.Value, wanted: Record) -> bool:
    number = Decimal(wanted["number"]) if "number" in wanted else None
    expected = wanted["label"], number, wanted.get("unit"), wanted.get("iso")
    return wanted["text"] in value.text and (value.label, *value[4:]) == expected


def facts_hold(case: Record, document: Document) -> bool:
    facts = extract.facts(document)

    def is_found(wanted: Record) -> bool:
        return any(all(_fills(getattr(fact, k), x) for k, x in wanted.items()) for fact in facts)

    return all(map(is_found, case["facts"])) and not any(map(is_found, case.get("not", ())))


def _fills(found: Any, wanted: Any) -> bool:
    return bool(found and wanted in found.text) if isinstance(wanted, str) else found is wanted


def benchie_f1(path: Path, parse: Parse) -> float:
    """BenchIE's own measure: each fact counts once, by any of its triples, exactly as written."""
    texts: list[str] = []
    gold: list[list[list[re.Pattern[str]]]] = []
    for line in ("".join(line.split(" ")) for line in read_lines(path)):
        if line.startswith("sent_id:"):
            texts.append(line.partition("\t")[2].strip())
            gold.append([])
        elif "Cluster" in line:
            gold[-1].append([])
        elif "-->" in line and line.count("[") == line.count("]"):
            pattern = re.escape("".join(line.split())).replace(r"\[", "(?:").replace(r"\]", ")?")
            gold[-1][-1].append(re.compile(pattern))
    right = wrong = 0
    for clusters, document in zip(gold, parse(texts), strict=True):
        triples = {
            f"{fact.subject.text}-->{fact.predicate.text}-->{fact.object.text}"
            for fact in extract.facts(document)
            if fact.subject and fact.object and not fact.negated
        }
        matches = [
            next(
                (at for at, forms in enumerate(clusters) if any(x.fullmatch(t) for x in forms)), -1
            )
            for t in triples
        ]
        right, wrong = right + len(set(matches) - {-1}), wrong + matches.count(-1)
    return f1(right, right + wrong, sum(map(len, gold)))


def keyphrases_f1(records: list[Record], documents: list[Document]) -> float:
    found = [{each.text.lower() for each in extract.keyphrases(d, 5)} for d in documents]
    wanted = [set(map(str.lower, record["keyphrases"])) for record in records]
    right = sum(len(ours & theirs) for ours, theirs in zip(found, wanted, strict=True))
    return f1(right, sum(map(len, found)), sum(map(len, wanted)))


def fit_keyphrases(records: list[Record], documents: list[Document]) -> dict[str, float]:
    """The weights for ranking.py: a logistic regression with a ridge, by Newton's method."""
    rows, labels = [], []
    for record, document in zip(records, documents, strict=True):
        for each in ranking.whole_candidates(document):
            rows.append(ranking.features(each, len(document.text)) | {"bias": 1})
            labels.append(each.text.lower() in map(str.lower, record["keyphrases"]))
    x = np.array([list(row.values()) for row in rows], float)
    weights, ridge = np.zeros(x.shape[1]), np.diag([2.0] * (x.shape[1] - 1) + [0])
    for _ in range(12):
        chances = 1 / (1 + np.exp(-x @ weights))
        slope = x.T @ (chances - labels) + ridge @ weights
        weights -= np.linalg.solve(x.T * (chances * (1 - chances)) @ x + ridge, slope)
    return dict(zip(rows[0], weights.round(1).tolist(), strict=True))


def ndcg(
    texts: list[list[str]], queries: list[list[str]], relevant: list[set[int]], own: bool = False
) -> float:
    """BM25's nDCG@10. With `own`, the queries are the texts, and none may find itself."""
    lengths = np.array([len(tokens) for tokens in texts])
    damping = _K1 * (1 - _B + _B * lengths / lengths.mean())
    postings = defaultdict(list)
    for number, tokens in enumerate(texts):
        for token, count in Counter(tokens).items():
            postings[token].append((number, count))
    index = {}
    for token, pairs in postings.items():
        numbers, counts = np.array(pairs).T
        idf = math.log(1 + (len(texts) - len(pairs) + 0.5) / (len(pairs) + 0.5))
        index[token] = numbers, idf * counts * (_K1 + 1) / (counts + damping[numbers])
    discounts, gains = 1 / np.log2(np.arange(2, 12)), []
    for number, (tokens, wanted) in enumerate(zip(queries, relevant, strict=True)):
        scores = np.zeros(len(texts))
        for numbers, weights in (index[token] for token in tokens if token in index):
            scores[numbers] += weights
        if own:
            scores[number] = -1
        hits = [each in wanted for each in np.argsort(-scores, kind="stable")[:10]]
        if wanted:
            gains.append(discounts[: len(hits)] @ hits / discounts[: len(wanted)].sum())
    return 100 * float(np.mean(gains))


def _characters_and_bigrams(document: Document) -> list[str]:
    text = document.text
    pieces = (text[at : at + size] for size in (1, 2) for at in range(len(text) - size + 1))
    return [piece for piece in pieces if piece.isalnum()]


TOKENS: dict[str, Callable[[Document], list[str]]] = {
    "search_tokens": lambda document: [each.text for each in extract.search_tokens(document)],
    "words": lambda document: [each.text for each in document.words if each.upos != "PUNCT"],
    "characters and bigrams": _characters_and_bigrams,
}


def print_retrieval(
    name: str, texts: list[Document], queries: list[Document], relevant: list[set[int]]
) -> None:
    for kind, tokens in TOKENS.items():
        score = ndcg([*map(tokens, texts)], [*map(tokens, queries)], relevant, texts is queries)
        print(f"{name}, {kind}: nDCG@10 {score:.1f}")


def measure_sets(folder: Path, parse: Parse, fit: bool) -> None:
    print(f"BenchIE: F1 {benchie_f1(folder / 'benchie.txt', parse):.1f}")
    records = read_records(folder / "csl-keyphrases.jsonl")
    started = time.process_time()
    documents = parse([record["text"] for record in records])
    parsing = time.process_time() - started
    for name, half in (("fitted", slice(0, None, 2)), ("held-out", slice(1, None, 2))):
        print(f"CSL, the {name} half: F1@5 {keyphrases_f1(records[half], documents[half]):.1f}")
    if fit:
        print(fit_keyphrases(records[::2], documents[::2]))
    functions: Sequence[Callable[[Document], object]]
    functions = extract.values, extract.facts, extract.keyphrases, extract.search_tokens
    for function in functions:
        started = time.process_time()
        for document in documents:
            function(document)
        print(f"{function.__name__}: {(time.process_time() - started) / parsing:.0%} of the parse")
    articles = read_records(folder / "stard-articles.jsonl")
    questions = read_records(folder / "stard-questions.jsonl")
    numbers = {article["id"]: number for number, article in enumerate(articles)}
    relevant = [{numbers[x["id"]] for x in q["positives"] if x["id"] in numbers} for q in questions]
    texts, queries = [each["text"] for each in articles], [each["query"] for each in questions]
    print_retrieval("STARD", parse(texts), parse(queries), relevant)


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    add = flags.add_argument
    add("data", type=Path, nargs="?", help="holds measure/, with BenchIE, CSL and STARD")
    add("--amounts", type=Path, nargs="+", help="cases like tests/extract/amounts.jsonl")
    add("--facts", type=Path, nargs="+", help="cases like tests/extract/facts.jsonl")
    add(
        "--captions",
        type=Path,
        help="JSON lines of `text` and `image`: each seeks its image's others",
    )
    add("--model", help="default: the bundled model")
    add("--words", default="common")
    add("--fit", action="store_true", help="also print new weights for the keyphrases")
    arguments = flags.parse_args()
    parser = keras_zhparse.load(arguments.model, words=arguments.words)

    def parse(texts: list[str]) -> list[Document]:
        return list(parser.parse_many(texts))

    if arguments.amounts:
        cases = read_records(*arguments.amounts)
        print(f"values: F1 {values_f1(cases, parse([case['text'] for case in cases])):.1f}")
    if arguments.facts:
        cases = read_records(*arguments.facts)
        held = sum(map(facts_hold, cases, parse([case["text"] for case in cases])))
        print(f"facts: {held} of {len(cases)} sentences, {held / len(cases):.1%}")
    if arguments.data:
        measure_sets(arguments.data / "measure", parse, arguments.fit)
    if arguments.captions:
        captions, images = read_records(arguments.captions), defaultdict(set)
        for number, caption in enumerate(captions):
            images[caption["image"]].add(number)
        documents = parse([caption["text"] for caption in captions])
        relevant = [images[each["image"]] - {number} for number, each in enumerate(captions)]
        print_retrieval("captions", documents, documents, relevant)


if __name__ == "__main__":
    main()
