"""A pretrained encoder's files come from a folder, or from the Hugging Face hub."""

import os
from hashlib import file_digest
from pathlib import Path
from typing import Any

from edufair_core.errors import InputError, quoted
from edufair_core.modelling.encoders.contract import need_deep
from edufair_core.vocabulary import ENCODERS, TFIDF

LIST_VARIABLE = "EDUFAIR_ENCODERS"

_SETTINGS = ["config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]
_SETTINGS += ["added_tokens.json", "vocab.txt", "vocab.json", "merges.txt", "s*.model"]
# The second kind is a pickle, of which transformers reads the tensors and runs nothing.
_WEIGHTS = ("model*.safetensors*", "pytorch_model*.bin*")


def full_name(name: str) -> str:
    """Return the full name of an encoder on offer, which may go by the last part of it."""
    return next((full for full in ENCODERS if full.endswith(f"/{name}")), name)


def operators_list() -> list[str] | None:
    """Return the only pretrained encoders that may be named, or None if any may."""
    if (listed := os.environ.get(LIST_VARIABLE)) is None:
        return None
    names = (full_name(name.strip()) for name in listed.split(","))
    return [name for name in dict.fromkeys(names) if name not in ("", TFIDF)]


def keep_to_a_list() -> None:
    """Allow only the usual encoders, unless the server's operator has set a list.

    This is for a server that others use. The list is kept in the environment, so that it holds in
    child processes too.
    """
    os.environ.setdefault(LIST_VARIABLE, ",".join(ENCODERS))


def _permitted_revision(name: str, revision: str | None) -> str | None:
    """Return the revision to use. An unlisted name is refused before any look at disk or hub."""
    if (listed := operators_list()) is None:
        return revision
    folders = [str(Path(entry).resolve()) for entry in listed if _is_folder(entry)]
    if full_name(name) not in (*listed, *folders):
        raise InputError(
            f'The encoder "{name}" is not on this server\'s list. Use {quoted([TFIDF, *listed])}, '
            f"or ask whoever runs the server to add it to {LIST_VARIABLE}."
        )
    # Anyone can propose a revision on the hub. A saved model still checks the weights' fingerprint.
    return None


def download_notice(name: str, revision: str | None = None) -> str | None:
    """Return a sentence about what `folder_of` would download, or None if it needs nothing."""
    revision = _permitted_revision(name, revision)
    if _on_disk(name, revision):
        return None
    size = sum(file.file_size or 0 for file in _fetch(name, revision, True) if file.will_download)
    return (
        f'The encoder "{full_name(name)}" ({size / 1e6:,.0f} MB) will be downloaded from Hugging '
        "Face and kept on the machine that runs EduFair. No student's text is sent."
    )


def is_here(name: str) -> bool:
    return _on_disk(name, _permitted_revision(name, None)) is not None


def folder_of(name: str, revision: str | None = None) -> Path:
    """Return the folder with the encoder's files, which are downloaded if they are not here."""
    revision = _permitted_revision(name, revision)
    return _on_disk(name, revision) or Path(_fetch(name, revision, False))


def revision_of(name: str) -> str | None:
    return None if _is_folder(name) else folder_of(name).name


def fingerprint(folder: Path) -> str:
    """Return a digest of the weights, by which a saved model knows those it was trained with."""
    digests = []
    for path in _weights(folder):
        with path.open("rb") as file:
            digests.append(file_digest(file, "sha256").hexdigest()[:16])
    return "-".join(digests)


def _is_folder(name: str) -> bool:
    return os.path.isdir(name)  # noqa: PTH112 (Path raises on a name that is too long)


def _weights(folder: Path) -> list[Path]:
    return next(filter(None, (sorted(folder.glob(kind)) for kind in _WEIGHTS)), [])


def _client() -> Any:
    need_deep("A pretrained encoder")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    import huggingface_hub

    return huggingface_hub


def _on_disk(name: str, revision: str | None) -> Path | None:
    """Return the encoder's folder if it is here, without asking anything of the network."""
    hub = _client()
    if _is_folder(name):
        if not _weights(Path(name)):
            raise InputError(f'The folder "{name}" holds no encoder: model.safetensors is missing.')
        return Path(name)
    try:
        folder = hub.snapshot_download(
            full_name(name), revision=revision, allow_patterns=_SETTINGS, local_files_only=True
        )
    except (OSError, ValueError):
        return None
    return Path(folder) if _weights(Path(folder)) else None


def _fetch(name: str, revision: str | None, dry_run: bool) -> Any:
    hub, repository = _client(), full_name(name)
    try:
        files = hub.list_repo_files(repository, revision=revision)
        safe = any(file.startswith("model") and ".safetensors" in file for file in files)
        wanted = [*_SETTINGS, _WEIGHTS[0 if safe else 1]]
        return hub.snapshot_download(
            repository, revision=revision, allow_patterns=wanted, dry_run=dry_run
        )
    except (OSError, ValueError, hub.errors.HTTPError) as error:
        raise InputError(
            f'The encoder "{name}" is no folder here, and could not be fetched from Hugging Face '
            f"({type(error).__name__}). Check its name and the connection."
        ) from None
