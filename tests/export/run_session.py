"""Takes an export's folder, reads [[signature, rows], …] as JSON, and prints the outputs."""

import json
import sys

from tests.export.stand_in import Servable

servable = Servable(sys.argv[1])
answers = [servable.run(name, rows) for name, rows in json.load(sys.stdin)]
assert "keras_zhparse" not in sys.modules
lists = [{name: values.tolist() for name, values in each.items()} for each in answers]
json.dump(lists, sys.stdout, default=bytes.decode)
