"""How much say each local seat should have. Prints the weights for `LOCAL_READERS`, fitted on held-out train claims."""

from __future__ import annotations

import numpy as np
from public_sets import TRAIN_SETS, arguments, opened, train_fold
from scipy.optimize import minimize
from scipy.special import log_softmax

from claimcourt.pipeline.court.premises import split_premises
from claimcourt.pipeline.court.seats import LOCAL_READERS, VIEWS
from claimcourt.pipeline.models.calibration import Calibration
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, STANCES
from claimcourt.retrievers.progressive import Inquiry
from claimcourt.retrievers.sentences import reading_text

CLAIMS_A_SET = 40
FLOOR = 5e-4
# The sample is small, so the fit is pulled towards the shares that the judge's own, larger fit gave these two.
PRIOR = np.log([{"scholar": 1.0, "scout": 0.5}.get(name, 0.25) for name in LOCAL_READERS])
STIFFNESS = 4.0


def main() -> None:
    args = arguments(__doc__).parse_args()
    readings, labels = [], []
    for name in TRAIN_SETS:
        resources = opened(args.data, args.workspace, name)
        runtime = resources.runtime(Calibration.shipped())
        for one in train_fold(args.data, name, held_out=True)[:CLAIMS_A_SET]:
            claim, *more = split_premises(one.claim.statement())
            if more:
                continue
            best = Inquiry(claim, resources.index(), runtime, runtime).open("pro", 3)[0]
            texts = [reading_text(best.document, VIEWS[reader.views[0]](best)) for reader in LOCAL_READERS.values()]
            seats = zip(LOCAL_READERS.values(), texts, strict=True)
            readings.append([runtime.read(reader.model, reader.adapted, claim, [text])[0] for reader, text in seats])
            labels.append({gold.doc_id: gold.label for gold in one.evidence}.get(best.document.id, NOT_ENOUGH_INFO))
    logs, wanted = np.log(np.array(readings) + FLOOR), np.array([STANCES.index(label) for label in labels])

    def loss(exponents: np.ndarray) -> float:
        pooled = log_softmax(np.einsum("s,csk->ck", np.exp(exponents), logs), axis=1)
        return (
            -pooled[np.arange(len(wanted)), wanted].sum() + STIFFNESS * (exponents - PRIOR).var() * len(exponents) / 2
        )

    weights = np.exp(minimize(loss, np.full(len(LOCAL_READERS), -2.0)).x)
    print(f"{len(labels)} claims")
    for place, name in enumerate(LOCAL_READERS):
        alone = (logs[:, place].argmax(1) == wanted).mean()
        print(f"{name}: weight {weights[place] / weights.max():.2f}, right alone {alone:.3f}")


if __name__ == "__main__":
    main()
