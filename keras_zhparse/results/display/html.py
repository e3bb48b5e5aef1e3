"""A self-contained page: PAGE_START, a fragment for each Document, then PAGE_END."""

from html import escape

from keras_zhparse.results.display import svg
from keras_zhparse.results.display.common import printable
from keras_zhparse.results.sentence import ParsedText

PAGE_START = """\
<!DOCTYPE html>
<html lang="zh">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>zhparse</title>
<style>body { margin: 16px 24px; font-family: system-ui, sans-serif }</style>
</head>
<body>
"""
PAGE_END = "</body>\n</html>\n"


def fragment(document: ParsedText) -> str:
    """Each sentence's text and drawing. It carries its own styles, so it also stands alone."""
    # The classes stop Jupyter from typesetting text between dollar signs.
    return "".join(
        '<div lang="zh" class="zhparse tex2jax_ignore mathjax_ignore" style="margin:0 0 28px">'
        '<p style="margin:0 0 8px;font-size:16px;overflow-wrap:anywhere">'
        f"{escape(printable(sentence.text))}</p>"
        f'<div style="overflow-x:auto">{svg.draw(sentence)}</div></div>\n'
        for sentence in document.sentences
    )
