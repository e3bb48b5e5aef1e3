"""What all four functions need of a document: folded text, and the checks of what it holds."""

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError
from keras_zhparse.text.fold_table import foldings

AMOUNT_LABELS = ("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY")


def fold(text: str) -> str:
    """One script, width and case. Offsets stay as they were."""
    return text.translate(foldings())


def word_set(words: str) -> frozenset[str]:
    return frozenset(fold(words).split())


def require(document: Document, function: str, task: str = "words") -> None:
    if not isinstance(document, Document):
        raise ZhparseError(
            f"{function} takes a Document, from a parser or from `Document.from_dict`, "
            f"not {type(document).__name__}"
        )
    what, lacking = "", False
    firsts = [sentence.words[0] for sentence in document.sentences if sentence.words]
    if task == "ner":
        what, lacking = "entities", any(each.entities is None for each in document.sentences)
    elif task == "tags":
        what, lacking = "universal tags", any(word.upos is None for word in firsts)
    elif task == "dep":
        what = "dependency trees with universal tags and relations"
        lacking = any(None in (word.head, word.deprel, word.upos) for word in firsts)
    if lacking:
        raise ZhparseError(
            f"{function} needs {what}, which this document lacks; "
            f"parse with a model and tasks that include {task!r}"
        )
