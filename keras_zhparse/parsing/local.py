"""Parsing in this process."""

import threading
import uuid
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.request import Options
from keras_zhparse.parsing import forks
from keras_zhparse.parsing.assembly import assemble, warn_of_long_sentence, word_lists
from keras_zhparse.parsing.base import BaseParser, Form
from keras_zhparse.parsing.graphs import Graph, LiveGraph, Traits
from keras_zhparse.parsing.loading import Recipe, open_graph, words_graph
from keras_zhparse.parsing.session import aligned
from keras_zhparse.tasks.task import Columns
from keras_zhparse.text.dictionary import EMPTY, Trie, UserDictionary
from keras_zhparse.text.entries import DictionarySource

if TYPE_CHECKING:
    from keras_zhparse.models.network import Network


class _Graphs:
    """What a parser and its copies share: the graph for their tasks, and one for words alone."""

    def __init__(self, recipe: Recipe, traits: Traits, whole: Graph | None = None) -> None:
        self.recipe, self.traits, self._whole = recipe, traits, whole
        self._words: Graph | None = None
        self._opening = threading.Lock()
        self._load_id = uuid.uuid4().hex

    def whole(self) -> Graph:
        with self._opening:
            self._whole = self._whole or self._reopened(self.recipe, self.traits)
            return self._whole

    def words(self) -> Graph:
        with self._opening:
            if self._words is None and self._whole is not None:
                self._words = words_graph(self._whole, self.recipe)
            elif self._words is None:
                options = self.recipe.options.for_words()
                traits = self.traits._replace(tasks=options.tasks or ())
                self._words = self._reopened(self.recipe._replace(options=options), traits)
            return self._words

    def __reduce__(self) -> tuple[Any, ...]:
        """The model is loaded again on first use, since a process pool loses a task that fails
        while it is unpickled, and then hangs."""
        return _graphs_of_pickles, (self.recipe, self.traits, self._load_id)

    @staticmethod
    def _reopened(recipe: Recipe, traits: Traits) -> Graph:
        graph = open_graph(recipe)
        if graph.traits != traits:
            raise ZhparseError("the model has changed since this parser was pickled; load it again")
        return graph


@lru_cache(maxsize=4)
def _graphs_of_pickles(recipe: Recipe, traits: Traits, load_id: str) -> _Graphs:
    """A pool sends the parser with each task, and the worker should load it once."""
    graphs = _Graphs(recipe, traits)
    graphs._load_id = load_id
    return graphs


class Parser(BaseParser):
    """Made by `keras_zhparse.load`. One parser may be shared among threads."""

    def __init__(
        self, network: "Network", user_dict: DictionarySource | None = None, **options: Any
    ) -> None:
        """It follows the network's variables. The options are `load`'s."""
        forks.refuse_if_forked()
        recipe = Recipe(None, None, Options.of(**options))
        self._start(LiveGraph(network, recipe.options), recipe, user_dict)
        self._can_reload = False

    @classmethod
    def _loaded(cls, graph: Graph, recipe: Recipe, user_dict: DictionarySource | None) -> Self:
        parser = cls.__new__(cls)
        parser._start(graph, recipe, user_dict)
        parser._can_reload = True
        return parser

    def with_user_dict(self, entries: DictionarySource | None) -> Self:
        """A parser that shares this one's weights and graph, with this dictionary in place of its
        own. `entries` is a file or its lines, or None for no dictionary."""
        parser = self.__copy__()
        parser._use(entries)
        return parser

    def _start(self, graph: Graph, recipe: Recipe, user_dict: DictionarySource | None) -> None:
        self.traits, self.tasks = graph.traits, graph.traits.tasks
        self._graphs = _Graphs(recipe, graph.traits, graph)
        self._use(user_dict)

    def _use(self, entries: DictionarySource | None) -> None:
        trie = EMPTY if entries is None else UserDictionary(entries, self.traits.labels).trie
        self._trie = Trie(*map(aligned, trie))

    def _parse_batch(self, texts: list[str], form: Form) -> Iterable[Document]:
        return assemble(texts, self._run(self._graphs.whole, texts, form))

    def _cut_batch(self, texts: list[str]) -> Iterable[list[str]]:
        return word_lists(texts, self._run(self._graphs.words, texts, "text"))

    def _run(self, graph: Callable[[], Graph], texts: list[str], form: Form) -> Columns:
        forks.refuse_if_forked()
        rows = np.array([text.encode() for text in texts], object)
        flags = np.array(form == "text"), np.array(form == "segmented")
        results = graph().run(rows, *flags, *self._trie)
        if results["at_limit"].any():
            warn_of_long_sentence()
        return {name: column.tolist() for name, column in results.items()}

    def __copy__(self) -> Self:
        parser = type(self).__new__(type(self))
        parser.__dict__.update(self.__dict__)
        return parser

    def __getstate__(self) -> dict[str, Any]:
        """How the parser was loaded, and its dictionary."""
        if not self._can_reload:
            raise ZhparseError("only a parser from keras_zhparse.load can be pickled")
        return self.__dict__

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._trie = Trie(*map(aligned, self._trie))
