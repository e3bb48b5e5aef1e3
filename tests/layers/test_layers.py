import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.layers import KMaxPooling, StackTreeLSTMCell, WideConv1D
from keras_zhparse.layers.bilstm import BiLSTM
from keras_zhparse.layers.lstm_inference import FEW_ROWS
from tests import reference


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("size", [1, 2, 5])
def test_wide_convolution_ignores_masked_steps(size, random):
    inputs = random.normal(size=(3, 4, 2)).astype("float32")
    lengths = [4, 1, 3]
    layer = WideConv1D(3, size, "tanh")
    layer.build(inputs.shape)
    kernel, bias = random.normal(size=(size, 2, 3)), random.normal(size=3)
    layer.set_weights([kernel, bias])
    mask = tf.sequence_mask(lengths)
    outputs, new_mask = layer(inputs, mask=mask), layer.compute_mask(inputs, mask)
    for row, length in enumerate(lengths):
        expected = np.tanh(reference.wide_conv(inputs[row, :length], kernel, bias))
        np.testing.assert_allclose(outputs[row][new_mask[row]], expected, atol=1e-5)


@pytest.mark.parametrize("time", [1, 3, 7, 20])
@pytest.mark.parametrize("masked", [False, True])
def test_k_max_keeps_order_with_ties_and_short_rows(time, masked, random):
    inputs = random.integers(-4, 3, (6, time, 5)).astype("float32")
    mask = random.random((6, time)) < 0.7 if masked else np.ones((6, time), bool)
    outputs = KMaxPooling(3)(inputs, mask=tf.constant(mask) if masked else None)
    for row in range(6):
        np.testing.assert_array_equal(outputs[row], reference.k_max(inputs[row][mask[row]], 3))
    noisy = inputs + random.uniform(-0.01, 0.01, inputs.shape).astype("float32")
    tolerant = KMaxPooling(3, tolerance=0.1)(noisy, mask=tf.constant(mask) if masked else None)
    np.testing.assert_allclose(tolerant, outputs, atol=0.011)


@pytest.mark.parametrize("time", [5, 20])
def test_k_max_sends_each_gradient_to_the_step_it_chose(time, random):
    inputs = tf.constant(random.normal(size=(1, time, 1)), tf.float32)
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        total = tf.reduce_sum(KMaxPooling(3)(inputs)[0, :, 0] * [1.0, 2.0, 3.0])
    expected = np.zeros(time)
    expected[np.sort(np.argsort(inputs[0, :, 0])[-3:])] = [1, 2, 3]
    np.testing.assert_array_equal(tape.gradient(total, inputs)[0, :, 0], expected)


def test_stack_tree_cell_follows_equations_1_to_3(random):
    inputs = h_head, c_head, h_dep, c_dep, h_previous = list(random.normal(size=(5, 2, 4)))
    cell = StackTreeLSTMCell(4)
    cell.build()
    kernel, bias = random.normal(size=(12, 20)), random.normal(size=20)
    cell.set_weights([kernel, bias])
    *gates, candidate = np.split(np.hstack([h_head, h_dep, h_previous]) @ kernel + bias, 5, 1)
    i, f_head, f_dep, o = map(reference.sigmoid, gates)
    c = f_head * c_head + f_dep * c_dep + i * np.tanh(candidate)
    np.testing.assert_allclose(cell(inputs), [o * np.tanh(c), c], atol=1e-5)


def test_bilstm_equals_keras(random):
    inputs, lengths = random.normal(size=(2, 5, 3)).astype("float32"), tf.constant([5, 2])
    ours = BiLSTM(3, 4)
    theirs = keras.layers.Bidirectional(keras.layers.LSTM(4, return_sequences=True))
    theirs.build(inputs.shape)
    gate_order = np.arange(16).reshape(4, 4)[[0, 1, 3, 2]].ravel()
    for side, layer in enumerate([theirs.forward_layer, theirs.backward_layer]):
        kernels = [each[side].numpy() for each in (ours.kernels, ours.recurrent_kernels)]
        layer.set_weights([*(k[:, gate_order] for k in kernels), layer.get_weights()[2]])
    mask = tf.sequence_mask(lengths)
    expected = theirs(inputs, mask=mask)[mask]
    np.testing.assert_allclose(ours(inputs, lengths)[mask], expected, atol=1e-5)


def test_the_bilstms_written_gradient_equals_finite_differences(random):
    layer, lengths = BiLSTM(2, 3), tf.constant([2, 4, 1])
    mask = tf.sequence_mask(lengths)
    inputs = tf.constant(random.normal(size=(3, 4, 2)), tf.float32)
    run = tf.function(lambda inputs: layer(inputs, lengths)[mask], autograph=False)
    written, measured = tf.test.compute_gradient(run, [inputs], delta=0.01)
    np.testing.assert_allclose(written[0], measured[0], atol=1e-3)


@pytest.mark.parametrize("rows", [1, FEW_ROWS, FEW_ROWS + 1])
def test_both_forms_of_inference_equal_the_bilstm_that_trains(rows, random):
    layer = BiLSTM(3, 4)
    layer.set_weights([random.normal(size=each.shape) for each in layer.weights])
    inputs = tf.constant(random.normal(size=(rows, 7, 3)), tf.float32)
    lengths = tf.constant([6, *random.integers(0, 7, rows - 1)], tf.int32)
    mask = tf.sequence_mask(lengths, 7)
    found = layer.infer(inputs, lengths)
    assert np.isfinite(found).all()
    np.testing.assert_allclose(found[mask], layer(inputs, lengths)[mask], atol=1e-5)


def test_public_layers_train_save_and_pass_masks_on(tmp_path):
    ids = keras.Input((None,), dtype="int32")
    embedded = keras.layers.Embedding(5, 4, mask_zero=True)(ids)
    pooled = KMaxPooling(5)(WideConv1D(4, 3, "relu")(embedded))
    h, _ = StackTreeLSTMCell(4)([pooled[:, at] for at in range(5)])
    model = keras.Model(ids, h)
    model.compile("sgd", "mse")
    padded = np.array([[1, 2, 3, 4, 0, 0]])
    first, *_, last = model.fit(padded, np.ones((1, 4)), epochs=3, verbose=0).history["loss"]
    assert last < first
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_allclose(loaded(padded), model(padded[:, :4]), atol=1e-6)


@pytest.mark.parametrize("make", [KMaxPooling, StackTreeLSTMCell, lambda n: WideConv1D(1, n)])
def test_sizes_must_be_positive(make):
    with pytest.raises(ValueError, match="positive"):
        make(0)
