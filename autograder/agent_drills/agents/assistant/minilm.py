"""Sentence embeddings from all-MiniLM-L6-v2, on ONNX Runtime and so without PyTorch."""

from agent_drills.agents.errors import require
from agent_drills.errors import DrillsError

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"


class MiniLM:
    """The first use downloads 90 MB into Hugging Face's cache."""

    def __init__(self) -> None:
        require("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
        from onnxruntime import InferenceSession
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(_fetch("tokenizer.json")).compile()
        self._session = InferenceSession(_fetch("onnx/model.onnx"))

    def embed(self, text: str) -> list[float]:
        """The mean of the tokens' vectors, at length 1."""
        import numpy as np

        # The tokenizer's own file cuts a long text to 128 tokens.
        ids = np.array([self._tokenizer.encode(text, padding=None).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        (tokens,) = self._session.run(["last_hidden_state"], inputs)
        mean = tokens[0].mean(axis=0)
        return [float(x) for x in mean / np.linalg.norm(mean)]


def _fetch(file: str) -> str:
    from httpx2 import HTTPError
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(_REPOSITORY, file), str):
        return cached
    try:
        return hf_hub_download(_REPOSITORY, file)
    except (OSError, HTTPError, ImportError, ValueError) as error:  # The last two: a bad proxy.
        raise DrillsError(
            f"Cannot download {_REPOSITORY} from Hugging Face ({type(error).__name__}). "
            "Without --embeddings minilm, nothing is downloaded."
        ) from None
