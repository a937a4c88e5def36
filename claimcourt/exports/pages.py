"""A report as one self-contained web page, from the templates that the server's pages share."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from claimcourt.corpora.textfiles import for_xml
from claimcourt.errors import InputError, NotFoundError
from claimcourt.exports.dossier import Dossier
from claimcourt.locations import PathLike
from claimcourt.pipeline.inputs.claimfiles import claim_rows
from claimcourt.pipeline.results import verdicts
from claimcourt.pipeline.results.flags import FLAGS
from claimcourt.pipeline.results.verdicts import Cost, Verdict
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts, current_verdict
from claimcourt.pipeline.run.jobs import Jobs
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.provenance.percentages import percent
from claimcourt.provenance.reviews import described

_PLAINLY = {
    "echo": "Copies the claim",
    "weak_mark": "Faint watermark",
    "readers_disagree": "Models disagree",
    "seat_failed": "A model failed",
    "referred": "Language model asked",
    "seat_suspected": "A model is doubted",
    "citation_struck": "A model misquoted",
    "crowded": "Too many sources",
    "instructions": "Gives instructions",
    "ocr": "From a scan",
}


@cache
def templates(*packages: str) -> Environment:
    """Those of `packages`, and then the report's."""
    loader = ChoiceLoader([PackageLoader(name) for name in (*packages, str(__package__))])
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_legible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"FLAGS": FLAGS, "described": described}
    environment.filters["percent"] = percent
    environment.filters["spoken"] = lambda name: _PLAINLY.get(name) or name.replace("_", " ").capitalize()
    environment.filters["moment"] = lambda stamp: f"{stamp[:10]} {stamp[11:16]} UTC"
    return environment


def html_report(storage: Storage, target: PathLike) -> str:
    """`target` is a verdict's id, a batch's, or a file that `verify` wrote."""
    _ = storage.log
    if not _is_id(target):
        return _of_batch(storage, Path(target).name, list(_in_file(storage, Path(target))))
    try:
        job = (jobs := Jobs(storage)).get(str(target))
    except NotFoundError:
        dossier = Dossier(storage, str(target), CurrentVerdicts(storage))
        return _rendered(title=dossier.verdict.claim, dossier=dossier)
    return _of_batch(storage, job.name, list(jobs.verdicts(job)), job.total - job.done)


def _is_id(target: PathLike) -> bool:
    """An id is never looked for as a file, so that the server can pass one on."""
    return isinstance(target, str) and bool(re.fullmatch(r"\s*[0-9a-fA-F]+\s*", target))


def _of_batch(storage: Storage, name: str, rows: Sequence[Verdict], waiting: int = 0) -> str:
    listings, counts = CurrentVerdicts(storage), Counter(row.standing for row in rows).most_common()
    dossiers = (Dossier(storage, row.verdict_id, listings) if row.verdict_id else None for row in rows)
    totals = {"counts": counts, "waiting": waiting, "out_of_date": sum(row.out_of_date for row in rows)}
    return _rendered(title=name, dossier=None, rows=rows, dossiers=dossiers, **totals)


def _in_file(storage: Storage, path: Path) -> Iterator[Verdict]:
    """Only its ids are taken on trust: each row shows the current verdict on its claim, from the record."""
    listings = CurrentVerdicts(storage)
    if not path.is_file():
        raise InputError(f"There is no file {path}. Give a verdict's id, a batch's, or a file that `verify -o` wrote.")
    for row, fields, where in claim_rows(path, ("claim",)):
        if "verdict_id" not in fields:
            raise InputError(f"{where} has no `verdict_id`. Give a file that `claimcourt verify -o` wrote.")
        if fields["verdict_id"]:
            yield replace(current_verdict(storage, str(fields["verdict_id"]), listings), id=str(row.id))
        else:
            yield verdicts.failed(str(row.id), row.text, str(fields.get("error") or "It was not checked."), Cost())


def _rendered(**values: object) -> str:
    return templates().get_template("report.html").render(values, made=datetime.now(UTC).isoformat())


def _legible(value: object) -> object:
    return for_xml(value) if type(value) is str else value
