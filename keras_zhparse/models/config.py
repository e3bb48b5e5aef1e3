"""A model's typed settings. A section that is None is a part that the model lacks.

Defaults are the best known. A new setting also needs its old behaviour in `migrations.py`.
"""

import dataclasses
import math
import types
import typing
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal, TypeVar

from keras_zhparse.errors import ZhparseError
from keras_zhparse.tasks import CONSTITUENTS, DEPENDENCIES, ENTITIES, TAGS, TASKS, WORDS
from keras_zhparse.tasks.task import Task


class Ability(Enum):
    """A section's `abilities` hold those of its part, and the tasks that it does."""

    PARTIAL = auto()  # it learns from sentences that lack some annotation, in two word standards
    CHANCES = auto()  # it gives a chance for each cut and answer
    ORACLE = auto()  # it learns from an oracle's steps, which only a projective tree has
    WORD_LISTS = auto()  # it sees which lists hold each substring
    BERT = auto()  # it reads the BERT that its `source` names


def _fraction(default: float) -> Any:
    return field(default=default, metadata={"least": 0, "below": 1})


def _optional_count(default: int) -> Any:
    return field(default=default, metadata={"least": 0})


@dataclass(frozen=True)
class EmbeddingConfig:
    """One space for characters and longer strings."""

    size: int = 64
    longest: int = 4  # longer strings are never looked up
    bigrams: bool = False  # a new model also learns frequent character pairs that are not words
    min_count: int = 2  # for strings; a character needs only to occur
    max_strings: int = 100_000
    forget: float = _fraction(0.1)  # how often training treats a known string as unknown


@dataclass(frozen=True)
class NgramConfig:
    """One BiLSTM for each n-gram order."""

    units: int = 200
    dropout: float = _fraction(0.33)
    mark_words: bool = True  # with no pretrained vectors, all words start with one shared offset
    orders: int = _optional_count(0)  # 0 for every order up to the embedding's longest string
    shared_dropout: bool = True  # one mask for all of a sentence's characters


@dataclass(frozen=True)
class ConvolutionConfig:
    abilities = (Ability.WORD_LISTS,)
    width: int = 128
    dilations: tuple[int, ...] = (1, 1, 2, 1)
    lstm_layers: int = _optional_count(0)  # BiLSTMs over characters, above the convolutions
    lstm_units: int = _optional_count(0)  # their outputs stand beside those; with 0, are added
    cut_depth: int = _optional_count(0)  # the convolutions that word boundaries need; 0 for all
    dropout: float = _fraction(0.2)

    def __post_init__(self) -> None:
        if self.lstm_units and (self.cut_depth or not self.lstm_layers):
            raise ZhparseError("convolutions.lstm_units needs lstm_layers and a cut_depth of 0")


@dataclass(frozen=True)
class BertConfig:
    """A BERT that is never changed, and is stored with the model."""

    abilities = (Ability.BERT,)
    source: str = "google-bert/bert-base-chinese"  # a Hugging Face name, or a folder
    frozen_layers: int = 8  # the layers above these are dropped
    width: int = 384
    dropout: float = _fraction(0.25)


@dataclass(frozen=True)
class AdapterConfig:
    """A BERT that is never changed or stored, with low-rank adapters on its upper layers."""

    abilities = (Ability.BERT, Ability.WORD_LISTS)
    source: str = "google-bert/bert-base-chinese"  # a Hugging Face name, or a folder
    frozen_layers: int = 6
    adapted_layers: int = 3  # the layers above these are dropped
    rank: int = _optional_count(32)  # 0 for no adapters, which trains many times faster
    width: int = 384
    dropout: float = _fraction(0.2)


@dataclass(frozen=True)
class KmcnnConfig:
    abilities = (WORDS, TAGS, CONSTITUENTS)
    windows: tuple[int, int] = (5, 3)
    k: tuple[int, int] = (5, 3)
    filters: int = 200
    hidden: int = 300
    kappa: float = 1.0
    context: bool = True  # also show the hidden layer the characters around a span's two edges
    direct_edges: bool = True  # as they are, and not through the first convolution
    centred: bool = True  # 4σ - 2 for the hidden layer's σ: the same network, quicker to learn
    rectified: bool = True  # a leaky ReLU for that σ, centred or not
    activation: Literal["tanh", "sigmoid"] = "tanh"  # of the convolutions
    chart_labels: bool = True  # words and labels score in CKY, and a wrong label costs kappa
    one_gold_tree: bool = False  # a span of any but the best correct binarisation costs kappa too
    mean_label_loss: bool = False  # over a tree's nodes; plain steps overshoot on their sum
    substrings: bool = True  # over characters, also read the vectors of known substrings
    prune_below: float = _fraction(0.0)  # no span has an edge where a word's end is less likely


