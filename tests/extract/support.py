"""Documents with chosen entities and trees, so that the rules are tested apart from any model."""

from keras_zhparse.document import Document, Phrase, Sentence, Word


def with_entities(text, spans):
    """Each character is a word. `spans` holds (label, start, end)."""
    words = tuple(Word(at + 1, mark, at, at + 1) for at, mark in enumerate(text))
    entities = tuple(
        Phrase(label, text[start:end], start, end, words[start:end]) for label, start, end in spans
    )
    return Document(text, (Sentence(text, 0, len(text), words, entities=entities),))


def with_tree(line):
    """Each word is text/UPOS/head/relation."""
    words, start = [], 0
    for number, each in enumerate(line.split(), 1):
        text, upos, head, relation = each.split("/")
        words.append(Word(number, text, start, start + len(text), upos, None, int(head), relation))
        start += len(text)
    text = "".join(word.text for word in words)
    return Document(text, (Sentence(text, 0, len(text), tuple(words)),))
