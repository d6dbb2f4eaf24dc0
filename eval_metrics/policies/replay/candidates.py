"""The policies to replay: from names, import specs or Python objects to something to call."""

import inspect
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from traceback import format_exception_only
from typing import Any

from eval_metrics.errors import InputError, listed, quoted, suggestion
from eval_metrics.files.user_code import accepts, load
from eval_metrics.policies.logs.catalog import Catalog
from eval_metrics.policies.replay.built_in import Route, built_in_policies

# Objects or specs by name; or texts as --policy takes them.
Policies = Mapping[str, object] | Iterable[str] | None

ARGUMENTS = ("query", "intent", "available_tools", "metadata")
_FORM = f"Give a function of ({', '.join(ARGUMENTS)}), or an object with such a route method."


@dataclass(frozen=True)
class Candidate:
    name: str
    policy: Any
    source_file: str | None = None

    def start(self) -> Route:
        """What to call in one replay. A class is made anew, so no state outlives the replay."""
        try:
            policy = self.policy() if inspect.isclass(self.policy) else self.policy
            route = getattr(policy, "route", policy)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # sys.exit() and a cancelled task too
            raise self._error(
                f"could not be set up ({failure_text(error)}). "
                "A class must work with no arguments; otherwise, name an instance."
            ) from error
        if not callable(route):
            raise self._error(f"is of type {type(route).__name__} and cannot be called. {_FORM}")
        if inspect.iscoroutinefunction(route):
            raise self._error("is async. Wrap it in a plain function that calls asyncio.run().")
        return self._by_keyword(route)

    def _by_keyword(self, route: Route) -> Route:
        try:
            signature = inspect.signature(route)
        except (TypeError, ValueError):  # native code may have none
            return route
        if accepts(route, **dict.fromkeys(ARGUMENTS)):
            return route
        pairs = zip(signature.parameters, ARGUMENTS, strict=False)
        swapped = any(theirs != ours and theirs in ARGUMENTS for theirs, ours in pairs)
        if swapped or not accepts(route, *ARGUMENTS):
            raise self._error(f"takes ({', '.join(signature.parameters)}). {_FORM}")
        return lambda query, intent, available_tools, metadata: route(
            query, intent, available_tools, metadata
        )

    def _error(self, problem: str) -> InputError:
        return InputError(f"The policy {quoted(self.name)} {problem}")


def failure_text(error: BaseException) -> str:
    # Unlike str(), this survives an exception whose own text raises.
    return format_exception_only(error)[0].strip()[:200]


def load_candidates(policies: Policies, catalog: Catalog) -> list[Candidate]:
    built_in = built_in_policies(catalog)
    if policies is None:
        policies = built_in
    if isinstance(policies, Mapping):
        named = list(policies.items())
    else:
        named = [_split(text) for text in ([policies] if isinstance(policies, str) else policies)]
    _check_names([name for name, _ in named])
    return [_load(name, policy, built_in) for name, policy in named]


def select(candidates: list[Candidate], name: str) -> Candidate:
    by_name = {candidate.name: candidate for candidate in candidates}
    if name not in by_name:
        raise InputError(
            f"No policy named {quoted(name)} is replayed. {suggestion(name, by_name)} "
            "Or add it with --policy."
        )
    return by_name[name]


def _split(text: object) -> tuple[str, str]:
    if not isinstance(text, str):
        raise InputError("Each policy needs a name. Pass a mapping: policies={'mine': route}.")
    name, equals, spec = (part.strip() for part in text.partition("="))
    if not equals and ":" in name:
        raise InputError(f"The policy {quoted(text)} has no name. Write NAME={text}.")
    return name, spec if equals else name


def _check_names(names: list[str]) -> None:
    if not names:
        raise InputError("There is no policy to replay. Give one, or None for the built-in ones.")
    seen = set()
    for name in names:
        if not isinstance(name, str) or not name.strip():
            raise InputError("A policy has no name. Write NAME=SPEC.")
        # Names become file names, and some file systems ignore case.
        if name.casefold() in seen:
            raise InputError(f"Two policies are named {quoted(name)}. Rename one.")
        seen.add(name.casefold())


def _load(name: str, policy: object, built_in: Mapping[str, Route]) -> Candidate:
    if not isinstance(policy, str):
        return Candidate(name, policy)
    if policy in built_in:
        return Candidate(name, built_in[policy])
    if ":" not in policy:
        raise InputError(
            f"{quoted(policy)} is not a policy. Write NAME=package.module:name, "
            f"NAME=file.py:name, or one of {listed(built_in, most=4)}."
        )
    loaded, location = load(policy), policy.rpartition(":")[0]
    return Candidate(name, loaded, getattr(sys.modules.get(location), "__file__", location))
