"""A result as Jupyter shows it."""

from html import escape

from docsort.errors import DocsortError
from docsort.report.write import Reportable, fitted_page

_MAX_BYTES = 2_000_000  # The notebook file keeps every output.
_STYLE = "width: 100%; height: 640px; border: 1px solid #8884; border-radius: 8px"


def notebook_html(result: Reportable) -> str:
    """A smaller report in a sandboxed frame, then plain text for viewers that drop frames."""
    plain = f"<details><summary>As text</summary><pre>{escape(repr(result))}</pre></details>"
    try:
        page = fitted_page(result, _MAX_BYTES)[0].decode()
    except DocsortError as error:
        return f"<p>{escape(str(error))}</p>{plain}"
    # Single quotes around the attribute spare the JSON's many double ones from escaping.
    quoted = escape(page, quote=False).replace("'", "&#39;")
    frame = f'<iframe title="docsort report" sandbox="allow-scripts" style="{_STYLE}"'
    return f"{frame} srcdoc='{quoted}'></iframe>{plain}"
