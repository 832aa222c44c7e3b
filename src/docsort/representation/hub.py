"""Find a model's files in Hugging Face's cache, and download them when they are not there."""

import logging
import os
import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from docsort.errors import DocsortError
from docsort.progress import logger, stage
from docsort.representation.encoder_config import (
    MODULES,
    ONNX_FILES,
    POOLING,
    SAFETENSORS,
    TOKENIZER,
    obstacle_to_building,
    read_config,
    read_json,
    read_modules,
    read_version_1_config,
)
from docsort.representation.onnx_file import external_files

# Seconds for the Hub's first answer. Starting its client may use up to half of them.
_SHORT_WAIT, _LONG_WAIT = 2.6, 20.0
_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_SETTINGS = ("config.json", "sentence_bert_config.json", "tokenizer_config.json", TOKENIZER)
_BAR_STEPS = 10

_downloads_allowed: ContextVar[bool] = ContextVar("downloads_allowed", default=True)
_failures: dict[str | None, str] = {}


class DownloadError(DocsortError):
    """The model is not on this machine, and could not be fetched."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.name, self.cause = name, cause

    def __str__(self) -> str:
        return (
            f"Found no encoder at {self.name!r}: it is not a folder, and it could not be "
            f"downloaded, because {self.cause}. Check the name, run `docsort fetch {self.name}` "
            "when online, or give a folder that holds the model."
        )


@contextmanager
def no_downloads() -> Iterator[None]:
    """Inside the block, use only the encoders that are already on this machine."""
    token = _downloads_allowed.set(False)
    try:
        yield
    finally:
        _downloads_allowed.reset(token)


def hub_cache() -> Path:
    """Where huggingface_hub keeps models. Asking it would add a third of a second to each run."""
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = os.environ.get("HF_HOME") or f"{caches}/huggingface"
    chosen = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE")
    return Path(os.path.expandvars(chosen or f"{home}/hub")).expanduser().absolute()


def cached_snapshot(name: str, revision: str | None, version_1: bool = False) -> Path | None:
    """The folder of a model that has been downloaded whole. Makes no request."""
    if not _NAME.fullmatch(name):
        raise DocsortError(
            f"Found no encoder at {name!r}: it is neither a folder nor a Hugging Face name."
        )
    if revision is None and (newest := repository(name) / "refs/main").is_file():
        revision = newest.read_text().strip()
    # A download for a saved model's revision leaves no note of which one is the newest.
    folders = sorted(repository(name).glob(f"snapshots/{revision or '*'}"))
    return next((folder for folder in folders if _is_whole(folder, version_1)), None)


def _is_whole(folder: Path, version_1: bool) -> bool:
    try:
        config = (read_version_1_config if version_1 else read_config)(folder)
    except FileNotFoundError:
        return False
    # Other programs fetch weights without the files that say how to pool them.
    may_have_modules = config.architecture is not None or (folder / POOLING).exists()
    is_settled = (folder / MODULES).exists() or _absence_mark(folder).exists()
    return (version_1 or is_settled or not may_have_modules) and all(
        map(Path.exists, config.files(folder))
    )


def download(name: str, revision: str | None, version_1: bool = False, wait: bool = True) -> Path:
    """Fetch the files that running the model needs.

    Without `wait`, a Hub that is slow to answer, or has failed this process before, is given up.
    """
    if not _downloads_allowed.get():
        raise DownloadError(name, "downloads are turned off here")
    if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
        raise DownloadError(name, "HF_HUB_OFFLINE is set")
    if not wait and (cause := _failures.get(_endpoint())):
        raise DownloadError(name, cause)
    try:
        return _download(name, revision, version_1, _LONG_WAIT if wait else _SHORT_WAIT)
    except DownloadError as error:
        if not wait:
            _failures[_endpoint()] = error.cause
        raise


def _download(name: str, revision: str | None, version_1: bool, patience: float) -> Path:
    commit, listed = _listing(name, revision, patience)
    folder = repository(name) / "snapshots" / commit

    def fetch(*files: str | Path) -> None:
        for file in (Path(file).as_posix() for file in files):
            if file in listed and not (folder / file).is_file():
                _fetch(name, commit, file)

    if version_1:
        root, candidates = Path(), list(ONNX_FILES)
        fetch(POOLING, TOKENIZER)
    else:
        fetch(MODULES, "config_sentence_transformers.json")
        (_, root), *later = read_modules(folder)
        fetch(*(path / file for _, path in later for file in ("config.json", SAFETENSORS)))
        fetch(*(root / file for file in _SETTINGS))
        candidates = [(root / file).as_posix() for file in (SAFETENSORS, *ONNX_FILES)]
        if obstacle := obstacle_to_building(read_json(folder / root / "config.json")):
            is_listed = candidates.pop(0) in listed
            if is_listed and listed.isdisjoint(candidates):
                raise ValueError(obstacle)
        if MODULES not in listed:
            _absence_mark(folder).parent.mkdir(parents=True, exist_ok=True)
            _absence_mark(folder).touch()
    # The weights come last, so that an interrupted download never looks whole.
    if weights := next((file for file in candidates if file in listed), None):
        fetch(weights)
        if weights.endswith(".onnx"):
            fetch(*map(Path(weights).parent.joinpath, external_files(folder / weights)))
    if revision is None:
        (repository(name) / "refs").mkdir(parents=True, exist_ok=True)
        (repository(name) / "refs/main").write_text(commit)
    return folder


def repository(name: str) -> Path:
    """The folder in the cache that holds every downloaded revision of a model."""
    return hub_cache() / f"models--{name.replace('/', '--')}"


def _absence_mark(snapshot: Path) -> Path:
    """The cache's own way to note that a revision has no modules.json."""
    return snapshot.parents[1] / ".no_exist" / snapshot.name / MODULES


