"""`hopseal run`: one scenario on one engine, into one folder."""

import argparse
import sys
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hopseal.cli.parsing import Commands, add_command
from hopseal.cli.running import add_set_option, prepare_to_run, setting_pairs
from hopseal.dissector import open_command
from hopseal.dissector.locations import root_warning
from hopseal.experiments.engines import ENGINE_NAMES, engine_class

SETTLING_SECONDS = 600  # by when the nodes of `field` have made their first scans


def _settings_help() -> str:
    from hopseal.experiments import application
    from hopseal.experiments.settings import SETTINGS

    common = {name: setting.metadata["help"] for name, setting in SETTINGS.items()}
    common |= application.HELP
    sections = [_section("settings", common)]
    for engine in ENGINE_NAMES:
        if own := {k: v for k, v in engine_class(engine).OPTIONS.items() if k not in common}:
            sections.append(_section(f"settings of --engine {engine}", own))
    return "\n\n".join(sections)


def _section(title: str, helps: Mapping[str, str]) -> str:
    rows = (
        textwrap.fill(f"  {name:<15} {text}", 79, subsequent_indent=" " * 18)
        for name, text in helps.items()
    )
    return "\n".join([f"{title}:", *rows])


def add_parser(commands: Commands) -> None:
    parser = add_command(
        commands,
        "run",
        "Run a scenario in a simulator, an emulator or on real boards.",
        "hopseal run collect --topology grid:10x10 --set interval=60 --out runs/grid",
        _run,
    )
    parser.add_argument("scenario", help="chain, star, collect or a TOML file")
    parser.add_argument("--topology", help="a file, or chain:6, star:5, grid:10x10, random:200")
    parser.add_argument("--engine", help=f"{', '.join(ENGINE_NAMES)} (default: ns3)")
    parser.add_argument("--seed", type=int, help="the same seed repeats a simulation (default: 1)")
    add_set_option(parser, "a setting, as below")
    parser.add_argument("--out", type=Path, help="the folder to fill (default: a new one in runs/)")
    parser.add_argument("--dry-run", action="store_true", help="show what would be reserved or run")
    parser.add_argument(
        "--survey", action="store_true", help="measure the nodes' links instead, into links.k7"
    )
    plain_help = parser.format_help

    def format_help() -> str:
        parser.epilog = f"{_settings_help()}\n\n{parser.epilog}"
        return plain_help()

    # Listing the engines' settings imports them all, so that waits until help is asked for.
    parser.format_help = format_help  # type: ignore[method-assign]


def _run(arguments: argparse.Namespace) -> None:
    prepare_to_run()
    from hopseal.cli.capacity import warn_of_run
    from hopseal.experiments import folder as files
    from hopseal.experiments.api import prepare, run

    experiment = prepare(
        arguments.scenario,
        topology=arguments.topology,
        engine=arguments.engine,
        seed=arguments.seed,
        settings=setting_pairs(arguments.set),
    )
    folder = arguments.out or _new_folder(experiment.scenario)
    files.check_folder(folder)
    warn_of_run(experiment)

    if arguments.dry_run:
        print(f"{experiment.scenario} on {experiment.engine}, {experiment.settings.duration:g} s")
        print(experiment.make_engine(folder).preview())
    elif arguments.survey:
        from hopseal.experiments.survey import survey

        links = survey(experiment, folder, progress=True).links
        print(f"{sum(link.pdr > 0 for link in links)} links heard: {folder / files.LINKS}")
    else:
        summary = run(experiment, folder, progress=True)
        _print_result(summary, folder)
        settings = experiment.settings
        if settings.profile == "field" and settings.warmup < SETTLING_SECONDS and summary["energy"]:
            print(
                "hopseal: warning: radio time and battery life include the nodes' first scans for "
                "neighbours; for a settled network, add --set warmup=10min",
                file=sys.stderr,
            )


def _new_folder(scenario: str) -> Path:
    number = 1
    while (folder := Path("runs", f"{scenario}-{number}")).exists():
        number += 1
    return folder


def _print_result(summary: Mapping[str, Any], folder: Path) -> None:
    from hopseal.experiments import folder as files

    sent, delivered = summary["sent"], summary["delivered"]
    share = f" ({delivered / sent:.1%})" if sent else ""
    frames = f", in {summary['frames']} frames" if summary["frames"] else ""
    print(f"delivered:   {delivered} of {sent} readings{share}{frames}")
    if lost := {fate: count for fate, count in summary["fates"].items() if fate != "delivered"}:
        print("lost:        " + ", ".join(f"{count} {fate}" for fate, count in lost.items()))
    if unseen := summary["sent_unseen"]:
        print(f"not counted: {unseen} readings, sent while their source's console was away")
    if foreign := summary["foreign"]["frames"]:
        print(f"not counted: {foreign} frames of other networks on the channel")
    if dropped := {reason: count for reason, count in summary["dropped"].items() if count}:
        print("dropped:     " + ", ".join(f"{count} {reason}" for reason, count in dropped.items()))
    if summary["unreachable"]:
        print("unreachable: " + ", ".join(summary["unreachable"]))
    if (duty := summary["duty_cycle"]) and (life := summary["lifetime_days"]):
        origin = summary["energy"]["origin"]
        print(f"radio on:    {duty['mean']:.2%} of the time, at most {duty['max']:.2%} ({origin})")
        print(f"battery:     {life['median']:.1f} days, at least {life['min']:.1f} (modelled)")
    if attack := summary.get("attack"):
        counts = (f"{attack[name]} {name}" for name in ("injected", "forwarded", "stored"))
        print("attack:      " + ", ".join(counts))
    print(f"report:      {folder / files.REPORT}")
    if summary["frames"]:
        print(f"capture:     {open_command(folder / files.CAPTURE, folder / files.KEYS)}")
        if warning := root_warning():
            print(warning, file=sys.stderr)
