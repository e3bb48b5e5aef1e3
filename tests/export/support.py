"""What a signature must give, worked out from the library's Documents."""

import dataclasses
import json
import re
from pathlib import Path
from unittest import mock

import pytest
from tensorflow.core.protobuf import saved_model_pb2

from keras_zhparse.export import signatures
from tests import tiny

SERVING = Path(__file__).parents[2] / "serving"
IN_KNOWN_WORDS = "我们他天书学老生很的"  # entries that a preferred dictionary sometimes gives up
OPTIONS = {"words": "common", "confidence": True, "dict_mode": "prefer"}
GPU_BATCH = 49_999  # a number that nothing else in a graph is
# Confidences are rounded to four places, and their last bits vary with a batch's shape.
TOLERANCE = 2e-4
_WORD_FIELDS = {"words": "text", "starts": "start", "ends": "end", "upos": "upos", "xpos": "xpos"}
_WORD_FIELDS |= {"heads": "head", "deprels": "deprel"}
_STRINGS = {"words", "upos", "xpos", "deprels", "entities"}


def only_signatures(*names):
    """Tracing is slow, so an export made inside has only these, their other forms and `encode`."""
    kept = [f for f in signatures.FAMILIES if tiny.ALL_PRESETS or f.names["text"] in names]
    return mock.patch.object(signatures, "FAMILIES", kept)


def image_command(keyword):
    """The Dockerfile's ENTRYPOINT, or the CPU image's CMD."""
    lines = (SERVING / "Dockerfile").read_text(encoding="utf-8").replace("\\\n", "")
    return json.loads(re.search(rf"^{keyword} (.*)", lines, re.M)[1])


def shipped_flags(base_path, port=0):
    """The CPU image's, with another port and model."""
    flags = [each for each in image_command("ENTRYPOINT") if re.match(r"--\w", each)]
    flags = [each for each in flags if not re.match("--(port|rest_api_port|model_config)", each)]
    flags = [each.replace("/etc/zhparse", str(SERVING)) for each in flags + image_command("CMD")]
    return [*flags, f"--port={port}", "--model_name=zhparse", f"--model_base_path={base_path}"]


def meta_graph(folder):
    saved = saved_model_pb2.SavedModel.FromString((folder / "saved_model.pb").read_bytes())
    return saved.meta_graphs[0]


def outputs_by_signature(folder):
    signatures = meta_graph(folder).signature_def
    return {name: set(each.outputs) for name, each in signatures.items() if each.inputs}


def _word_values(name, number, sentence):
    if name == "sentence_ids":
        return [number] * len(sentence.words)
    if name == "entities":
        tags = {
            word.id: f"{'I' if place else 'B'}-{entity.label}"
            for entity in sentence.entities
            for place, word in enumerate(entity.words)
        }
        return [tags.get(word.id, "O") for word in sentence.words]
    if name == "entity_confidences":
        pairs = zip(sentence.entities, sentence.entity_confidences, strict=True)
        chances = {word.id: chance for entity, chance in pairs for word in entity.words}
        return [pytest.approx(chances.get(word.id, 0), abs=TOLERANCE) for word in sentence.words]
    if name.endswith("_confidences"):
        chances = [
            getattr(each, name.removesuffix("_confidences")) for each in sentence.confidences
        ]
        return [pytest.approx(each, abs=TOLERANCE) for each in chances]
    return [getattr(word, _WORD_FIELDS[name]) for word in sentence.words]


def expected_row(name, document, width):
    """An output that this does not know is an error, so none goes untested."""
    if name == "status":
        return int(not document.words)
    if name == "num_words":
        return len(document.words)
    if name == "tree":
        return "\n".join(each.brackets for each in document.sentences if each.brackets)
    values = [v for n, each in enumerate(document.sentences) for v in _word_values(name, n, each)]
    values += [None] * (width - len(values))
    return [("" if name in _STRINGS else -1) if each is None else each for each in values]


def assert_same_documents(found, expected):
    def parts(documents):
        sentences = [each for document in documents for each in document.sentences]
        chances = [c for each in sentences for word in each.confidences or () for c in word]
        chances += [c for each in sentences for c in each.entity_confidences or ()]
        plain = [
            dataclasses.replace(each, confidences=None, entity_confidences=None)
            for each in sentences
        ]
        return [(each.text, len(each.sentences)) for each in documents], plain, chances

    (*exact, chances), (*expected_exact, expected_chances) = (
        parts(list(found)),
        parts(list(expected)),
    )
    assert exact == expected_exact
    assert chances == pytest.approx(expected_chances, abs=TOLERANCE)
