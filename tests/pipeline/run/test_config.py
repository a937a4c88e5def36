import json

import pytest

CLAIM = ("verify", "--claim", "The ferry is free.")
REMOTE = '[seat.a]\nmodel = "m"\nurl = "http://127.0.0.1:9/v1"\n'
SECRET = "sk-live-9c1d0e55"


def test_the_config_arranges_the_court_and_flags_override_it(town, server, cli, write):
    config = f"""
        Protocol = "Three_Round"
        seats = ["scout", "counsel"]
        [seat.counsel]
        model = "words"
        url = "{server.url}"
        count = 2
        max-new-tokens = 99
        brief = "Fares"
        parameters = {{ temperature = 0.3 }}
    """
    write(".claimcourt/config.toml", config)
    row = json.loads(cli(*CLAIM, "--json").stdout)
    assert (row["rounds"], {one["seat"] for one in row["trace"]}) == (3, {"scout", "counsel-1", "counsel-2"})
    assert {(request["max_tokens"], request["temperature"]) for request in server.requests} == {(99, 0.3)}
    assert all('with the brief "Fares"' in prompt for prompt in server.prompts)
    row = json.loads(cli(*CLAIM, "--json", "--protocol", "panel", "--seats", "Critic, counsel-2").stdout)
    assert (row["rounds"], {one["seat"] for one in row["trace"]}) == (2, {"critic", "counsel-2"})


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('protocol = "duel"', "Choose one of: rotating"),
        ("seats = 9", "from 1 to 8"),
        ("seats = []", "1 to 8 seats"),
        ('seats = ["scout", "Scout"]', "named twice"),
        ('seats = ["oracle"]', "no seat 'oracle'"),
        ('seats = 1\ntopology = "star"', "two seats or more"),
        ('sparse = "yes"', "true or false"),
        ("concurrency = 0", "from 1 to 256"),
        ("quorum = 4", "has 3 seats"),
        ('[seats.a]\nmodel = "m"', "[seat.NAME]"),
        ('[[seat]]\nmodel = "m"', "[seat.NAME]"),
        ("[seat.a]", "needs a `model`"),
        ('[seat.scout]\ncorpus = "absent"', "corpus 'absent'"),
        ('[seat.a]\nmodel = "m"\nurl = "localhost:11434"', "should look like"),
        (f'[seat.a]\nmodel = "m"\nurl = "http://me:{SECRET}@127.0.0.1/v1"', "no password"),
        (f'{REMOTE}api_key = "{SECRET}"', "environment variable"),
        (f'{REMOTE}api_key_env = "{SECRET}"', "not hold the key"),
        (f'{REMOTE}api_key_env = "UNSET_COURT_KEY"', "is not set"),
        (f'{REMOTE}timeout = "long"', "should be a number"),
        (f"{REMOTE}max_tokens = 100", "max_new_tokens"),
        (f"{REMOTE}sparse = true", "whole court's setting"),
        (f"{REMOTE}modle = 1", "unknown setting 'modle'"),
    ],
)
def test_a_mistake_in_the_config_is_named_and_no_secret_is_repeated(town, cli, write, config, cause):
    write(".claimcourt/config.toml", config)
    message = cli("verify", write("claims.txt", "One is.\nTwo is."), status=2).stderr
    assert cause in message
    assert SECRET not in message
