import re
import textwrap
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]
PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])


def test_the_examples_are_quoted_as_they_stand():
    docs = "\n".join(page.read_text() for page in PAGES)
    quotes = re.findall(r"<!-- (\S+) -->\n```python\n(.*?)```", docs, re.S)
    examples = [*PROJECT.glob("dags/*.py"), *PROJECT.glob("plugins/*.py")]
    assert {PROJECT / file for file, _ in quotes} == set(examples)
    for file, quote in quotes:
        source = (PROJECT / file).read_text()
        assert quote in source or textwrap.indent(quote, "    ") in source, quote


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
