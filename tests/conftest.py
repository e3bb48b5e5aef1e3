from functools import cache
from types import SimpleNamespace

import pytest

from keras_zhparse.cli.startup import start_tensorflow

start_tensorflow()

import tensorflow as tf  # noqa: E402

from keras_zhparse.models.storage import save_network  # noqa: E402
from keras_zhparse.parsing import graphs, loading  # noqa: E402
from keras_zhparse.parsing.local import Parser  # noqa: E402
from tests import tiny  # noqa: E402

# Two devices for the MirroredStrategy test; this must precede TensorFlow's first operation.
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
# Optimising a tiny model's graph takes longer than running it. Loaded parsers, exports and
# commands in other processes are still optimised.
tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no worker is left with one at the end."""
    order = {"tools": 0, "export": 1, "training": 1}
    items.sort(key=lambda item: order.get(item.path.parent.name, 2))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ZHPARSE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def untraced(monkeypatch):
    """Parsers run their function op by op. For a few sentences, that is quicker than tracing."""
    traceable = graphs.graph_function

    def graph_function(*arguments):
        function, traits = traceable(*arguments)
        return SimpleNamespace(get_concrete_function=lambda: function.python_function), traits

    monkeypatch.setattr(graphs, "graph_function", graph_function)
    monkeypatch.setattr(loading, "can_freeze", lambda: False)


@pytest.fixture(scope="session")
def bert_folder(tmp_path_factory):
    return tiny.write_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def networks(bert_folder):
    """Untrained networks by name, built on first use."""
    return cache(lambda name: tiny.untrained(tiny.config(name, bert_folder)))


@pytest.fixture(scope="session")
def parsers(networks):
    return cache(lambda name: Parser(networks(name), user_dict=tiny.USER_DICT))


@pytest.fixture(scope="session")
def model_folders(networks, tmp_path_factory):
    @cache
    def saved(name):
        folder = tmp_path_factory.mktemp(name)
        save_network(networks(name), folder, {})
        return folder

    return saved
