"""The marks that models put around their reasoning, which is no part of their answer."""

import re

_FLAGS = re.IGNORECASE | re.ASCII
_NAMES = "think thinking thought thoughts reasoning reflection analysis scratchpad seed:think"
_PAIRS = {f"<{name}>": f"</{name}>" for name in _NAMES.split()} | {
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|start_thinking|>": "<|end_thinking|>",
    "<|channel>thought": "<channel|>",
}
# gpt-oss writes in channels. A server that strips special tokens runs their names into the text.
_FINAL = r"<\|channel\|>final[^\n]{0,24}?<\|message\|>|assistantfinal"
_BLOCKS = {re.escape(opening): re.escape(closing) for opening, closing in _PAIRS.items()} | {
    r"<\|channel\|>analysis(?! to=)": rf"<\|end\|>(?:<\|start\|>assistant(?:{_FINAL})?)?|{_FINAL}",
    r"\A(?-i:analysis)(?=[^\s:,.])": r"assistant(?:final|commentary|(?= to=))",
}
OPENING = "|".join(_BLOCKS)
CLOSING = "|".join([*map(re.escape, _PAIRS.values()), _FINAL])
_MARK = re.compile(f"(?P<opening>{OPENING})|{CLOSING}", _FLAGS)


def block_end(text: str, opening: re.Match[str]) -> int:
    """Where the reasoning that `opening` starts is over. Unclosed, it takes the rest."""
    closing = _closing(text, opening)
    return closing.end() if closing else len(text)


def _closing(text: str, opening: re.Match[str]) -> re.Match[str] | None:
    opens = (mark for mark in _BLOCKS if re.compile(mark, _FLAGS).match(text, opening.start()))
    return re.compile(_BLOCKS[next(opens)], _FLAGS).search(text, opening.end())


def has_reasoning(text: str) -> bool:
    """Whether the text opens or closes a block of reasoning."""
    return _MARK.search(text) is not None


def closes_a_thought(text: str) -> bool:
    """Whether the text ends a block that it never opened, as the prompt's last words did that."""
    mark = _MARK.search(text)
    return mark is not None and text.startswith("</think>\n", mark.start())


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning with which a reply begins, and the rest. Later marks may be typed text."""
    thoughts = []
    while (mark := _MARK.match(text := text.lstrip())) and mark["opening"]:
        closing = _closing(text, mark)
        end, rest = closing.span() if closing else (len(text), len(text))
        thoughts.append(text[mark.end() : end].removeprefix("<|message|>"))
        text = text[rest:]
    return "\n".join(thoughts).strip(), re.sub(f"^(?:{_FINAL})", "", text)


def without_reasoning(text: str) -> str:
    """The text outside all blocks of reasoning.

    A closing mark alone ends a block that the chat template opened in the prompt.
    """
    kept: list[str] = []
    position = 0
    while mark := _MARK.search(text, position):
        if mark["opening"]:
            kept.append(text[position : mark.start()])
            position = block_end(text, mark)
        else:
            kept, position = [], mark.end()
    return "".join(kept) + text[position:]
