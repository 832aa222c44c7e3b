"""A term-document matrix in Matrix Market format, with its terms in a file beside it."""

from pathlib import Path

from scipy import sparse

from docsort.errors import DocsortError
from docsort.files.atomic import atomic_path


def terms_file(path: Path) -> Path:
    if path.suffix.lower() != ".mtx":
        raise DocsortError(f"Cannot write {path}: a matrix goes in a .mtx file.")
    return path.with_suffix(".terms.txt")


def write_matrix(matrix: sparse.csr_matrix, terms: list[str], path: Path) -> None:
    """Rows are documents in input order; line n of the terms file names column n."""
    from scipy.io import mmwrite

    with atomic_path(path) as entries, atomic_path(terms_file(path)) as names:
        with entries.open("wb") as stream:
            mmwrite(stream, matrix.sorted_indices(), symmetry="general")
        names.write_text("".join(f"{term}\n" for term in terms), "utf-8")
