"""What a sentence-transformers folder says about how its model is to be run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docsort.errors import DocsortError
from docsort.representation.onnx_file import external_files
from docsort.representation.pooling import ACTIVATIONS, POOLINGS, Dense, Normalize, Pooling

SAFETENSORS = "model.safetensors"
ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
MODULES = "modules.json"
POOLING = "1_Pooling/config.json"

# These number their positions from just after the padding token's id.
_OFFSET_TYPES = ("roberta", "xlm-roberta", "camembert", "mpnet")
_BERT_TYPES = ("bert", "distilbert", *_OFFSET_TYPES)
# A bare ONNX export does not say what length it was trained on, and few were trained on more.
_EXPORT_LENGTH = 256
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


@dataclass(frozen=True)
class Architecture:
    """What the shapes of a BERT's weights do not tell."""

    heads: int
    layers: int
    epsilon: float


@dataclass(frozen=True)
class EncoderConfig:
    """Files are named from the model's folder. `architecture` is None for an ONNX file."""

    weights: str
    tokenizer: str
    max_length: int
    pooling: Pooling
    architecture: Architecture | None = None
    first_position: int = 0
    prompt: str = ""
    lower_case: bool = False
    strip: bool = True
    steps: tuple[Dense | Normalize, ...] = ()
    width: int | None = None

    def files(self, folder: Path) -> list[Path]:
        """Every file that the vectors depend on, apart from those read into this object."""
        weights = folder / self.weights
        external = [] if self.architecture else external_files(weights)
        dense = [folder / step.weights for step in self.steps if isinstance(step, Dense)]
        return [weights, *map(weights.parent.joinpath, external), folder / self.tokenizer, *dense]


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn any failure to read a model's files into an error that names the model."""
    try:
        yield
    except (DocsortError, MemoryError):
        raise
    except Exception as error:  # ONNX Runtime and tokenizers raise plain exceptions.
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DocsortError(f"Cannot use the encoder {name!r}: {cause}") from error


