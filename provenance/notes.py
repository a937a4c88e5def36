"""Ed25519 keys, signed notes and checkpoints, as c2sp.org/signed-note and c2sp.org/tlog-checkpoint define them.

Parsers raise ValueError, and accept only one spelling of each value so that no change goes unnoticed.
"""

from __future__ import annotations

import base64
import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

_ED25519 = b"\x01"
_PRIVATE_PREFIX = "PRIVATE+KEY+"
_KEY = re.compile(r"([^\s+]+)\+([0-9a-f]{8})\+(\S+)")
_CHECKPOINT = re.compile(r"([^\n]+)\n(0|[1-9][0-9]{0,18})\n(\S+)\n")


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def from_base64(text: str) -> bytes:
    data = base64.b64decode(text, validate=True)
    if to_base64(data) != text:
        raise ValueError("not canonical base64")
    return data


@dataclass(frozen=True)
class PublicKey:
    name: str
    key: bytes

    @classmethod
    def parse(cls, text: str) -> PublicKey:
        public = cls(*_name_and_key(text))
        if str(public) != text:
            raise ValueError("the key's id does not match the key")
        return public

    @property
    def id(self) -> bytes:
        return hashlib.sha256(self.name.encode() + b"\n" + _ED25519 + self.key).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{to_base64(_ED25519 + self.key)}"

    def has_signed(self, note: str) -> bool:
        try:
            return bool(self.open(note))
        except ValueError:
            return False

    def open(self, note: str) -> str:
        """The text of a note that this key signed. Other signers' lines, such as a witness's, are passed over."""
        text, blank, lines = note.rpartition("\n\n")
        if not blank or not re.fullmatch(r"(?:— [^\s+]+ \S+\n)+", lines):
            raise ValueError("not a signed note")
        for _, name, encoded in map(str.split, lines.splitlines()):
            signature = from_base64(encoded)
            if (name, signature[:4]) == (self.name, self.id):
                try:
                    Ed25519PublicKey.from_public_bytes(self.key).verify(signature[4:], f"{text}\n".encode())
                except InvalidSignature:
                    raise ValueError("the signature does not match the text") from None
                return f"{text}\n"
        raise ValueError(f"no signature by {self.name}")


@dataclass(frozen=True)
class SigningKey:
    name: str
    seed: bytes = field(repr=False)

    @classmethod
    def generate(cls) -> SigningKey:
        private = Ed25519PrivateKey.generate()
        label = hashlib.sha256(private.public_key().public_bytes_raw()).hexdigest()[:12]
        return cls(f"claimcourt/{label}", private.private_bytes_raw())

    @classmethod
    def parse(cls, text: str) -> SigningKey:
        key = cls(*_name_and_key(text.removeprefix(_PRIVATE_PREFIX)))
        if key.reveal() != text:
            raise ValueError(f"expected {_PRIVATE_PREFIX}name+id+key")
        return key

    @cached_property
    def public(self) -> PublicKey:
        return PublicKey(self.name, Ed25519PrivateKey.from_private_bytes(self.seed).public_key().public_bytes_raw())

    def reveal(self) -> str:
        return f"{_PRIVATE_PREFIX}{self.name}+{self.public.id.hex()}+{to_base64(_ED25519 + self.seed)}"

    def sign(self, text: str) -> str:
        signature = Ed25519PrivateKey.from_private_bytes(self.seed).sign(text.encode())
        return f"{text}\n— {self.name} {to_base64(self.public.id + signature)}\n"


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes

    @classmethod
    def parse(cls, text: str) -> Checkpoint:
        """Read the first three lines of a checkpoint. This checks no signature."""
        if match := _CHECKPOINT.match(text):
            return cls(match[1], int(match[2]), from_base64(match[3]))
        raise ValueError("not a checkpoint")

    def __str__(self) -> str:
        return f"{self.origin}\n{self.size}\n{to_base64(self.root)}\n"


def _name_and_key(text: str) -> tuple[str, bytes]:
    match = _KEY.fullmatch(text)
    if not match or len(data := from_base64(match[3])) != 33 or data[:1] != _ED25519:
        raise ValueError("expected an Ed25519 key written as name+id+key")
    return match[1], data[1:]
