"""Run by test_twin.py. Prints a stand-in teacher's vectors, and the tables that start from them."""

import json
import sys
from types import SimpleNamespace as Parts

import torch
from recipe.twin.first_vectors import start_tables

torch.manual_seed(0)
strings, vectors = json.loads(sys.argv[1]), torch.randn(128, 5)
table = torch.zeros(len(strings) + 1, 3)
characters = torch.zeros(sum(len(each) == 1 for each in strings) + 1, 2)
teacher = Parts(encoder=Parts(width=5), encode=lambda points: Parts(vectors=vectors[points]))
student = Parts(
    strings=strings, embedding=Parts(table=table), encoder=Parts(character_table=characters)
)
start_tables(student, teacher)
print(json.dumps([each.tolist() for each in (vectors, table, characters)]))
