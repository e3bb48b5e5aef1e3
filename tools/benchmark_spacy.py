"""spaCy's side of tools/benchmark. It runs in spaCy's own environment.

Each line of input is a job, `[mode, sentences]`; each line of output, its times in seconds.
"""

import json
import sys
import time

import spacy

nlp = spacy.load("zh_core_web_sm", disable=["ner"])
for line in sys.stdin:
    mode, sentences = json.loads(line)
    times = []
    for job in [sentences] if mode == "together" else [[each] for each in sentences]:
        started = time.perf_counter()
        for _ in nlp.pipe(job, batch_size=128):
            pass
        times.append(time.perf_counter() - started)
    print(json.dumps(times), flush=True)
