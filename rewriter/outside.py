"""An OpenAI-compatible endpoint as an extra source of candidates. It is off unless configured."""

import logging

import regex

from data.errors import InputError
from data.settings import Settings
from data.text import check_subject
from rewriter.messages import ImproveRequest

log = logging.getLogger(__name__)

SOURCE = "llm"
_LINES = 8
_PATIENCE_SECONDS = 10
_INSTRUCTIONS = (
    f"Rewrite the user's email subject line in {_LINES} different ways that would get more clicks."
    " Keep every fact, condition, code and merge tag exactly, and claim nothing new."
    " Answer with the lines alone, one a row."
)


def outside_lines(settings: Settings, request: ImproveRequest) -> list[str]:
    """A failure costs only its candidates."""
    if not settings.llm_url:
        return []
    import httpx

    asked = [f"Subject line: {request.subject}"]
    asked += [f"Facts: {request.brief}"] * bool(request.brief)
    asked += [f"Emotions: {', '.join(request.emotions)}"] * bool(request.emotions)
    messages = [
        {"role": "system", "content": _INSTRUCTIONS},
        {"role": "user", "content": "\n".join(asked)},
    ]
    key = settings.llm_key and settings.llm_key.get_secret_value()
    try:
        response = httpx.post(
            f"{settings.llm_url.rstrip('/')}/chat/completions",
            json={"model": settings.llm_model, "messages": messages},
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=_PATIENCE_SECONDS,
        )
        text = response.raise_for_status().json()["choices"][0]["message"]["content"]
        rows = text.splitlines()[: 3 * _LINES]
    except (
        httpx.HTTPError,
        httpx.InvalidURL,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        log.warning("COPYLIFT_LLM_URL gave no candidates (%s)", type(error).__name__)
        return []
    return list(filter(None, map(_line_of, rows)))[:_LINES]


def _line_of(row: str) -> str | None:
    line = regex.sub(r"^\s*(?:\d+[.)]|[-*•])\s+", "", row).strip()
    line = regex.sub(r'^["“]([^"“”]*)["”]$', r"\1", line)
    try:
        return None if line.endswith(":") else check_subject(line)
    except InputError:
        return None
