"""`arena doctor`."""

import typer

from arena.cli.terminal import AsCsv, AsJson, print_table, say
from arena.errors import ArenaError

commands = typer.Typer()


@commands.command()
def doctor(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """Check the settings, keys, sources, database and age of the data, and say how to mend each.

    It asks every source once; with keys, that costs three of The Odds API's credits and one tiny call to Claude.

    Example: arena doctor
    """
    import xgboost  # noqa: F401  # it may lack a library of the machine's

    from arena.service.doctor import run_checks
    from arena.settings import load_settings

    settings = load_settings()
    say("Trying the database and each source.")
    findings = run_checks(settings)
    print_table([vars(finding) for finding in findings], as_json, as_csv)
    if failed := [finding.check for finding in findings if finding.state == "fail"]:
        raise ArenaError(f"Not well: {', '.join(failed)}. The column `mend` says what to do.")
