"""A command's --help, with its options grouped by purpose."""

from typing import Any

from typer.core import TyperCommand

OWN = "Options"  # those of one command, which come first
GROUPS = {
    "The game": ("settings", "misere"),
    "How to solve it": ("solver", "no_symmetry", "compile", "tolerance"),
    "Saved tables and clusters": ("table", "accept_edit", "cluster"),
    "Limits": ("memory", "time_limit", "threads"),
    "Help": ("debug", "help"),
}


class GroupedCommand(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows: dict[str, list[tuple[str, str]]] = {name: [] for name in ("Arguments", OWN, *GROUPS)}
        for each in self.get_params(ctx):
            if not (record := each.get_help_record(ctx)):
                continue
            if each.param_type_name == "argument":
                rows["Arguments"].append((each.metavar or record[0], record[1]))
            else:
                group = next((name for name, names in GROUPS.items() if each.name in names), OWN)
                rows[group].append(record)
        for heading, listed in rows.items():
            if listed:
                with formatter.section(heading):
                    formatter.write_dl(listed)
