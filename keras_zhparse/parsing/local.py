"""Parsing in this process."""

import threading
import uuid
import warnings
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.models.labels import TREEBANK
from keras_zhparse.parsing import forks
from keras_zhparse.parsing.assembly import assemble
from keras_zhparse.parsing.base import BaseParser, Form
from keras_zhparse.parsing.graphs import Graph, LiveGraph, Options
from keras_zhparse.parsing.loading import Recipe, open_graph
from keras_zhparse.parsing.session import aligned
from keras_zhparse.results.columns import Columns
from keras_zhparse.text.dictionary import EMPTY, FORCE, Trie, UserDictionary
from keras_zhparse.text.entries import DictionarySource
from keras_zhparse.text.limits import SENTENCE_LIMIT

if TYPE_CHECKING:
    from keras_zhparse.models.network import Network

_reopening = threading.Lock()


class Parser(BaseParser):
    """Made by `keras_zhparse.load`. One parser may be shared among threads."""

    def __init__(
        self,
        network: "Network",
        user_dict: DictionarySource | None = None,
        tasks: Iterable[str] | None = None,
        words: str = TREEBANK,
        confidence: bool = False,
        dict_mode: str = FORCE,
    ) -> None:
        forks.refuse_if_forked()
        self._start(LiveGraph(network, Options.of(tasks, words, confidence, dict_mode)), None)
        self._use(user_dict)

    @classmethod
    def _loaded(cls, graph: Graph, recipe: Recipe, user_dict: DictionarySource | None) -> Self:
        parser = cls.__new__(cls)
        parser._start(graph, recipe)
        parser._use(user_dict)
        return parser

    def with_user_dict(self, entries: DictionarySource | None) -> Self:
        """A parser that shares this one's weights and graph, with this dictionary in place of its
        own. `entries` is a file or its lines, or None for no dictionary."""
        parser = self.__copy__()
        parser._use(entries)
        return parser

    def _start(self, graph: Graph, recipe: Recipe | None) -> None:
        self.tasks, self._tag_names, self._recipe = graph.tasks, graph.tag_names, recipe
        self._graph: Graph | None = graph
        self._load_id = uuid.uuid4().hex

    def _use(self, entries: DictionarySource | None) -> None:
        trie = EMPTY if entries is None else UserDictionary(entries, self._tag_names).trie
        self._trie = Trie(*map(aligned, trie))

    def _parse_batch(self, texts: list[str], form: Form) -> Iterable[Document]:
        forks.refuse_if_forked()
        rows = np.array([text.encode() for text in texts], object)
        flags = np.array(form == "text"), np.array(form == "segmented")
        results = (self._graph or self._reopen()).run(rows, *flags, *self._trie)
        if results.at_limit is not None and results.at_limit.any():
            warnings.warn(
                f"a sentence of over {SENTENCE_LIMIT} characters was cut into shorter ones",
                ZhparseWarning,
                stacklevel=3,
            )
        columns: list[Any] = [None if column is None else column.tolist() for column in results]
        return assemble(texts, Columns(*columns))

    def __copy__(self) -> Self:
        parser = type(self).__new__(type(self))
        parser.__dict__.update(self.__dict__)
        return parser

    def __getstate__(self) -> dict[str, Any]:
        """How the parser was loaded, and its dictionary. The model is loaded again on first use,
        since a process pool loses a task that fails while it is unpickled, and then hangs."""
        if self._recipe is None:
            raise ZhparseError("only a parser from keras_zhparse.load can be pickled")
        return self.__dict__ | {"_graph": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._trie = Trie(*map(aligned, self._trie))

    def _reopen(self) -> Graph:
        with _reopening:
            graph = _graph_of_pickles(self._recipe, self._load_id)
        if (graph.tasks, graph.tag_names) != (self.tasks, self._tag_names):
            raise ZhparseError("the model has changed since this parser was pickled; load it again")
        self._graph = graph
        return graph


@lru_cache(maxsize=4)
def _graph_of_pickles(recipe: Recipe, load_id: str) -> Graph:
    """A pool sends the parser with each task, and the worker should load it once."""
    return open_graph(recipe)
