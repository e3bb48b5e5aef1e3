"""Corpus parsing on Apache Beam.

    python -m keras_zhparse.beam --input 'corpus/*.jsonl' --output parsed --dead-letter failed

Each input line is a JSON object with an `id` and a `text`. Other options go to the runner.
"""

import argparse
import inspect
import json
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from keras_zhparse import Document, ZhparseError, load
from keras_zhparse.cli.options import add_parser_options, given_parser_options
from keras_zhparse.files import read_lines
from keras_zhparse.models.storage import MANIFEST, NARROW, WEIGHTS
from keras_zhparse.parsing.base import BaseParser, checked_text
from keras_zhparse.results.records import to_json
from keras_zhparse.results.verbatim import Verbatim, members

try:
    import apache_beam as beam
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.ml.inference.base import KeyedModelHandler, ModelHandler, RunInference
    from apache_beam.options.pipeline_options import PipelineOptions
except ImportError as error:
    raise ZhparseError('corpus parsing needs the beam extra: pip install ".[beam]"') from error

__all__ = ["ParseText"]

_FAILED = "failed"
_BATCH_SIZES = {"min_batch_size": 64, "max_batch_size": 1024}


class ParsedAndFailed(NamedTuple):
    parsed: beam.PCollection  # (id, Document)
    failed: beam.PCollection  # (id, reason)


class ParseText(beam.PTransform):
    """(id, text) pairs -> `parsed` and `failed`. The arguments are those of `keras_zhparse.load`;
    `model` may be any folder that Beam's file systems reach."""

    def __init__(
        self, model: str | None = None, *, user_dict: Iterable[str] | None = None, **options: Any
    ) -> None:
        super().__init__()
        inspect.signature(load).bind(**options)  # a wrong name fails here, and not on a worker
        entries = read_lines(user_dict) if isinstance(user_dict, str | Path) else user_dict
        self._handler = _ParserHandler(
            model and str(model), user_dict=entries and list(entries), **options
        )

    def expand(self, records: beam.PCollection) -> ParsedAndFailed:
        screened = records | "Screen" >> beam.Map(_screen).with_outputs(_FAILED, main="good")
        parsed = screened.good | "Parse" >> RunInference(KeyedModelHandler(self._handler))
        return ParsedAndFailed(parsed, screened[_FAILED])


class _ParserHandler(ModelHandler):
    """RunInference loads one parser in each worker process, and its threads share it."""

    def __init__(self, model: str | None, **options: Any) -> None:
        super().__init__()
        self._model, self._options = model, options

    def load_model(self) -> BaseParser:
        if self._model is None or not FileSystems.get_scheme(self._model):
            return load(self._model, **self._options)
        with tempfile.TemporaryDirectory() as folder:
            for name in (MANIFEST, WEIGHTS, NARROW):
                remote = FileSystems.join(self._model, name)
                if name == NARROW and not FileSystems.exists(remote):
                    continue
                with FileSystems.open(remote) as source, Path(folder, name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            return load(folder, **self._options)

    def run_inference(
        self, batch: Sequence[str], model: BaseParser, inference_args: Any = None
    ) -> list[Document]:
        return list(model.parse_many(batch))

    def batch_elements_kwargs(self) -> dict[str, int]:
        return _BATCH_SIZES


def _refusal(text: Any) -> str | None:
    try:
        checked_text(text)
    except ZhparseError as error:
        return f"text: {error}"
    return None


def _screen(record: tuple[Any, Any]) -> Any:
    """One bad text would fail its whole batch, so it is set aside first."""
    identifier, text = record
    reason = _refusal(text)
    return beam.pvalue.TaggedOutput(_FAILED, (identifier, reason)) if reason else record


def _read_record(line: bytes) -> Iterator[Any]:
    """Beam may encode any value between two steps, and its coders fail on a lone surrogate. So
    nothing leaves this step but checked text, and JSON as the file held it."""
    if not line.strip():
        return
    try:
        source = line.decode("utf-8-sig")
        record, identifier = json.loads(source), members(source)["id"].json
        json.dumps(record["id"], allow_nan=False)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        reason = f"not a UTF-8 JSON object with an id: {error!r:.200}"
        letter = {"id": None, "error": reason, "line": line.decode(errors="backslashreplace")}
        yield beam.pvalue.TaggedOutput(_FAILED, to_json(letter))
        return
    if refusal := _refusal(record.get("text")):
        yield beam.pvalue.TaggedOutput(_FAILED, _json_line(identifier, {"error": refusal}))
    else:
        yield identifier, record["text"]


def _json_line(identifier: str, fields: dict[str, Any]) -> str:
    return to_json({"id": Verbatim(identifier), **fields})


def _result_line(identifier: str, document: Document) -> str:
    return _json_line(identifier, document.to_dict())


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--input", required=True, help="a pattern for JSON Lines files")
    add("--output", required=True, help="the prefix of the result files")
    add("--dead-letter", required=True, help="the prefix of the files of bad records")
    add("--tasks", help="as for zhparse parse")
    add_parser_options(parser)
    # Beam's own default downloads a program to run.
    add("--runner", default="FnApiRunner", help="a Beam runner (default: %(default)s, local)")
    arguments, runner_options = parser.parse_known_args(argv)
    parse = ParseText(tasks=arguments.tasks, **given_parser_options(arguments))
    options = PipelineOptions([f"--runner={arguments.runner}", *runner_options])
    with beam.Pipeline(options=options) as pipeline:
        lines = pipeline | beam.io.ReadFromText(arguments.input, coder=beam.coders.BytesCoder())
        records = lines | beam.FlatMap(_read_record).with_outputs(_FAILED, main="good")
        parsed, _ = records.good | parse  # reading has set aside all that would fail
        results = parsed | beam.MapTuple(_result_line)
        results | "Results" >> beam.io.WriteToText(arguments.output, ".jsonl")
        records[_FAILED] | "Dead letters" >> beam.io.WriteToText(arguments.dead_letter, ".jsonl")


if __name__ == "__main__":
    # Workers find functions by their module's name, which here would be __main__.
    from keras_zhparse.beam import main as importable_main

    try:
        importable_main()
    except (ZhparseError, OSError) as mistake:
        print(f"zhparse: error: {mistake}", file=sys.stderr)
        sys.exit(2)