def _listing(name: str, revision: str | None, patience: float) -> tuple[str, set[str]]:
    """The commit and its files. It is asked on a thread, as no timeout covers a stalled DNS."""
    started = time.monotonic()
    from huggingface_hub import HfApi, get_session

    get_session()
    patience -= min(time.monotonic() - started, patience / 2)
    answer: Future[Any] = Future()

    def ask() -> None:
        try:
            answer.set_result(
                HfApi(_endpoint()).model_info(name, revision=revision, timeout=patience)
            )
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        info = answer.result(patience)
    except Exception as error:  # Their classes depend on the HTTP client that the Hub's uses.
        raise DownloadError(name, _cause(error)) from error
    return info.sha, {sibling.rfilename for sibling in info.siblings}


def _endpoint() -> str | None:
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None


def _cause(error: Exception) -> str:
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"Hugging Face answered with status {status}"
    if isinstance(error, OSError) and error.strerror:
        return f"of an error ({error.strerror})"
    return "Hugging Face could not be reached"


def _fetch(name: str, commit: str, file: str) -> None:
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(
            name,
            file,
            revision=commit,
            cache_dir=hub_cache(),
            endpoint=_endpoint(),
            library_name="docsort",
            tqdm_class=_progress_bar(name, shown=not file.endswith(".json")),
        )
    except Exception as error:
        raise DownloadError(name, _cause(error)) from error


def _progress_bar(name: str, shown: bool) -> Any:
    """A bar that is drawn through the stages where those are shown, and by itself elsewhere."""
    from huggingface_hub.utils import tqdm

    as_stages = logger.isEnabledFor(logging.INFO)

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            self.size = options.get("total") or 0
            self.done = self.written = self.received = options.get("initial") or 0
            self.filled = -1
            options |= {"desc": f"Downloading {name}", "disable": as_stages or not shown}
            super().__init__(*arguments, **options)
            self.advance()

        def update(self, n: Any = 1) -> None:
            self.written += n
            self.advance()

        # Xet downloads count received bytes apart, and draw two bars unless these two exist.
        def update_transfer(self, n: int) -> None:
            self.received += n
            self.advance()

        def set_transfer_postfix_str(self, *arguments: Any, **options: Any) -> None:
            pass

        def advance(self) -> None:
            before, self.done = self.done, min(max(self.written, self.received), self.size)
            super().update(self.done - before)
            filled = int(_BAR_STEPS * self.done // max(self.size, 1))
            if shown and filled != self.filled:
                self.filled, bar = filled, ("#" * filled).ljust(_BAR_STEPS, "-")
                stage(f"Downloading {name} ({self.size / 1e6:,.0f} MB, first use only) [{bar}]")

    return Bar
