"""The side of tools/benchmark that runs `spacy` or `jieba`, in their own environment.

Each line of input is a job, `[mode, sentences]`; each line of output, its times in seconds.
"""

import json
import sys
import time
from collections.abc import Callable, Iterable


def load_peer(name: str) -> Callable[[list[str]], Iterable[object]]:
    if name == "jieba":
        import jieba

        jieba.setLogLevel("ERROR")
        return lambda sentences: map(jieba.lcut, sentences)
    import spacy

    nlp = spacy.load("zh_core_web_sm", disable=["ner"])
    return lambda sentences: nlp.pipe(sentences, batch_size=128)


analyse = load_peer(sys.argv[1])
for line in sys.stdin:
    mode, sentences = json.loads(line)
    times = []
    for job in [sentences] if mode == "together" else [[each] for each in sentences]:
        started = time.perf_counter()
        for _ in analyse(job):
            pass
        times.append(time.perf_counter() - started)
    print(json.dumps(times), flush=True)