@dataclass(frozen=True)
class RecursiveConfig:
    abilities = (WORDS, TAGS, CONSTITUENTS)
    units: int = 200
    window: int = 1  # the characters that a leaf sees
    kappa: float = 0.05


@dataclass(frozen=True)
class TaggerConfig:
    window: int = 5
    hidden: int = 300
    tag_size: int = 32  # of the tags that it hands on
    dropout: float = _fraction(0.2)


@dataclass(frozen=True)
class TransitionConfig:
    abilities = (WORDS, TAGS, DEPENDENCIES, Ability.ORACLE)
    composition: Literal["tree-lstm", "recursive", "bilstm", "rcnn", "none"] = "tree-lstm"
    features: Literal[4, 8] = 4  # 8 adds the outermost dependents of s0 and s1
    units: int = 64
    tag_size: int = _optional_count(32)  # 0 keeps tags out of the stack
    hidden: int = 256
    dropout: float = _fraction(0.2)
    shared_dropout: bool = True  # one mask for all of a sentence's transitions
    full_dropout: bool = False  # also on the inputs of the word layer and of the softmax
    flat_softmax: bool = False  # one softmax with no bias over SH(t), AP, RR and RL, legal or not
    last_characters: bool = True  # also read the head words of s1 and s0 at their last characters
    head_words: bool = True  # also read those words' own vectors, and how far apart they are
    beam: int = 4  # the configurations that decoding keeps; 1 is greedy


@dataclass(frozen=True)
class GraphConfig:
    abilities = (WORDS, TAGS, DEPENDENCIES, ENTITIES, Ability.PARTIAL, Ability.CHANCES)
    units: int = 128
    layers: int = 2
    arc_size: int = 128
    label_size: int = 96
    distances: bool = True  # an arc's score also depends on how far away the head is
    entity_weight: float = 2.0  # of the entities' loss
    entity_spans: bool = True  # entities are chosen as whole spans, and not word by word
    added_entities: tuple[int, ...] = ()  # how many of the last labels each added tagger has
    projective: bool = False  # decode the best tree with no crossing arcs
    dropout: float = _fraction(0.25)


@dataclass(frozen=True)
class SpanConfig:
    abilities = (CONSTITUENTS,)
    size: int = 96
    loss_weight: float = 0.3


@dataclass(frozen=True)
class TrainingConfig:
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: float = 0.002
    beta_2: float = _fraction(0.98)  # Adam's memory of squared gradients
    decay: bool = True  # warm up, then fall linearly to the last epoch
    l2: float = 0.0
    clip_norm: float = 5.0  # 0 turns clipping off
    average_epochs: float = 0.0  # the reach of a moving average of the weights; 0 for none
    batch_characters: int = 1000
    max_epochs: int = 30
    patience: int = 8
    gold_repeats: int = 3  # passes over the treebank in an epoch that has model-labelled trees
    vary_endings: float = _fraction(0.0)  # how often a final mark is dropped or made half-width
    drop_commas: float = _fraction(0.0)  # how often a short sentence loses all its commas
    derive_common: bool = False  # also see each GSD-style tree rewritten into common words
    fixed_encoder: bool = False  # only the heads learn, and the layers under them drop nothing
    embedding_rate: float = 1.0  # the learning rate's multiple for the data's new strings
    output_rate: float = 1.0  # with --init, its multiple for new tags, relations and phrases
    tagger_rate: float = 1.0  # and for the tagger of new entity labels
    replay: int = _optional_count(0)  # with --init, sentences that the first model labels


_ENCODERS = ("ngrams", "convolutions", "bert", "adapters")


