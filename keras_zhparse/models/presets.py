"""Named configurations of the shared parts."""

from dataclasses import replace
from typing import Any

from keras_zhparse.models.config import (
    AdapterConfig,
    BertConfig,
    Config,
    ConvolutionConfig,
    EmbeddingConfig,
    GraphConfig,
    KmcnnConfig,
    NgramConfig,
    SpanConfig,
    TrainingConfig,
    TransitionConfig,
    override,
)

# The baselines build on these two. Each paper's own system also gets a deeper encoder, below.
_KMCNN = Config(
    "kmcnn",
    EmbeddingConfig(size=50),
    TrainingConfig(learning_rate=0.005, l2=1e-6, batch_characters=500, max_epochs=15, patience=5),
    kmcnn=KmcnnConfig(direct_edges=False, rectified=False),
)
_STACK_TREE_LSTM = Config(
    "stack-tree-lstm",
    EmbeddingConfig(size=200),
    TrainingConfig(l2=1e-6, batch_characters=500, max_epochs=20, patience=6),
    ngrams=NgramConfig(),
    transitions=TransitionConfig(
        units=200, hidden=400, dropout=0.33, last_characters=False, head_words=False, beam=1
    ),
)


def _variant(base: Config, name: str, **changes: Any) -> Config:
    return override(base, {"preset": name, **changes})


_ALL = (
    Config(
        "joint",
        EmbeddingConfig(),
        TrainingConfig(learning_rate=0.003, vary_endings=0.15, drop_commas=0.1),
        convolutions=ConvolutionConfig(),
        graph=GraphConfig(),
        spans=SpanConfig(),
    ),
    Config(
        "joint-bert",
        EmbeddingConfig(size=32, forget=0.3),
        TrainingConfig(max_epochs=20),
        bert=BertConfig(),
        graph=GraphConfig(units=256, arc_size=256, label_size=192, dropout=0.3),
        spans=SpanConfig(size=128),
    ),
    Config(
        "joint-adapters",
        EmbeddingConfig(size=32, forget=0.3),
        TrainingConfig(max_epochs=12),
        adapters=AdapterConfig(),
        graph=GraphConfig(units=256, arc_size=256, label_size=192, projective=True, dropout=0.3),
        spans=SpanConfig(size=128),
    ),
    _variant(
        _KMCNN,
        "kmcnn",
        convolutions={"dilations": [1], "lstm_layers": 2, "dropout": 0.15},
        kmcnn={"direct_edges": True, "rectified": True},
        training={"learning_rate": 0.003, "embedding_rate": 3.0},
    ),
    Config(
        "kmcnn-paper",
        EmbeddingConfig(size=50, longest=1, forget=0),
        TrainingConfig(
            optimizer="sgd",
            learning_rate=0.02,
            decay=False,
            l2=1e-4,
            clip_norm=0,
            batch_characters=1,
            max_epochs=100,
            patience=5,
        ),
        kmcnn=KmcnnConfig(
            kappa=0.05,
            context=False,
            direct_edges=False,
            centred=False,
            rectified=False,
            chart_labels=False,
            one_gold_tree=True,
            mean_label_loss=True,
            substrings=False,
        ),
    ),
    _variant(_KMCNN, "kmcnn-pipeline", tagger={}, kmcnn={"substrings": False}),
    _variant(_KMCNN, "recursive-nn", kmcnn=None, recursive={}, embedding={"longest": 1}),
    Config(
        "stack-tree-lstm",
        training=replace(_STACK_TREE_LSTM.training, learning_rate=0.004),
        convolutions=ConvolutionConfig(dilations=(1, 2), lstm_layers=2),
        transitions=TransitionConfig(),
    ),
    _variant(
        _STACK_TREE_LSTM,
        "stack-tree-lstm-paper",
        # Only the words of the pretrained vectors have one of their own.
        embedding={"longest": 32, "min_count": 10**9, "max_strings": 10**9, "forget": 0},
        ngrams={"orders": 4, "dropout": 0.5, "shared_dropout": False, "mark_words": False},
        transitions={"dropout": 0.5, "shared_dropout": False}
        | {"full_dropout": True, "flat_softmax": True},
        training={"learning_rate": 0.001, "decay": False, "beta_2": 0.999, "clip_norm": 0}
        | {"max_epochs": 100},
    ),
    _variant(_STACK_TREE_LSTM, "stack-tree-lstm-no-pos", transitions={"tag_size": 0}),
    _variant(_STACK_TREE_LSTM, "stack-lstm", transitions={"composition": "recursive"}),
    _variant(_STACK_TREE_LSTM, "bilstm-composition", transitions={"composition": "bilstm"}),
    _variant(_STACK_TREE_LSTM, "rcnn-composition", transitions={"composition": "rcnn"}),
    _variant(_STACK_TREE_LSTM, "ngram-4", transitions={"composition": "none"}),
    _variant(_STACK_TREE_LSTM, "ngram-8", transitions={"composition": "none", "features": 8}),
)
PRESETS = {config.preset: config for config in _ALL}
