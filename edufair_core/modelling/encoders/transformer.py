"""A loaded transformer: mean-pooled embeddings, and continued masked-language training."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch
import transformers

from edufair_core.arrays import Floats, Ints
from edufair_core.errors import InputError
from edufair_core.modelling.encoders.device import best_device

_TOKENS_PER_BATCH = 2048
_TEXTS_PER_COUNT = 1000
_MASKED_SHARE = 0.15
# An encoder's config.json could otherwise name a kernel, which transformers would fetch and run.
_BUILT_IN_CODE = {"attn_implementation": "eager", "experts_implementation": "eager"}
# transformers changes global settings of torch while it builds a model.
_LOADING = Lock()

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@contextmanager
def _loading(name: str) -> Iterator[dict[str, bool]]:
    try:
        with _LOADING:
            yield {"local_files_only": True, "trust_remote_code": False}
    except InputError:
        raise
    except Exception as error:
        reason = next(iter(str(error).splitlines()), type(error).__name__)[:200]
        raise InputError(f'"{name}" cannot be loaded as a text encoder: {reason}') from None


def _tokenizer(folder: Path, name: str, max_tokens: int) -> tuple[Any, Any, int]:
    """Return the tokenizer, the model's settings and the most tokens that will be read."""
    with _loading(name) as safely:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
        config = transformers.AutoConfig.from_pretrained(folder, **safely)
    if hasattr(config, "quantization_config"):
        # Its quantizer may fetch a kernel too.
        raise InputError(f'"{name}" is quantised. Choose the encoder in full precision.')
    no_words = len(tokenizer) <= len(tokenizer.all_special_ids)
    if config.is_encoder_decoder or tokenizer.pad_token is None or no_words:
        raise InputError(f'"{name}" is not a text encoder with its tokenizer, such as a BERT.')
    positions = getattr(config, "max_position_embeddings", max_tokens)
    return tokenizer, config, min(max_tokens, tokenizer.model_max_length, positions)


def count_tokens(
    folder: Path, name: str, texts: list[str], max_tokens: int
) -> tuple[Ints, Ints, int]:
    """Return each text's number of tokens and of unknown tokens, and the most that are read."""
    tokenizer, _, limit = _tokenizer(folder, name, max_tokens)
    batches = (
        tokenizer(texts[start : start + _TEXTS_PER_COUNT], add_special_tokens=False)["input_ids"]
        for start in range(0, len(texts), _TEXTS_PER_COUNT)
    )
    counts = np.array([(len(ids), ids.count(tokenizer.unk_token_id)) for ids in chain(*batches)])
    return counts[:, 0], counts[:, 1], limit - tokenizer.num_special_tokens_to_add()


class Transformer:
    """A loaded encoder. Its dropout stays off, since all visitors would share the random state."""

    def __init__(
        self,
        folder: Path,
        name: str,
        max_tokens: int,
        retrained: Sequence[tuple[str, Floats]],
        for_training: bool,
    ) -> None:
        self._name, self._device = name, best_device()
        self.tokenizer, config, self._limit = _tokenizer(folder, name, max_tokens)
        kind = transformers.AutoModelForMaskedLM if for_training else transformers.AutoModel
        with _loading(name) as safely:
            self.model, report = kind.from_pretrained(
                folder,
                config=config,
                dtype=torch.float32,
                output_loading_info=True,
                **_BUILT_IN_CODE,
                **safely,
            )
        if any("pooler" not in key for key in report["missing_keys"]):
            lack = "the part that guesses masked words" if for_training else "some of its weights"
            raise InputError(f'The encoder "{name}" lacks {lack}. Choose DistilBERT or BERT.')
        self.model.to(self._device).eval().requires_grad_(False)
        weights = {key: torch.tensor(values) for key, values in retrained}
        self.model.base_model.load_state_dict(weights, strict=False)

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        # No token is nearly this long, so the rest of a huge text need not be split up.
        heads = [text[: 200 * self._limit] for text in texts]
        return list(self.tokenizer(heads, truncation=True, max_length=self._limit)["input_ids"])

    @torch.no_grad()
    def embed(self, texts: Sequence[str], done: Callable[[float], None]) -> Floats:
        """Return a vector for each text. `done` is told of progress, in texts of average length."""
        tokens = self._tokens(texts)
        lengths = np.array([len(ids) for ids in tokens])
        vectors = np.empty((len(texts), self.model.config.hidden_size), dtype=np.float32)
        # Texts of like length share a batch, so that little of it is padding.
        waiting = np.argsort(-lengths, kind="stable")
        while len(waiting):
            rows, waiting = np.split(waiting, [max(1, _TOKENS_PER_BATCH // lengths[waiting[0]])])
            batch = self.tokenizer.pad(
                {"input_ids": [tokens[r] for r in rows]}, return_tensors="pt"
            )
            states = self.model.base_model(**batch.to(self._device))[0]
            real = batch["attention_mask"][..., None]
            vectors[rows] = ((states * real).sum(1) / real.sum(1)).cpu().numpy()
            done(lengths[rows].sum() / lengths.mean())
        return vectors

    def unfreeze(self, layers: int) -> list[Any]:
        """Let only the last layers learn, which is far cheaper, and return their parameters."""
        depth = getattr(self.model.config, "num_hidden_layers", None)
        for part in self.model.base_model.modules():
            if isinstance(part, torch.nn.ModuleList) and len(part) == depth:
                return list(part[-layers:].requires_grad_(True).parameters())
        raise InputError(f'The layers of "{self._name}" cannot be trained one by one. Use a BERT.')

    def retrained(self) -> tuple[tuple[str, Floats], ...]:
        named = self.model.base_model.named_parameters()
        return tuple((key, p.detach().cpu().numpy().copy()) for key, p in named if p.requires_grad)

    def masked_loss(self, texts: Sequence[str], masker: Any) -> Any:
        """Return the loss on the masked words alone, or None if the draw masked no word."""
        batch = masker([{"input_ids": ids} for ids in self._tokens(texts)]).to(self._device)
        labels = batch.pop("labels")
        if not (masked := labels != -100).any():
            return None

        def keep_masked(module: Any, inputs: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[masked][None]

        with self.model.base_model.register_forward_hook(keep_masked):
            return torch.nn.functional.cross_entropy(self.model(**batch).logits[0], labels[masked])


class MaskedTraining:
    def __init__(self, transformer: Transformer, layers: int, rate: float, seed: int) -> None:
        self._transformer = transformer
        self._optimiser = torch.optim.AdamW(transformer.unfreeze(layers), lr=rate)
        self.masker = transformers.DataCollatorForLanguageModeling(
            transformer.tokenizer, mlm_probability=_MASKED_SHARE, seed=seed
        )

    def step(self, texts: Sequence[str]) -> None:
        if (loss := self._transformer.masked_loss(texts, self.masker)) is not None:
            self._optimiser.zero_grad()
            loss.backward()
            self._optimiser.step()
