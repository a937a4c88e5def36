"""What can be simulated of macOS, Windows and a USB stick."""

import errno
import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from claimcourt import ClaimcourtError, Document, Workspace
from claimcourt.corpora import dense
from claimcourt.corpora.faiss_process import FaissProcess
from claimcourt.pipeline.models.precision import precision_for

AS_ON_MACOS = """
import sys
from doubles import word_models
from claimcourt import Document, Workspace
from claimcourt.corpora import dense
from claimcourt.pipeline.run import resources

dense._SAFE_BESIDE_TORCH, resources.local_models = False, lambda *_: word_models()
with Workspace() as workspace:
    workspace.ingest(Document("ferry", "The ferry is free."))
    print(workspace.verify("The ferry is free.").verdict, "faiss" in sys.modules)
"""


def python(*arguments, path):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


def test_where_faiss_clashes_with_torch_it_is_never_loaded_beside_it(root, write):
    write("faiss.py", "raise SystemExit('the working folder is on the path')")
    done = python(write("own/script.py", AS_ON_MACOS), path=[root, root / "tests"])
    assert (done.stdout, done.stderr) == ("SUPPORTED False\n", "")


def test_a_large_index_gives_the_same_hits_as_on_windows(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(400, 16)).astype(np.float32)
    monkeypatch.setattr(dense, "MOST_EXACT", 100)

    def hits(folder):
        folder.mkdir()
        dense.DenseIndex.build(range(350), lambda ids: vectors[list(ids)], folder)
        index = dense.DenseIndex.open(folder, lambda ids: vectors[list(ids)])
        index.add(range(350, 400))
        return [index.search(vectors[7], 5, *only) for only in ((None, ()), (None, {7}), ([3, 390], ()))]

    usual = hits(Path("usual"))
    monkeypatch.setattr(dense, "_OPENS_FILES", False)
    monkeypatch.setattr(dense, "_SAFE_BESIDE_TORCH", False)
    assert hits(Path("bücher")) == usual
    assert (7 in usual[0], 7 in usual[1], set(usual[2])) == (True, False, {3, 390})


def test_faiss_s_process_passes_errors_on_reports_its_death_and_ends_with_its_index(write):
    apart = FaissProcess()
    with pytest.raises(RuntimeError):
        apart.read(write("dense.faiss", "junk"), False)
    apart._process.kill()
    with pytest.raises(ClaimcourtError, match="has died"):
        apart.make_exact("dense.faiss", 4)
    process = FaissProcess()._process
    gc.collect()
    assert process.returncode is not None


def test_a_checkout_without_symbolic_links_imports_its_own_code(root, tmp_path):
    """git writes a file that holds the link's target."""
    inner = ("corpora", "pipeline", "provenance", "retrievers")
    for name in ("claimcourt", *inner):
        shutil.copytree(root / name, name, symlinks=True, ignore=shutil.ignore_patterns("weights"))
    for name in inner:
        Path("claimcourt", name).unlink()
        Path("claimcourt", name).write_text(f"../{name}")
    done = python("-c", "from claimcourt.provenance import verdicts; print(verdicts.__file__)", path=[tmp_path])
    assert done.stdout.strip() == str(tmp_path / "provenance" / "verdicts.py"), done.stderr


def test_a_workspace_needs_no_link_of_either_kind(empty, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    for call in ("link", "symlink"):
        monkeypatch.setattr(os, call, refuse)
    for name in ("ferry", "tower"):  # the second index would share the first one's files
        empty.ingest(Document(name, f"The {name} is free."))
    verdict = empty.verify("The tower is free.")
    empty.rotate_key()
    empty.backup("backup.zip")
    with Workspace("restored") as restored:
        restored.restore("backup.zip")
        assert (verdict.verdict, restored.audit(verdict.verdict_id).passed) == ("SUPPORTED", True)


@pytest.mark.parametrize(
    ("flags", "chosen"),
    [("avx2 avx512f", "float32"), ("avx2 avx_vnni", "int8"), ("avx512_vnni avx512_bf16", "bfloat16"), ("", "float32")],
)
def test_a_coarser_precision_is_chosen_only_where_the_processor_has_instructions_for_it(flags, chosen):
    assert precision_for(set(flags.split())) == chosen
