"""Dask runs this in each worker, so that it reads with the doubles. A claim about an axe kills it, once."""

import os
import signal
from dataclasses import replace
from pathlib import Path

from doubles import WordReader, word_models

from claimcourt.pipeline.run import resources


class Mortal(WordReader):
    def read(self, pairs, adapter):
        if any("axe" in claim for _, claim in pairs) and not (killed := Path(os.environ["KILLED"])).exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return super().read(pairs, adapter)


resources.local_models = lambda *_: replace(word_models(), readers={"base": Mortal(), "large": Mortal()})
