"""Lay out a command's --help, and parse a command that takes a game.

The game's parameters are not known to the parser, which leaves them among the command's words.
"""

import inspect
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, get_args

import typer
from typer.core import TyperCommand

from cgt.cli.words import OPTION_PREFIX, Parameters
from cgt.errors import Error, InputError
from cgt.solving.catalogue import GAMES

if TYPE_CHECKING:
    from typer._click import Context, HelpFormatter

TABLE_OPTIONS = ("table", "tablebase", "endgames", "accept_edit", "cluster")
OWN = "Options"  # those of one command, which come first
GROUPS = {
    "The game": ("settings", "misere"),
    "How to solve it": ("solver", "no_symmetry", "no_shortcuts", "compile", "tolerance"),
    "Saved tables and clusters": TABLE_OPTIONS,
    "Limits": ("memory", "time_limit", "threads"),
    "Help": ("debug", "help"),
}
# What Typer adds to a line of help, and the reader knows already: `[required]`, or `x>=0`.
NOISE = re.compile(r"  \[(required|x>=\d)]$|; (x>=\d|\d<=x<=\d+)(?=]$)")
TEXT_OR_SWITCH = (str, str | None, list[str] | None, bool, bool | None)


class Command(TyperCommand):
    """A command whose --help shows its arguments as they are typed, and its options in groups."""

    def collect_usage_pieces(self, ctx: "Context") -> list[str]:
        arguments = [each for each in self.get_params(ctx) if each.param_type_name == "argument"]
        return [*(str(each.metavar) for each in arguments), "[OPTIONS]"]

    def format_options(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        rows: dict[str, list[tuple[str, str]]] = {name: [] for name in ("Arguments", OWN, *GROUPS)}
        for each in self.get_params(ctx):
            if not (record := each.get_help_record(ctx)):
                continue
            names, about = record[0], NOISE.sub("", record[1])
            if each.param_type_name == "argument":
                rows["Arguments"].append((str(each.metavar), about))
            else:
                group = next((name for name, keys in GROUPS.items() if each.name in keys), OWN)
                rows[group].append((names, about))
        for heading, listed in rows.items():
            if listed:
                with formatter.section(heading):
                    formatter.write_dl(listed)


class GameCommand(Command):
    """A command whose argument `words` starts with a game.

    Parsing leaves that game's `Parameters`, none of them set yet, in the context's `obj`.
    """

    ignore_unknown_options = True

    def parse_args(self, ctx: "Context", args: list[str]) -> list[str]:
        params = self.get_params(ctx)
        options = [name for each in params for name in (*each.opts, *each.secondary_opts)]
        options = [name for name in options if name.startswith("--")]
        try:
            plain_args = [_without_prefix(word, options) for word in args]
            given, _, _ = self.make_parser(ctx).parse_args(plain_args)
            ctx.obj = _parameters_of(given["words"][0], options) if given["words"] else None
        except (typer.TyperException, InputError):
            _explain_by_shared_name(args, options)
            raise
        if ctx.obj is None:
            _explain_by_shared_name(args, options)
        else:
            ctx.obj.refuse_shared_names(args)

        # Typer converts values with pydantic, whose import takes longer than a small solve.
        # So it is given only those that need converting.
        assert self.callback is not None
        declared = inspect.signature(self.callback).parameters
        for param in params:
            value = given.get(param.name)
            if param.name in declared and value in (None, ()):
                continue  # it keeps its default
            if param.name in declared and _is_text_or_switch(declared[param.name]):
                ctx.params[param.name] = list(value) if isinstance(value, tuple) else value
            else:
                param.handle_parse_result(ctx, given, [])
        return []


def _is_text_or_switch(parameter: inspect.Parameter) -> bool:
    annotated_type = get_args(parameter.annotation)[0]
    return annotated_type in TEXT_OR_SWITCH


def _without_prefix(word: str, options: Collection[str]) -> str:
    """Turn `--cgt-line` into `--line`. Any word that is no option stays as it is."""
    if not word.startswith(OPTION_PREFIX):
        return word
    plain = "--" + word.removeprefix(OPTION_PREFIX)
    return plain if plain.partition("=")[0] in options else word


def _parameters_of(game: str, options: Collection[str]) -> Parameters:
    if game.startswith("-"):
        raise InputError(f"{game} is no option of this command. Name the game before a parameter.")
    return Parameters(GAMES.find(game), options)


def _explain_by_shared_name(args: list[str], options: Collection[str]) -> None:
    """Raise if a shared name is why a command could not be parsed, or seems to have no game.

    In `--line 3 game.py` the parser takes 3 for the game, and in `--show game.py` it finds none.
    So where an option comes first, the game is the first word that names one.
    """
    if not any(word.startswith("--") for word in args):
        return
    for word in args if args[0].startswith("-") else args[:1]:
        try:
            parameters = _parameters_of(word, options)
        except Error:
            continue
        parameters.refuse_shared_names(args)
        return
