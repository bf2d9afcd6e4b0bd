"""Which parts of a document the encoder reads."""

import math

PASSAGE_CHARACTERS = 560  # about 128 tokens of English
_WINDOWS = 4  # in a passage
_MOST_PASSAGES = 4


def characters_read(length: int) -> int:
    return min(length, PASSAGE_CHARACTERS * _passage_count(length))


def passages(text: str) -> list[str]:
    """What the encoder reads of a text: all of a short one, or windows from all over a long one."""
    text = " ".join(text.split())
    if len(text) <= PASSAGE_CHARACTERS:
        return [text]
    count, width = _passage_count(len(text)) * _WINDOWS, PASSAGE_CHARACTERS // _WINDOWS
    # An opening says most, so it has two windows.
    windows = [text[:width], text[width : 2 * width]]
    stride = (len(text) - 2 * width) / (count - 2)
    for number in range(count - 2):
        start = int(2 * width + (number + 0.5) * stride - width / 2)
        window = text[start : start + width]
        windows.append(window[max(window.find(" "), 0) : window.rfind(" ") % (width + 1)])
    return ["".join(windows[at : at + _WINDOWS]) for at in range(0, count, _WINDOWS)]


def _passage_count(length: int) -> int:
    """One up to about 4,500 characters, and one more each time that the length doubles."""
    doublings = math.log2(max(length, 1) / (8 * PASSAGE_CHARACTERS))
    return min(max(1 + math.ceil(doublings), 1), _MOST_PASSAGES)
