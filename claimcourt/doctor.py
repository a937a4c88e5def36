"""Look over an installation and a workspace. Each part imports what it needs, since any package may be at fault."""

from __future__ import annotations

import os
import platform
import shutil
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from claimcourt.errors import ClaimcourtError

if TYPE_CHECKING:
    from claimcourt.pipeline.court.seats import Seat
    from claimcourt.pipeline.run.resources import Resources

Status = Literal["ok", "note", "problem"]
Said = tuple[Status, str]

_NEWEST_TESTED = (3, 13)
_MEGABYTE, _GIGABYTE = 10**6, 10**9
_ROOM_TO_WORK = 200 * _MEGABYTE
_SHOWN = ("torch", "faiss-cpu", "tantivy")
_EXTRAS = {"ocr": ("rapidocr", "scans"), "cluster": ("distributed", "--workers and --scheduler")}
_REINSTALL = "Install claimcourt again, in a new environment."
_QUERY = "water"


@dataclass(frozen=True)
class Finding:
    """A problem's `detail` ends with the next step."""

    subject: str
    status: Status
    detail: str


class Doctor:
    """Unless it is `offline`, it puts one short question to each server that the workspace or `llm` names."""

    def __init__(self, folder: Path, device: str | None, llm: str | None, offline: bool) -> None:
        self._folder, self._device, self._llm, self._offline = folder, device, llm, offline

    def findings(self) -> Iterator[Finding]:
        yield from (_found(*part) for part in (("Python", _python), ("Packages", _packages), ("Extras", _extras)))
        yield (settings := _found("Settings", self._settings))
        if settings.status == "problem":
            return
        config = self._resources.config
        parts = {"Device": self._hardware, "Models": self._models, "Disk": self._disk, "Workspace": self._workspace}
        parts |= {"Court": self._court}
        parts |= {f"Seat {name}": partial(self._seat, seats[0]) for name, seats in config.seats.items()}
        wanted = str(self._llm or config.court.get("llm", "none")).strip()
        if wanted.casefold() not in ("none", *config.seats):
            parts["Language model"] = partial(self._named_model, wanted)
        parts |= {f"Source {name}": partial(self._source, name) for name in config.outside.get("source", {})}
        with closing(self._resources):
            yield from (_found(subject, check) for subject, check in parts.items())

    @cached_property
    def _resources(self) -> Resources:
        from claimcourt.pipeline.run.resources import Resources

        return Resources(self._folder, "default", self._device)

    def _settings(self) -> Said:
        config, path = self._resources.config, self._resources.folder / "config.toml"
        return "ok", f"{path if path.exists() else 'The defaults'}: {config.profile} profile, {config.effort} effort"

    def _hardware(self) -> Said:
        import torch

        hardware = self._resources.hardware
        used = f"{hardware.torch_device()} in {hardware.precision}, {torch.get_num_threads()} of {os.cpu_count()} cores"
        if shutil.which("nvidia-smi") and not torch.version.cuda:
            return "note", f"{used}. This torch can't use the NVIDIA GPU: install its CUDA build."
        return "ok", used

    def _models(self) -> Said:
        from huggingface_hub.constants import HF_HUB_CACHE

        if not self._megabytes_to_fetch:
            return "ok", f"All are in {HF_HUB_CACHE}"
        fetch = f"claimcourt models fetch --profile {self._resources.config.profile}"
        return (
            "note",
            f"{self._megabytes_to_fetch:,} MB will be fetched when first needed. To do it now, run `{fetch}`.",
        )

    @cached_property
    def _megabytes_to_fetch(self) -> int:
        from claimcourt.pipeline.models.hub import PROFILES

        return sum(one.megabytes for one in PROFILES[self._resources.config.profile].checkpoints if not one.is_fetched)

    def _disk(self) -> Said:
        from huggingface_hub.constants import HF_HUB_CACHE

        places = [("the workspace", self._resources.folder, _ROOM_TO_WORK, "--workspace")]
        if self._megabytes_to_fetch:
            places.append(("the models", Path(HF_HUB_CACHE).resolve(), self._megabytes_to_fetch * _MEGABYTE, "HF_HOME"))
        said = []
        for what, path, needed, setting in places:
            nearest = next(one for one in (path, *path.parents) if one.exists())
            if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
                return "problem", f"Can't write in {nearest}. Mend its permissions, or point {setting} elsewhere."
            said.append(f"{(free := shutil.disk_usage(nearest).free) / _GIGABYTE:.1f} GB free for {what}")
            if free < needed:
                return "problem", f"Only {said[-1]}. Make it {needed / _GIGABYTE:.1f} GB, or point {setting} elsewhere."
        return "ok", ", ".join(said)

    def _workspace(self) -> Said:
        from claimcourt.corpora.store import corpus_names

        resources = self._resources
        if not (resources.exists and (names := corpus_names(resources.db))):
            return "note", f"{resources.folder} has no documents yet. Add some with `claimcourt ingest PATH`."
        corpora = ", ".join(f"{name} ({resources.corpus(name).snapshot().info().documents:,})" for name in names)
        return "ok", f"{resources.folder}: documents in {corpora}, and {len(resources.log):,} signed records"

    def _court(self) -> Said:
        from claimcourt.pipeline.court.options import arranged
        from claimcourt.pipeline.court.rules import rules_for

        config = self._resources.config
        referee = str(self._llm or config.court.get("llm", "")).strip().casefold()
        options = {**config.court, "llm": referee if referee in config.seats else "none"}  # another has its own line
        rules = arranged(rules_for(config.effort), options, config.seats, config.court.get("llm"))
        return "ok", f"{', '.join(seat.name for seat in rules.seats)} ({rules.protocol})"

    def _named_model(self, name: str) -> Said:
        from claimcourt.pipeline.court.options import referee_for

        if self._offline and name.lower().startswith("http") and "#" not in name:
            return "note", "Its server was not asked which model it has"
        return self._seat(seat) if (seat := referee_for(name, {})) else ("ok", "None")

    def _seat(self, seat: Seat) -> Said:
        from claimcourt.pipeline.llm.local import fetched_folder

        if seat.corpus:
            self._resources.corpus(seat.corpus)
        if not seat.is_llm:
            return "ok", f"The local reader {seat.reader or seat.name}"
        if seat.url:
            return self._endpoint(seat)
        if folder := fetched_folder(str(seat.model)):
            return "ok", f"{seat.model} runs here, from {folder}"
        return "note", f"{seat.model} is not on disk. If the Hugging Face hub has it, it is fetched when first needed."

    def _endpoint(self, seat: Seat) -> Said:
        from claimcourt.pipeline.llm import prompts, replies
        from claimcourt.pipeline.llm.chat import CallError, OverfullError
        from claimcourt.pipeline.llm.endpoint import Endpoint

        endpoint, where = Endpoint(seat.with_room_to_think or seat), f"{seat.model} at {seat.url}"
        if self._offline:
            return "note", f"{where} was not asked"
        schema = prompts.rewording_schema(seat.max_new_tokens)
        prompt = prompts.render("reword", schema, seat=seat.name, versions=["The ferry runs on Sundays."])
        try:
            try:
                reply = endpoint.complete(prompt)
            except OverfullError:  # its server has no room for thinking
                reply = Endpoint(seat).complete(prompt)
            replies.json_object(reply, "rewording")
        except CallError as error:
            return "problem", f"{where}: {str(error) or 'its context is too short. Lower `max_new_tokens`'}."
        except replies.UnusableError as error:
            return "problem", f"{where}: its reply {error}. Raise `max_new_tokens`, or choose a stronger model."
        return "ok", f"{where} answered, for {reply.prompt_tokens + reply.reply_tokens:,} tokens"

    def _source(self, name: str) -> Said:
        from claimcourt.pipeline.run.outside import source_tables, web_client
        from claimcourt.retrievers.sources.contract import Query
        from claimcourt.retrievers.sources.services import services

        config = self._resources.config
        [service] = services(name, source_tables(config))
        if self._offline:
            return "note", f"{service.url or name} was not asked"
        web = service.web(web_client(self._resources, config, reuse=False))
        try:
            next(iter(service.source.search(Query(_QUERY, follows_up=True), web)), None)
        except ClaimcourtError as error:
            return "problem", f"{str(error).rstrip('.')}. Check [source.{name}] in config.toml, and the connection."
        return "ok", f"{service.url or name} answered a search"


