"""What every command has in common: its help, and the refusal of repeated or empty options."""

import inspect
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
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


@dataclass(frozen=True)
class OptionGroup:
    """Marks a parameter that stands for all the parameters of `declare`, and gets its result."""

    declare: Callable[..., Any]


def _with_option_groups(function: Callable[..., None]) -> Callable[..., None]:
    parameters: list[inspect.Parameter] = []
    groups = {}
    for name, parameter in inspect.signature(function).parameters.items():
        marks = getattr(parameter.annotation, "__metadata__", ())
        if group := next((mark for mark in marks if isinstance(mark, OptionGroup)), None):
            members = inspect.signature(group.declare).parameters
            groups[name] = group.declare, list(members)
            parameters += members.values()
        else:
            parameters.append(parameter)

    @wraps(function)
    def call(**given: Any) -> None:
        for name, (declare, members) in groups.items():
            given[name] = declare(**{member: given.pop(member) for member in members})
        function(**given)

    keywords = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    call.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in keywords}
    return call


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

    def register(function: Function) -> Function:
        app.command(name, cls=_Command, epilog=epilog)(_with_option_groups(function))
        return function

    return register
