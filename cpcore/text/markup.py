"""The words of HTML and of e-mail messages, without their markup."""

import html
import re
from collections.abc import Sequence
from email import message_from_string, policy

import pyarrow as pa
import pyarrow.compute as pc
from selectolax.lexbor import LexborHTMLParser

# A lone tag, as in `How do I centre a <div>?`, is the subject and not markup.
_HTML = r"(?i)</(?:p|div|span|a|b|i|em|strong|font|td|li|h[1-6]|body|html)>|<br ?/?>"
_ENTITY = r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#[xX][0-9a-fA-F]{2,5});"
_HEADERS = r"^(?:[A-Za-z][\w-]*:.*\n(?:[ \t].*\n)*)"
_MESSAGE = rf"(?i){_HEADERS}*(?:From:.*@|Content-Type:|Message-ID:)"
_BLOCKS = "p,div,br,li,tr,td,th,h1,h2,h3,h4,h5,h6,blockquote,pre,title,section,article"
_MOST_TAGS = 50_000  # An HTML parser's time grows with the square of the nesting.


def without_markup(texts: pa.Array | Sequence[str]) -> pa.Array:
    texts = pa.array(texts, pa.large_string())
    for sign, convert in ((_MESSAGE, _of_message), (_HTML, _of_html), (_ENTITY, html.unescape)):
        marked = pc.match_substring_regex(texts, sign)
        if marked.true_count:
            plain = pa.array(map(convert, texts.filter(marked).to_pylist()), pa.large_string())
            texts = pc.replace_with_mask(texts, marked, plain)
    return texts


def _of_html(text: str) -> str:
    page = LexborHTMLParser("<".join(text.split("<", _MOST_TAGS)[:_MOST_TAGS]))
    page.strip_tags(["script", "style"])
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    words = page.root.text() if page.root else ""
    return re.sub(r"\s*\n\s*\n\s*", "\n\n", words).strip()


def _of_message(text: str) -> str:
    """The subject and the body. One that cannot be parsed stays as it is."""
    try:
        message = message_from_string(text, policy=policy.default)
        body, words = message.get_body(("plain", "html")), ""
        if body:
            # Unless it is encoded for transfer, the text is already characters.
            coding = str(body.get("content-transfer-encoding", "")).lower()
            words = (
                body.get_content()
                if coding in {"base64", "quoted-printable"}
                else str(body.get_payload())
            )
        plain = f"{message.get('subject', '')}\n\n{words}".strip()
    except (LookupError, ValueError, AttributeError, TypeError, RecursionError):
        return text
    return plain.encode(errors="replace").decode() or text
