import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_page_of_families_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "write_families.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run make docs"


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\(([\w/]+\.\w+)[)#]", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