def read_json(path: Path) -> Any:
    """The file's content, or nothing if there is no such file."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise ValueError(f"{path} is not valid JSON ({error}).") from error


def read_modules(folder: Path) -> list[tuple[str, Path]]:
    """The kind and the folder of each step from tokens to a vector."""
    listed = read_json(folder / MODULES)
    modules = [
        (_short_name(module["type"], "sentence_transformers."), Path(module["path"]))
        for module in listed
    ]
    if any(path.is_absolute() or ".." in path.parts for _, path in modules):
        raise ValueError(f"{MODULES} points outside the model's folder.")
    return modules or [("Transformer", Path()), ("Pooling", Path(POOLING).parent)]


def obstacle_to_building(config: dict[str, Any]) -> str | None:
    """Why safetensors weights with this config.json cannot be run, if they cannot."""
    refusal = "its {} {!r} is supported only in a model exported to ONNX."
    if config.get("model_type") not in _BERT_TYPES:
        return refusal.format("model_type", config.get("model_type"))
    usual = {
        "hidden_act": "gelu",
        "activation": "gelu",
        "position_embedding_type": "absolute",
        "is_decoder": False,
        "auto_map": None,  # The model has code of its own, which is never run.
        "quantization_config": None,
    }
    unusual = (key for key, value in usual.items() if config.get(key, value) != value)
    return next((refusal.format(key, config[key]) for key in unusual), None)


def read_config(folder: Path) -> EncoderConfig:
    """Raises FileNotFoundError if a part is missing, and ValueError if one cannot be honoured."""
    modules = read_modules(folder)
    kinds = [kind for kind, _ in modules]
    for place, kind in enumerate(kinds):
        if kind not in (("Transformer",), ("Pooling",), ("Dense", "Normalize"))[min(place, 2)]:
            raise ValueError(f"its module {kind} is not supported in place {place + 1}.")
    if len(modules) < 2:
        raise ValueError(f"its {MODULES} has no Pooling module.")
    (_, root), (_, pooling) = modules[:2]
    network = read_json(folder / root / "config.json")
    own = read_json(folder / root / "sentence_bert_config.json")
    shared = read_json(folder / "config_sentence_transformers.json")
    weights = _choose_weights(folder, root, network)
    is_built = weights.endswith(SAFETENSORS)
    has_modules = (folder / MODULES).is_file()
    if has_modules:
        _first_file(folder, pooling / "config.json")

    has_offset = network.get("model_type") in _OFFSET_TYPES
    first_position = network.get("pad_token_id", 1) + 1 if has_offset else 0
    max_length = own.get("max_seq_length") or min(
        read_json(folder / root / "tokenizer_config.json").get("model_max_length") or 512,
        network.get("max_position_embeddings", 512) if has_modules or is_built else _EXPORT_LENGTH,
    )
    if positions := network.get("max_position_embeddings"):
        max_length = min(max_length, positions - first_position)
    prompt_name = shared.get("default_prompt_name")
    return EncoderConfig(
        weights=weights,
        tokenizer=_first_file(folder, root / TOKENIZER),
        max_length=int(max_length),
        pooling=_pooling(read_json(folder / pooling / "config.json")),
        architecture=_architecture(network) if is_built else None,
        first_position=first_position,
        prompt=shared["prompts"][prompt_name] if prompt_name else "",
        lower_case=bool(own.get("do_lower_case")),
        steps=tuple(
            _dense(folder, path) if kind == "Dense" else Normalize() for kind, path in modules[2:]
        ),
        width=shared.get("truncate_dim"),
    )


def read_version_1_config(folder: Path) -> EncoderConfig:
    """How the model was run for the weights in a version 1 model file: by one setting only."""
    first_token = read_json(folder / POOLING).get("pooling_mode_cls_token")
    return EncoderConfig(
        weights=_first_file(folder, *map(Path, ONNX_FILES)),
        tokenizer=_first_file(folder, Path(TOKENIZER)),
        max_length=_EXPORT_LENGTH,
        pooling=Pooling(("cls" if first_token else "mean",)),
        strip=False,
    )


def _first_file(folder: Path, *candidates: Path) -> str:
    names = [candidate.as_posix() for candidate in candidates]
    for name in names:
        if (folder / name).is_file():
            return name
    raise FileNotFoundError(f"it has no {' or '.join(names)}.")


def _choose_weights(folder: Path, root: Path, network: dict[str, Any]) -> str:
    """Safetensors come first, because the graph built from them runs in batches."""
    exports = [root / file for file in ONNX_FILES]
    obstacle = obstacle_to_building(network)
    if not obstacle or not (folder / root / SAFETENSORS).is_file():
        return _first_file(folder, root / SAFETENSORS, *exports)
    if not any((folder / file).is_file() for file in exports):
        raise ValueError(obstacle)
    return _first_file(folder, *exports)


def _short_name(dotted: str, package: str) -> str:
    """A class's name if it comes from `package`. Another package's class is another thing."""
    return dotted.rpartition(".")[2] if dotted.startswith(package) else dotted


def _architecture(network: dict[str, Any]) -> Architecture:
    return Architecture(
        heads=network.get("n_heads") or network["num_attention_heads"],
        layers=network.get("n_layers") or network["num_hidden_layers"],
        epsilon=network.get("layer_norm_eps", 1e-12),
    )


def _pooling(config: dict[str, Any]) -> Pooling:
    flags = [key for key, on in config.items() if key.startswith("pooling_mode_") and on]
    flagged = [mode for flag, mode in _POOLING_FLAGS.items() if flag in flags]
    flagged += [flag for flag in flags if flag not in _POOLING_FLAGS]
    named = config.get("pooling_mode") or flagged or "mean"
    modes = (named,) if isinstance(named, str) else tuple(named)
    for mode in modes:
        if mode not in POOLINGS:
            raise ValueError(f"its pooling mode {mode!r} is not supported.")
    return Pooling(modes, config.get("include_prompt", True))


def _dense(folder: Path, path: Path) -> Dense:
    config = read_json(folder / _first_file(folder, path / "config.json"))
    activation = _short_name(config.get("activation_function", "Tanh"), "torch.")
    if activation not in ACTIVATIONS:
        raise ValueError(f"its Dense module's activation {activation} is not supported.")
    if config.get("use_residual"):
        raise ValueError("its Dense module's use_residual is not supported.")
    return Dense(_first_file(folder, path / SAFETENSORS), activation)
