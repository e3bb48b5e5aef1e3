"""What every layer must do, and the two pieces of arithmetic that are written out by hand."""

import importlib
import json
import pkgutil

import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse import layers
from keras_zhparse.layers.bilstm import BiLSTM
from keras_zhparse.layers.lstm_cell import lstm_update
from keras_zhparse.models.config import TrainingConfig
from keras_zhparse.training.optimizer import Optimizer

LAYERS = [
    each
    for module in pkgutil.iter_modules(layers.__path__, f"{layers.__name__}.")
    for each in vars(importlib.import_module(module.name)).values()
    if isinstance(each, type) and issubclass(each, keras.Layer) and each.__module__ == module.name
]
# A new layer fails until it has a case: its arguments, none of them a default, how it is called on
# vectors [B, 5, 3] and lengths [B], and its output's shape.
CASES = {
    "Affine": (
        {"width": 3, "units": 4, "initializer": keras.initializers.RandomNormal(0, 0.7)},
        lambda layer, vectors, _: layer(vectors),
        (5, 4),
    ),
    "BiLSTM": ({"width": 3, "units": 2}, lambda layer, *both: layer(*both), (5, 4)),
    "KMaxPooling": ({"k": 2, "tolerance": 0.01}, lambda layer, vectors, _: layer(vectors), (2, 3)),
    "StackTreeLSTMCell": (
        {"units": 3},
        lambda layer, vectors, _: layer([vectors[:, at] for at in range(5)])[0],
        (3,),
    ),
    "WideConv1D": (
        {"filters": 4, "kernel_size": 2, "activation": "tanh"},
        lambda layer, vectors, _: layer(vectors),
        (6, 4),
    ),
}


def test_every_case_has_its_layer():
    assert {each.__name__ for each in LAYERS} == set(CASES)


@pytest.mark.parametrize("kind", LAYERS, ids=lambda kind: kind.__name__)
def test_a_layer_builds_serialises_trains_and_saves(kind, tmp_path):
    keras.utils.set_random_seed(0)
    arguments, call, shape = CASES[kind.__name__]
    layer = kind(**arguments, name="tested")
    given = keras.saving.serialize_keras_object(arguments | {"name": "tested"})
    assert layer.get_config().items() >= given.items()
    written = json.dumps(keras.saving.serialize_keras_object(layer))
    copy = keras.saving.deserialize_keras_object(json.loads(written))
    assert (type(copy), copy.get_config()) == (kind, layer.get_config())

    # The layer below learns only if gradients pass through the tested one.
    ids, lengths = keras.Input((5,), dtype="int32"), keras.Input((), dtype="int32")
    model = keras.Model([ids, lengths], call(layer, keras.layers.Embedding(10, 3)(ids), lengths))
    inputs = [np.arange(10, dtype="int32").reshape(2, 5), np.array([5, 3], "int32")]
    assert layer.built
    assert model(inputs).shape[1:] == shape
    assert tf.TensorShape(model.output_shape[1:]).is_compatible_with(shape)

    before, targets = model.get_weights(), np.ones((2, *shape), "float32")
    model.compile(keras.optimizers.SGD(0.1), "mse")
    first_loss = model.train_on_batch(inputs, targets)
    assert np.mean((model(inputs).numpy() - targets) ** 2) < first_loss
    assert not any(map(np.array_equal, before, model.get_weights()))

    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(loaded(inputs), model(inputs))


def unrolled(layer, steps):
    """One row [T, width] through plain operations, whose gradient TensorFlow derives."""
    halves = []
    for side, order in enumerate((1, -1)):
        h = c = tf.zeros([1, layer.units])
        states = []
        for step in tf.unstack(steps[:, None])[::order]:
            gates = step @ layer.kernels[side] + h @ layer.recurrent_kernels[side]
            h, c = lstm_update(gates + layer.biases[side], c)
            states.append(h)
        halves.append(tf.concat(states[::order], 0))
    return tf.concat(halves, 1)


@pytest.mark.parametrize("lengths", [[1], [6, 1, 3]])
def test_the_bilstms_gradient_equals_automatic_differentiation(lengths):
    random, layer = np.random.default_rng(0), BiLSTM(3, 4)
    layer.set_weights([random.normal(0, 0.7, each.shape) for each in layer.weights])
    inputs = tf.Variable(random.normal(size=(len(lengths), max(lengths), 3)), dtype=tf.float32)
    from_above = random.normal(size=(sum(lengths), 8)).astype("float32")

    def gradients(outputs):
        with tf.GradientTape() as tape:
            total = tf.reduce_sum(outputs(tf.identity(inputs)) * from_above)
        found = tape.gradient(total, [inputs, *(each.value for each in layer.weights)])
        return [tf.convert_to_tensor(each) for each in found]

    def by_hand(vectors):
        return layer(vectors, tf.constant(lengths))[tf.sequence_mask(lengths)]

    def automatic(vectors):
        return tf.concat([unrolled(layer, vectors[row, :n]) for row, n in enumerate(lengths)], 0)

    found = tf.function(gradients, autograph=False)(by_hand)
    for ours, expected in zip(found, gradients(automatic), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-5)


def descend(config, table, gradients):
    variable = tf.Variable(table, dtype=tf.float32)
    optimizer = Optimizer(config, [variable], [1.0])
    for step, gradient in enumerate(gradients, 1):
        optimizer.apply([gradient], tf.constant(0.1), tf.constant(float(step)))
    return variable.numpy()


@pytest.mark.parametrize(
    "settings", [{}, {"beta_2": 0.5, "l2": 0.3, "clip_norm": 0}, {"optimizer": "sgd", "l2": 0.3}]
)
def test_sparse_steps_equal_dense_ones_and_leave_unused_rows(settings):
    random, config = np.random.default_rng(0), TrainingConfig(**settings)
    table = random.normal(size=(5, 3)).astype("float32")
    # Row 2 is looked up twice, row 3 only by padding, and row 4 never.
    rows = tf.constant([2, 0, 1, 2, 3])
    values = random.normal(0, 3, (6, 5, 3)).astype("float32") * np.float32([[1]] * 4 + [[0]])
    slices = [tf.IndexedSlices(tf.constant(each), rows, tf.constant([5, 3])) for each in values]
    sparse = descend(config, table, slices)
    dense = descend(config, table, map(tf.convert_to_tensor, slices))
    np.testing.assert_allclose(sparse[:3], dense[:3], atol=1e-5)
    np.testing.assert_array_equal(sparse[3:], table[3:])


@pytest.mark.parametrize("beta_2", [0.5, 0.999])
def test_adam_follows_its_formula(beta_2):
    start, *gradients = np.random.default_rng(0).normal(0, 3, (7, 2, 3)).astype("float32")
    expected, mean, square = start, 0, 0
    for step, gradient in enumerate(gradients, 1):
        mean, square = 0.9 * mean + 0.1 * gradient, beta_2 * square + (1 - beta_2) * gradient**2
        expected = expected - 0.1 * mean / (1 - 0.9**step) / np.sqrt(square / (1 - beta_2**step))
    found = descend(TrainingConfig(beta_2=beta_2, clip_norm=0), start, map(tf.constant, gradients))
    np.testing.assert_allclose(found, expected, atol=1e-4)