@dataclass(frozen=True)
class Config:
    preset: str
    embedding: EmbeddingConfig = EmbeddingConfig()
    training: TrainingConfig = TrainingConfig()
    # At most one encoder; with none, a character's vector is its embedding.
    ngrams: NgramConfig | None = None
    convolutions: ConvolutionConfig | None = None
    bert: BertConfig | None = None
    adapters: AdapterConfig | None = None
    # Exactly one parser.
    kmcnn: KmcnnConfig | None = None
    recursive: RecursiveConfig | None = None
    transitions: TransitionConfig | None = None
    graph: GraphConfig | None = None
    # A head that brackets the words of `transitions` or `graph`.
    spans: SpanConfig | None = None
    # A head that gives `kmcnn` or `recursive` words to work on, in place of characters.
    tagger: TaggerConfig | None = None

    def can(self, ability: Ability | Task) -> bool:
        return any(ability in getattr(part, "abilities", ()) for part in vars(self).values())

    @property
    def tasks(self) -> list[Task]:
        return list(filter(self.can, TASKS.values()))

    @property
    def finds_arcs(self) -> bool:
        return self.can(DEPENDENCIES)

    @property
    def parses_characters(self) -> bool:
        return not (self.finds_arcs or self.tagger)

    @property
    def encoder_section(self) -> str | None:
        return next((name for name in _ENCODERS if getattr(self, name)), None)

    def __post_init__(self) -> None:
        if sum(bool(getattr(self, name)) for name in _ENCODERS) > 1:
            raise ZhparseError(
                "keep one of ngrams, convolutions, bert and adapters; set the others to null"
            )
        if sum(map(bool, (self.kmcnn, self.recursive, self.transitions, self.graph))) != 1:
            raise ZhparseError(
                "keep one of kmcnn, recursive, transitions and graph; set the others to null"
            )
        if self.spans and not self.finds_arcs:
            raise ZhparseError("kmcnn and recursive build their own phrase tree; set spans to null")
        if self.kmcnn and self.kmcnn.prune_below and (self.tagger or not self.kmcnn.chart_labels):
            raise ZhparseError("kmcnn.prune_below needs chart_labels and no tagger; set it to 0")
        if self.tagger and self.finds_arcs:
            raise ZhparseError("transitions and graph find their own words; set tagger to null")


Section = TypeVar("Section")


def override(base: Section, changes: Any, prefix: str = "") -> Section:
    """`base` with the values of a nested JSON object, each checked against its field."""
    if not isinstance(changes, dict):
        raise ZhparseError(f"{prefix[:-1] or 'the configuration'} must be a JSON object")
    fields = {each.name: each for each in dataclasses.fields(base)}  # type: ignore[arg-type]
    updates: dict[str, Any] = {}
    for name, value in changes.items():
        if name not in fields:
            raise ZhparseError(f"unknown setting {prefix}{name}; choose from {', '.join(fields)}")
        kind: Any = fields[name].type
        optional = isinstance(kind, types.UnionType)
        kind = typing.get_args(kind)[0] if optional else kind
        if optional and value is None:
            updates[name] = None
        elif isinstance(kind, type) and dataclasses.is_dataclass(kind):
            updates[name] = override(getattr(base, name) or kind(), value, f"{prefix}{name}.")
        elif _fits(value, kind, **fields[name].metadata):
            updates[name] = tuple(value) if isinstance(value, list) else value
        else:
            example = getattr(base, name)
            raise ZhparseError(f"{prefix}{name} cannot be {value!r}; the preset has {example!r}")
    if any(updates.get(name) for name in _ENCODERS):  # it takes the place of the base's encoder
        updates = dict.fromkeys(_ENCODERS) | updates
    return dataclasses.replace(base, **updates)  # type: ignore[type-var]


def _fits(value: Any, kind: Any, least: float | None = None, below: float = math.inf) -> bool:
    options = typing.get_args(kind)
    if typing.get_origin(kind) is Literal:
        return value in options and type(value) is type(options[0])
    if typing.get_origin(kind) is tuple:
        return (
            isinstance(value, list | tuple)
            and (... in options or len(value) == len(options))
            and all(_fits(item, options[0]) for item in value)
        )
    if kind is int:
        return type(value) is int and value >= (1 if least is None else least)
    if kind is float:
        return type(value) in (int, float) and 0 <= value < below
    return type(value) is kind
