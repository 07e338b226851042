"""Where a model is served, and whether that is its provider's own host."""

import os
import re
from typing import NamedTuple

OTHER_HOSTS_KEY = "DRILLS_API_KEY"


class Provider(NamedTuple):
    url: str
    # Matched as text, so that no two parsers can disagree on the host of an odd address.
    own_hosts: str
    key_variables: tuple[str, ...]

    def owns(self, url: str) -> bool:
        return bool(re.fullmatch(rf"https://{self.own_hosts}(:443)?(/.*)?", url, re.I | re.A))


PROVIDERS = {
    "anthropic": Provider(
        "https://api.anthropic.com",
        r"api\.anthropic\.com",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    ),
    # Regional hosts, such as eu.api.openai.com, are OpenAI's own too.
    "openai": Provider(
        "https://api.openai.com/v1", r"(\w+\.)?api\.openai\.com", ("OPENAI_API_KEY",)
    ),
}


def url_of(model_name: str, base_url: str | None) -> str | None:
    """`base_url`, else the variable that the SDK would read, else the provider's own."""
    provider = model_name.partition(":")[0]
    if base_url or provider not in PROVIDERS:
        return base_url
    return os.environ.get(f"{provider.upper()}_BASE_URL") or PROVIDERS[provider].url
