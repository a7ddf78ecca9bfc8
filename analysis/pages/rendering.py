"""Self-contained HTML pages from the templates beside this file. Users' text is escaped."""

import base64
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...data.files.atomic import PathLike, atomic_path

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["png_url"] = lambda png: (
    "data:image/png;base64," + base64.b64encode(png).decode()
)


def write_page(template: str, path: PathLike, /, **values: Any) -> None:
    page = _TEMPLATES.get_template(template).render(**values)
    with atomic_path(path) as temporary:
        temporary.write_text(page, encoding="utf-8")
