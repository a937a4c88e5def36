"""An email: who sent it and when, its body, and the files attached."""

from __future__ import annotations

import email
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits
from claimcourt.corpora.formats import clutter
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.formats.html import add_html, parsed
from claimcourt.corpora.packages import blaming
from claimcourt.corpora.textfiles import storable

_HEADERS = ("From", "To", "Cc", "Date")
_LONGEST_NAME = 60
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\n(?=\s{0,8}(?:[-*•]|\d{1,3}[.)])\s)")


class _Policy(email.policy.EmailPolicy):
    def header_fetch_parse(self, name: str, value: str) -> Any:
        """People are kept as text, since the parser of addresses fails on some that are malformed."""
        return super().header_fetch_parse("Subject" if name.lower() in ("from", "to", "cc") else name, value)

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        """The time to parse a header grows with the square of its length."""
        name, value = super().header_source_parse(sourcelines)
        return name, value[: limits.MAIL_HEADER_CHARS]


def read(path: Path) -> tuple[ExtractedText, dict[str, bytes]]:
    limits.require_within(str(path), path.stat().st_size, limits.TEXT_BYTES)
    extracted, attachments = ExtractedText(), dict[str, bytes]()
    with blaming(path, "saved email"):
        message = email.message_from_bytes(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), policy=_Policy())
        _add_headers(extracted, message["Subject"], {name.lower(): message[name] for name in _HEADERS})
        for number, part in enumerate(_parts(message), 1):
            if part.get_content_type() == "message/rfc822":
                attachments[_file_name(f"message {number}.eml", attachments)] = part.get_payload(0).as_bytes()
            elif part.get_content_type() in ("text/plain", "text/html") and not part.get_filename():
                _add_body(extracted, _text(part), part.get_content_subtype() == "html", path)
            elif part.get_filename() and (part.is_attachment() or part.get_content_maintype() != "image"):
                attachments[_file_name(part.get_filename(), attachments)] = _bytes(part)
    return extracted, attachments


def read_outlook(path: Path) -> tuple[ExtractedText, dict[str, bytes]]:
    from oxmsg import Message

    limits.require_within(str(path), path.stat().st_size, limits.TEXT_BYTES)
    extracted, attachments = ExtractedText(), dict[str, bytes]()
    with blaming(path, "message saved by Outlook"):
        message = Message.load(path.read_bytes())
        recipients = ", ".join(one.name or one.email_address for one in message.recipients)
        stated = {"from": message.sender, "to": recipients[: limits.MAIL_HEADER_CHARS], "date": message.sent_date}
        _add_headers(extracted, message.subject, stated)
        _add_body(extracted, message.html_body or message.body or "", bool(message.html_body), path)
        for one in message.attachments:
            if not one.attached_by_value:
                extracted.warnings.append(
                    f"{path} holds another message or a link, which is not read. Save that apart."
                )
            elif one.file_name and not (one.mime_type or "").startswith("image/"):
                attachments[_file_name(one.file_name, attachments)] = one.file_bytes or b""
    return extracted, attachments


def _add_headers(extracted: ExtractedText, subject: str | None, stated: dict[str, Any]) -> None:
    extracted.title = tidy(subject or "")
    extracted.metadata = {name: tidy(str(value)) for name, value in stated.items() if value}
    extracted.add("; ".join(f"{name.capitalize()}: {value}" for name, value in extracted.metadata.items()))


def _parts(part: Any) -> Iterator[Any]:
    """Of alternatives, one. Its HTML is what a person sees, and keeps tables."""
    if part.get_content_maintype() != "multipart":
        yield part
        return
    children = list(part.iter_parts())
    if part.get_content_subtype() == "alternative":
        children = [one for one in children if one.get_content_type() != "text/calendar"][-1:]
    for child in children:
        yield from _parts(child)


def _add_body(extracted: ExtractedText, text: str, is_html: bool, path: Path) -> None:
    if is_html:
        clutter.drop_unseen(page := parsed(text, path))
        add_html(extracted, page)
    else:
        for paragraph in _PARAGRAPH_BREAK.split(re.sub(r"(?m)^(?:> ?)+", "", text)):
            extracted.add(paragraph)


def _text(part: Any) -> str:
    data = part.get_payload(decode=True) or b""
    with suppress(LookupError):
        return str(data.decode(part.get_content_charset("utf-8"), "replace"))
    return str(data.decode(errors="replace"))


def _bytes(part: Any) -> bytes:
    """A text file is made UTF-8, since the message says what it is."""
    return _text(part).encode() if part.get_content_charset() else part.get_payload(decode=True) or b""


def _file_name(given: str, taken: dict[str, bytes]) -> str:
    """The sender chose it, so it must not lead out of a folder."""
    name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", storable(given))[-_LONGEST_NAME:].strip(". ") or "attachment"
    return f"{len(taken) + 1} {name}" if name in taken else name
