"""The methods that a local parser and a server's client share."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import count
from typing import Literal, TypeVar

from keras_zhparse.document import Document, without_spacing
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import SURROGATE

# Running text; one sentence; or one sentence of words parted by spaces.
Form = Literal["text", "sentence", "segmented"]
Result = TypeVar("Result")
Work = Callable[[list[str]], Iterable[Result]]


class BaseParser:
    tasks: tuple[str, ...] = ()
    _batch_characters = 15_000
    _batch_texts = 2_000
    _batches_in_flight = 2
    _batches_waiting = 1  # so that no thread has to

    def parse(self, text: str, *, one_sentence: bool = False, segmented: bool = False) -> Document:
        """Parse running text. `one_sentence` splits nothing; `segmented` also keeps the words
        that spaces mark."""
        return self._one(text, partial(self._parse_batch, form=_form(one_sentence, segmented)))

    def parse_many(
        self, texts: Iterable[str], *, one_sentence: bool = False, segmented: bool = False
    ) -> Iterator[Document]:
        """`parse` for each text: lazy, batched and in order."""
        _refuse_bare_string(texts, "parse_many takes a list of texts; use parse for one")
        work = partial(self._parse_batch, form=_form(one_sentence, segmented))
        return self._stream(iter(texts), work)

    def parse_words(self, words: Iterable[str]) -> Document:
        """Parse one sentence's given words. The document's text is the words, parted by spaces."""
        _refuse_bare_string(words, "parse_words takes a list of words; use parse for a text")
        return self.parse(" ".join(map(_checked_word, words, count())), segmented=True)

    def cut(self, text: str) -> list[str]:
        """The text's words. Nothing else is predicted, whatever the parser's tasks."""
        return self._one(text, self._cut_batch)

    def cut_many(self, texts: Iterable[str]) -> Iterator[list[str]]:
        """`cut` for each text: lazy, batched and in order."""
        _refuse_bare_string(texts, "cut_many takes a list of texts; use cut for one")
        return self._stream(iter(texts), self._cut_batch)

    def _parse_batch(self, texts: list[str], form: Form) -> Iterable[Document]:
        raise NotImplementedError

    def _cut_batch(self, texts: list[str]) -> Iterable[list[str]]:
        raise NotImplementedError

    def _one(self, text: str, work: Work[Result]) -> Result:
        is_long = len(checked_text(text)) > self._batch_characters
        # Python takes Ctrl-C while it waits for a thread, but not while inside TensorFlow.
        [result] = self._stream(iter([text]), work) if is_long else work([text])
        return result

    def _stream(self, texts: Iterator[str], work: Work[Result]) -> Iterator[Result]:
        """Whatever goes wrong with a text or its source, the texts before it are still given."""
        checked = map(checked_text, texts, count())
        pending: deque[Future[Iterable[Result]]] = deque()
        pool = ThreadPoolExecutor(self._batches_in_flight)
        failure = None
        try:
            while failure is None:
                batch, failure = self._next_batch(checked)
                if not batch:
                    break
                pending.append(pool.submit(work, batch))
                if len(pending) >= self._batches_in_flight + self._batches_waiting:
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
        try:
            for text in texts:
                batch.append(text)
                characters += len(text)
                if characters >= self._batch_characters or len(batch) >= self._batch_texts:
                    break
        except Exception as error:
            return batch, error
        return batch, None


def _form(one_sentence: bool, segmented: bool) -> Form:
    return "segmented" if segmented else "sentence" if one_sentence else "text"


def _refuse_bare_string(values: object, message: str) -> None:
    if isinstance(values, str | bytes):
        raise TypeError(message)


def checked_text(text: str, index: int | None = None) -> str:
    """`index` is the text's place among others."""
    if not isinstance(text, str):
        problem = f"expected a str, not {text!r:.40}"
    elif lone := SURROGATE.search(text):
        problem = (
            f"offset {lone.start()} holds the lone surrogate U+{ord(lone[0]):04X}, which is not "
            "text. Decode the input with its true encoding."
        )
    else:
        return text
    raise ZhparseError(problem if index is None else f"at index {index}: {problem}")


def _checked_word(word: str, index: int) -> str:
    """Parting such a word, or dropping it, would shift whatever the caller holds for each word."""
    if not checked_text(word, index) or without_spacing(word) != word:
        raise ZhparseError(
            f"at index {index}: a word cannot be empty or hold spacing, as {word!r:.40} does. "
            "Leave it out, give its parts as words, or write _ for its spaces."
        )
    return word