def _found(subject: str, check: Callable[[], Said]) -> Finding:
    try:
        return Finding(subject, *check())
    except ClaimcourtError as error:
        return Finding(subject, "problem", str(error))
    except sqlite3.Error as error:
        return Finding(subject, "problem", f"The database can't be read ({error}). Restore it from a backup.")
    except (ImportError, OSError) as error:  # a native library that won't load raises either
        return Finding(subject, "problem", f"{' '.join(str(error).split())[:200].rstrip('.')}. {_REINSTALL}")


def _python() -> Said:
    here = f"{platform.python_version()} on {platform.system()} {platform.machine()}"
    if sys.version_info[:2] > _NEWEST_TESTED:
        return "note", f"{here}, which is newer than any that claimcourt was run on. If it fails, use Python 3.13."
    return "ok", here


def _packages() -> Said:
    from packaging.requirements import Requirement

    wanted = [Requirement(line) for line in metadata.requires("claimcourt") or ()]
    plain = [one for one in wanted if not one.marker or one.marker.evaluate({"extra": ""})]
    found = {one: _version(one.name) for one in plain}
    if wrong := [one for one, version in found.items() if not (version and one.specifier.contains(version, True))]:
        faults = ", ".join(f"{one.name} is {found[one] or 'missing'}" for one in wrong)
        return "problem", f"{faults}. Run: pip install " + " ".join(f'"{one}"' for one in wrong)
    import_module("tantivy")
    versions = ", ".join(f"{name} {_version(name)}" for name in ("claimcourt", *_SHOWN))
    torch = find_spec("torch")
    if sys.dont_write_bytecode and torch and torch.cached and not Path(torch.cached).exists():
        return "note", f"{versions}. Python compiles them at every start, which is slow. Unset PYTHONDONTWRITEBYTECODE."
    return "ok", versions


def _extras() -> Said:
    lacking = [f"`{extra}`, for {use}" for extra, (package, use) in _EXTRAS.items() if not _version(package)]
    if lacking:
        return "note", f"Not installed: {'; '.join(lacking)}. If you need one, install claimcourt with that extra."
    return "ok", ", ".join(_EXTRAS)


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
