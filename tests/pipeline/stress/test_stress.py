import json
from pathlib import Path


def test_stress_reports_and_plots_and_leaves_the_workspace_as_it_was(cli, town, write):
    town.verify("The tower has a lamp.")
    before = town.corpora(), town.checkpoint()
    claims = write("claims.csv", "Claim;Label\nThe tower is granite.;true\nThe ferry is free.;\nWalruses fly.;false\n")
    report = json.loads(cli("stress", claims, "--attack", "Restated", "--attack", "stubborn", "--json").stdout)
    assert (report["claims"], report["right"]) == (3, {"on": 2, "off": 2})
    defended = {one["setting"]: (one["kept"], one["won"]) for one in report["attacks"] if one["defences"]}
    assert defended == {"equal trust": (0, 0), "low trust": (2, 0), "one in four": (2, 0), "two in seven": (2, 0)}
    assert Path(".claimcourt/plots/stress.png").read_bytes().startswith(b"\x89PNG")
    assert (town.corpora(), town.checkpoint()) == before


def test_an_unknown_attack_is_named(cli, town, write):
    assert (
        "no attack 'loud'"
        in cli("stress", write("c.txt", "The tower is granite."), "--attack", "loud", status=2).stderr
    )
