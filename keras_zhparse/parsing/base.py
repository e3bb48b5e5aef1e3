"""The three methods that a local parser and a server's client share."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import SURROGATE

# Running text; one sentence; or one sentence of words parted by spaces.
Form = Literal["text", "sentence", "segmented"]


class BaseParser:
    tasks: tuple[str, ...] = ()
    _batch_characters = 30_000
    _batch_texts = 2_000
    _batches_in_flight = 2

    def parse(self, text: str, *, one_sentence: bool = False, segmented: bool = False) -> Document:
        """Parse running text. `one_sentence` splits nothing; `segmented` also keeps the words
        that spaces mark."""
        form = _form(one_sentence, segmented)
        if len(checked_text(text)) > self._batch_characters:
            # Python takes Ctrl-C while it waits for a thread, but not while inside TensorFlow.
            [document] = self._stream(iter([text]), form)
        else:
            [document] = self._parse_batch([text], form)
        return document

    def parse_many(
        self, texts: Iterable[str], *, one_sentence: bool = False, segmented: bool = False
    ) -> Iterator[Document]:
        """`parse` for each text: lazy, batched and in order."""
        _refuse_bare_string(texts, "parse_many takes a list of texts; use parse for one")
        return self._stream(iter(texts), _form(one_sentence, segmented))

    def parse_words(self, words: Iterable[str]) -> Document:
        """Parse one sentence's given words. The document's text is the words, parted by spaces."""
        _refuse_bare_string(words, "parse_words takes a list of words; use parse for a text")
        return self.parse(" ".join(map(checked_text, words)), segmented=True)

    def _parse_batch(self, texts: list[str], form: Form) -> Iterable[Document]:
        raise NotImplementedError

    def _stream(self, texts: Iterator[str], form: Form) -> Iterator[Document]:
        """Whatever goes wrong with a text or its source, the texts before it are still given."""
        pending: deque[Future[Iterable[Document]]] = deque()
        pool = ThreadPoolExecutor(self._batches_in_flight)
        failure = None
        try:
            while failure is None:
                batch, failure = self._next_batch(texts)
                if not batch:
                    break
                pending.append(pool.submit(self._parse_batch, batch, form))
                if len(pending) >= self._batches_in_flight:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        if failure is not None:
            raise failure

    def _next_batch(self, texts: Iterator[str]) -> tuple[list[str], Exception | None]:
        batch: list[str] = []
        characters = 0
        # Words alone cost so little that each call's fixed cost would show.
        factor = 2 if self.tasks == ("words",) else 1
        most_characters, most_texts = factor * self._batch_characters, factor * self._batch_texts
        try:
            for text in texts:
                batch.append(checked_text(text))
                characters += len(text)
                if characters >= most_characters or len(batch) >= most_texts:
                    break
        except Exception as error:
            return batch, error
        return batch, None


def _form(one_sentence: bool, segmented: bool) -> Form:
    return "segmented" if segmented else "sentence" if one_sentence else "text"


def _refuse_bare_string(values: object, message: str) -> None:
    if isinstance(values, str | bytes):
        raise TypeError(message)


def checked_text(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    if lone := SURROGATE.search(text):
        raise ZhparseError(
            f"offset {lone.start()} holds the lone surrogate U+{ord(lone[0]):04X}, which is not "
            "text. Decode the input with its true encoding."
        )
    return text
