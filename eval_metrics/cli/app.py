"""What every command has in common: its help, and the refusal of repeated or empty options."""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

import typer
from typer.core import TyperCommand

from eval_metrics.errors import InputError

Function = TypeVar("Function", bound=Callable[..., None])


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(() if ctx.resilient_parsing else given).items():
            name, value = option.opts[0], values.get(option.name or "")
            if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise InputError(f"{name} takes one value, and was given {times} times.")
            # An unset shell variable would otherwise name the current folder. A group can be ''.
            if name != "--baseline" and "" in (value if isinstance(value, list) else [value]):
                raise InputError(f"{name} is empty. Give it a value, or leave it out.")
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        # Typer would reflow the examples, which must stay one command to a line.
        examples, self.epilog = self.epilog, None
        super().format_help(ctx, formatter)
        self.epilog = examples
        formatter.write(examples or "")


def new_app(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def command(app: typer.Typer, name: str, *examples: str) -> Callable[[Function], Function]:
    """Register a command. Each example is what follows `eval-metrics` on a command line."""
    epilog = " Examples:\n" + "".join(f"   eval-metrics {example}\n" for example in examples)
    return app.command(name, cls=_Command, epilog=epilog)
