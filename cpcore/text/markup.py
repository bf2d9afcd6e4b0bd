"""The words of HTML and of e-mail messages, without their markup."""

import html
import re
from collections.abc import Sequence
from email import message_from_string
from email.errors import MessageError
from email.header import decode_header, make_header
from email.message import Message

import pyarrow as pa
import pyarrow.compute as pc

# A lone tag, as in `How do I centre a <div>?`, is the subject and not markup.
_HTML = r"(?i)</(?:p|div|span|a|b|i|em|strong|font|td|li|h[1-6]|body|html)>|<br ?/?>"
_ENTITY = r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#[xX][0-9a-fA-F]{2,5});"
_HEADERS = r"^(?:[A-Za-z][\w-]*:.*\n(?:[ \t].*\n)*)"
_MESSAGE = rf"(?i){_HEADERS}*(?:From:.*@|Content-Type:|Message-ID:)"
_BLOCKS = "p|div|br|li|tr|td|th|h[1-6]|blockquote|pre|title|section|article"
# In order. An HTML parser's time grows with the square of the nesting, and these are linear.
_TAGS = (
    (r"(?s)<!--.*?(?:-->|$)", ""),
    (r"(?is)<(?:script|style)\b.*?(?:</(?:script|style)\s*>|$)", ""),
    (rf"(?i)</?(?:{_BLOCKS})\b[^<>]*>", "\n"),
    (r"</?[a-zA-Z!?][^<>]*>", ""),
    (r"[ \t\r]*\n\s*\n\s*", "\n\n"),
)
# A web form writes its fields as headers too, so only those of the mail's own are dropped.
_ENVELOPE = re.compile(
    r"(?:x|content|mime|message|return|reply|in-reply|list|dkim|arc|thread|resent|received|nntp"
    r"|followup|article|user|accept|auto|authentication|delivered|delivery|envelope|errors)-.*"
    r"|from|to|b?cc|sender|date|sent|received|references|organi[sz]ation|newsgroups|path|xref"
    r"|lines|distribution|expires|approved|originator|supersedes|status|importance|priority"
    r"|precedence|autocrypt",
    re.IGNORECASE,
)
_LONGEST_ENCODED = 2_000  # characters of a header. Decoding takes more than linear time.


def without_markup(texts: pa.Array | Sequence[str]) -> pa.Array:
    texts = pa.array(texts, pa.large_string())
    for sign, convert in ((_MESSAGE, _of_messages), (_HTML, _of_html), (_ENTITY, _unescaped)):
        if (marked := pc.match_substring_regex(texts, sign)).true_count:
            texts = pc.replace_with_mask(texts, marked, convert(texts.filter(marked)))
    return texts


def words_of_message(message: Message, is_decoded: bool) -> str:
    """The subject, any fields of a form, and the body. `is_decoded` if it was parsed from text."""
    fields = [_decoded(value) for name, value in message.items() if not _ENVELOPE.fullmatch(name)]
    parts = [part for part in message.walk() if part.get_content_disposition() != "attachment"]
    kinds = ("text/plain", "text/html")
    bodies = (part for kind in kinds for part in parts if part.get_content_type() == kind)
    words = next(filter(str.strip, (_text_of(part, is_decoded) for part in bodies)), "")
    return "\n\n".join([*fields, words]).strip().encode(errors="replace").decode()


def _of_messages(texts: pa.Array) -> pa.Array:
    def convert(text: str) -> str:
        try:
            return words_of_message(message_from_string(text), is_decoded=True) or text
        except RecursionError:
            return text

    return pa.array(map(convert, texts.to_pylist()), pa.large_string())


def _text_of(part: Message, is_decoded: bool) -> str:
    coding = str(part.get("content-transfer-encoding", "")).lower()
    if is_decoded and coding not in {"base64", "quoted-printable"}:
        return str(part.get_payload())
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    try:
        return content.decode(part.get_content_charset("utf-8"), "replace")
    except (LookupError, ValueError):
        return content.decode(errors="replace")


def _decoded(value: object) -> str:
    if isinstance(value, str) and len(value) > _LONGEST_ENCODED:
        return value
    try:
        # Bytes outside ASCII come with an unknown character set, and are nearly always UTF-8.
        pieces = decode_header(value)  # type: ignore[arg-type]
        return str(make_header([(x, "utf-8" if c == "unknown-8bit" else c) for x, c in pieces]))
    except (LookupError, ValueError, MessageError):
        return str(value)


def _of_html(texts: pa.Array) -> pa.Array:
    for pattern, replacement in _TAGS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return pc.utf8_trim_whitespace(texts)


def _unescaped(texts: pa.Array) -> pa.Array:
    return pa.array(map(html.unescape, texts.to_pylist()), pa.large_string())
