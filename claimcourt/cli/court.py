"""The options that arrange the court, shared by verify, decide and eval."""

from __future__ import annotations

import click

from claimcourt.cli.options import F

_OPTIONS = (
    click.option(
        "--llm",
        metavar="MODEL",
        help="A language model to ask about doubtful claims: ollama:NAME, openai:NAME, anthropic:NAME, gemini:NAME, "
        "transformers:NAME, a server's URL, a seat in config.toml, or none. With `llm` in --seats it hears them all.",
    ),
    click.option(
        "--llm-below",
        type=click.FloatRange(0, 1),
        metavar="P",
        help="A claim is doubtful under this confidence.  [default: 0.8]",
    ),
    click.option(
        "--protocol",
        metavar="[rotating|three-round|panel|free|PLUGIN]",  # checked later, so that --help searches no packages
        help="How the seats debate.  [default: rotating]",
    ),
    click.option(
        "--seats",
        metavar="N|NAMES|auto",
        help="Who sits: 1 to 8, or names with commas between, from config.toml, plugins and scout, scholar, sceptic, "
        "historian, stickler, outsider, critic, literalist. With auto, the gate chooses.",
    ),
    click.option(
        "--topology",
        type=click.Choice(["full", "chain", "star", "tree"], case_sensitive=False),
        help="Who hears whom.  [default: full]",
    ),
    click.option("--sparse/--no-sparse", default=None, help="Three speakers a round, who hear only a digest."),
    click.option(
        "--gate/--no-gate",
        default=None,
        help="Skip the debate when the first reading is clear.  [default: on for the usual court and --sparse]",
    ),
    click.option(
        "--tolerate", type=click.IntRange(0), metavar="F", help="Hold the verdict against F bad seats, of 3F + 1."
    ),
    click.option("--defences/--no-defences", default=None, help="Against forgeries and bad seats.  [default: on]"),
    click.option("--watermark/--no-watermark", default=None, help="Mark each seat's words.  [default: on]"),
    click.option("--figures/--no-figures", default=None, help="Have a seat do the claim's sums.  [default: on]"),
    click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="Cap the run's language model tokens."),
    click.option("--concurrency", type=click.IntRange(1), metavar="N", help="Model calls at once.  [default: 4]"),
)


def court_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
