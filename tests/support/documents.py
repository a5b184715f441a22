"""Reading a report back from each of its formats."""

import io
from html.parser import HTMLParser

import docx
import pypdfium2
from docx.oxml.ns import qn


def pages(pdf):
    return [" ".join(p.get_textpage().get_text_range().split()) for p in pypdfium2.PdfDocument(pdf)]


def word_file(content):
    return docx.Document(io.BytesIO(content))


def word_paragraphs(content):
    """In reading order, with those in tables."""
    found = (own.text for own in word_file(content).element.body.iter(qn("w:p")))
    return [text for text in found if text]


def word_tables(content):
    return [[[c.text for c in row.cells] for row in t.rows] for t in word_file(content).tables]


class WebPage(HTMLParser):
    """`tags` has each tag with its attributes, `texts` the body's, and `tables` their cells."""

    def __init__(self, content):
        super().__init__()
        self.tags, self.texts, self.tables = [], [], []
        self.in_body = self.in_cell = False
        self.feed(content)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self.in_body |= tag == "body"
        self.in_cell = tag in ("th", "td")
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif self.in_cell:
            self.tables[-1][-1].append("")

    def handle_endtag(self, tag):
        self.in_cell = False

    def handle_data(self, data):
        if self.in_body and data.strip():
            self.texts.append(data)
        if self.in_cell:
            self.tables[-1][-1][-1] += data
