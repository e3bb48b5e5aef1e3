"""One Keras model: the embedding, an encoder and its heads."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.config import Config, GraphConfig, override
from keras_zhparse.models.contracts import (
    Analysis,
    Batch,
    Encoder,
    Features,
    Gold,
    Head,
    TreeScorer,
)
from keras_zhparse.models.embedding import StringEmbedding
from keras_zhparse.models.joint.adapters import AdaptedBertEncoder
from keras_zhparse.models.joint.bert import StoredBertEncoder
from keras_zhparse.models.joint.bert_files import BertShape
from keras_zhparse.models.joint.convolutions import ConvolutionEncoder
from keras_zhparse.models.joint.graph import GraphHead
from keras_zhparse.models.joint.narrow import NarrowScorer
from keras_zhparse.models.joint.spans import SpanHead
from keras_zhparse.models.kmcnn.heads import CharacterTreeHead, WordTreeHead
from keras_zhparse.models.kmcnn.known_strings import KnownStrings
from keras_zhparse.models.kmcnn.recursive import RecursiveScorer
from keras_zhparse.models.kmcnn.scorer import KmcnnScorer
from keras_zhparse.models.kmcnn.tagger import TaggerHead
from keras_zhparse.models.request import Request
from keras_zhparse.models.stack_tree.head import TransitionHead
from keras_zhparse.models.stack_tree.ngrams import NgramEncoder
from keras_zhparse.tasks import WORDS
from keras_zhparse.tasks.labels import Labels

# For each kind of confidence that has them: the slope and offset that calibrate its logit.
Calibration = dict[str, tuple[float, float]]


@keras.saving.register_keras_serializable("keras_zhparse")
class Network(keras.Model):
    """A saved model finds its weights by the names of attributes here and in the parts."""

    def __init__(
        self,
        settings: Config,
        labels: Labels,
        strings: Sequence[str],
        bert_shape: BertShape | None = None,
        word_lists: Sequence[Sequence[str]] = (),
    ) -> None:
        super().__init__()
        self.settings, self.labels = settings, labels
        # One string, because Keras and TensorFlow would track a list item by item.
        self._strings = " ".join(strings)
        self._word_lists = "\n".join(map(" ".join, word_lists))
        self.calibration: Calibration = {}
        self.narrow: NarrowScorer | None = None  # from a file of its own
        self.embedding = StringEmbedding(settings.embedding, strings, word_lists)
        self.encoder = self._make_encoder(strings, len(word_lists), bert_shape)
        self.bert_shape = self.encoder.shape if settings.bert else None
        self.width = self.encoder.width
        if settings.training.fixed_encoder:
            self.embedding.trainable = self.encoder.trainable = False
        self.heads = self._make_heads()
        self.built = True

    @property
    def strings(self) -> list[str]:
        return self._strings.split(" ")

    @property
    def word_lists(self) -> list[list[str]]:
        return _split_lists(self._word_lists)

    def _make_encoder(self, strings: Sequence[str], lists: int, shape: BertShape | None) -> Encoder:
        settings = self.settings
        if settings.ngrams:
            return NgramEncoder(settings.ngrams, settings.embedding)
        if settings.convolutions:
            return ConvolutionEncoder(settings.convolutions, settings.embedding, strings, lists)
        if settings.adapters:
            return AdaptedBertEncoder(settings.adapters, settings.embedding.longest, lists)
        if settings.bert:
            return StoredBertEncoder(settings.bert, shape)
        return Encoder(settings.embedding.size)

    def _make_heads(self) -> list[Head]:
        settings, labels, word_size = self.settings, self.labels, self.settings.embedding.size
        if tagger := settings.tagger:
            scorer = self._make_scorer(word_size + tagger.tag_size)
            return [
                TaggerHead(tagger, labels, self.width),
                WordTreeHead(scorer, labels, tagger.tag_size),
            ]
        if not settings.finds_arcs:
            if settings.kmcnn and settings.kmcnn.substrings:
                scorer = self._make_scorer(self.width + word_size)
                return [CharacterTreeHead(scorer, labels, KnownStrings(settings.embedding))]
            return [CharacterTreeHead(self._make_scorer(self.width), labels)]
        first = (
            TransitionHead(settings.transitions, labels, self.width, word_size)
            if settings.transitions
            else GraphHead(settings.graph or GraphConfig(), labels, self.width, word_size)
        )
        if settings.spans:
            return [first, SpanHead(settings.spans, labels, first.word_width)]
        return [first]

    def _make_scorer(self, width: int) -> TreeScorer:
        if self.settings.recursive:
            return RecursiveScorer(self.settings.recursive, width)
        assert self.settings.kmcnn
        return KmcnnScorer(self.settings.kmcnn, width)

    def features(self, batch: Batch, training: bool = False) -> Features:
        substrings = self.embedding.substrings(batch.characters, training)
        return self.encoder.encode(batch, substrings, training)

    def sentence_losses(
        self, batch: Batch, gold: Gold, training: bool = True
    ) -> dict[str, tf.Tensor]:
        features = self.features(batch, training and not self.settings.training.fixed_encoder)
        losses: dict[str, tf.Tensor] = {}
        found = None
        for head in self.heads:
            own, found = head.loss(features, batch, gold, found, training)
            losses |= own
        return losses

    def decode(self, batch: Batch, request: Request) -> Analysis:
        features, found = self._features_for(request, batch), None
        for head in self.heads:
            found = head.decode(features, batch, found, request)
        assert found is not None
        return found

    def _features_for(self, request: Request, batch: Batch) -> Features:
        if self.narrow is None:
            return self.features(batch)
        if set(request.tasks) == {WORDS.name} and not request.confidence:
            substrings = self.embedding.substrings(batch.characters, training=False)
            return self.narrow.features_for_words(self.encoder, self.heads[0], batch, substrings)
        return self.narrow.overruling(self.heads[0], batch, self.features(batch))

    def get_config(self) -> dict[str, Any]:
        config = {
            "settings": dataclasses.asdict(self.settings),
            "labels": dataclasses.asdict(self.labels),
            "strings": self._strings,
            "bert_shape": self.bert_shape and dataclasses.asdict(self.bert_shape),
            "word_lists": self._word_lists,
            "calibration": dict(self.calibration),
            "bert_digest": self.settings.adapters and self.encoder.digest,
        }
        return json.loads(json.dumps(config))  # lists, where Keras would wrap each tuple

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Network":
        bert_shape = config["bert_shape"] and BertShape(**config["bert_shape"])
        settings = override(Config("", graph=GraphConfig()), config["settings"])
        labels = Labels.from_dict(config["labels"])
        word_lists = _split_lists(config["word_lists"])
        network = cls(settings, labels, config["strings"].split(" "), bert_shape, word_lists)
        network.calibration = {kind: tuple(pair) for kind, pair in config["calibration"].items()}
        if settings.adapters and config["bert_digest"] not in (None, network.encoder.digest):
            raise ZhparseError(f"{settings.adapters.source} is not the BERT that this model adapts")
        return network


def _split_lists(joined: str) -> list[list[str]]:
    return [line.split(" ") for line in joined.split("\n") if line]
