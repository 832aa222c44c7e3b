"""The text of a PDF file. There is no OCR."""

import logging
from typing import IO, Any

from docsort.errors import DocsortError, import_extra

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it warns of every flaw that it mends


def read_pdf(file: IO[bytes], encoding: str | None) -> dict[str, Any]:
    pypdf = import_extra("pypdf", "documents")
    try:
        return {"text": "\n".join(page.extract_text() for page in pypdf.PdfReader(file).pages)}
    except pypdf.errors.FileNotDecryptedError:
        raise DocsortError("It is password-protected.") from None
    except pypdf.errors.DependencyError:
        import_extra("cryptography", "documents")
        raise
