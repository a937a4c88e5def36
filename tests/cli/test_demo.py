from pathlib import Path


def test_the_demo_works_in_a_folder_of_its_own_and_keeps_what_a_user_changed(models, cli, monkeypatch):
    monkeypatch.setenv("CLAIMCOURT_WORKSPACE", "mine")
    assert "Audit passed" in cli("demo").output
    assert [path.name for path in Path().iterdir()] == ["claimcourt-demo"]
    assert {path.name for path in Path("claimcourt-demo").iterdir()} == {".claimcourt", "claims.csv", "harbour"}
    Path("claimcourt-demo/claims.csv").write_text("claim\nWalruses vote.\n")
    again = cli("demo").output
    assert "Walruses vote." in again
    assert "0 added, 0 changed" in again


def test_a_step_that_fails_ends_the_demo(models, cli, write):
    write("here/claims.csv", "")
    assert "claimcourt audit" not in cli("demo", "here", status=2).output
