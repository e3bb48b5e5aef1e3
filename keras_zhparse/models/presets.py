"""Named configurations of the shared parts."""

from keras_zhparse.models.config import (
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
)

_ALL = (
    Config(
        "kmcnn",
        EmbeddingConfig(size=50, longest=1),
        TrainingConfig(l2=1e-4, batch_characters=500, max_epochs=15, patience=5),
        kmcnn=KmcnnConfig(),
    ),
    Config(
        "stack-tree-lstm",
        EmbeddingConfig(size=200),
        TrainingConfig(l2=1e-6, max_epochs=20, patience=6),
        ngrams=NgramConfig(),
        transitions=TransitionConfig(),
    ),
    Config(
        "joint",
        EmbeddingConfig(bigrams=True),
        TrainingConfig(learning_rate=0.003, vary_endings=0.15),
        convolutions=ConvolutionConfig(),
        graph=GraphConfig(),
        spans=SpanConfig(),
    ),
    Config(
        "joint-bert",
        EmbeddingConfig(size=32, forget=0.3),
        TrainingConfig(max_epochs=20, vary_endings=0.0),
        bert=BertConfig(),
        graph=GraphConfig(units=256, arc_size=256, label_size=192, dropout=0.3),
        spans=SpanConfig(size=128),
    ),
)
PRESETS = {config.preset: config for config in _ALL}
