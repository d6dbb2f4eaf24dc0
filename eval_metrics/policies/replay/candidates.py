"""The policies to replay: from names, import specs or Python objects to something to call."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from eval_metrics.errors import InputError, listed, quoted, suggestion
from eval_metrics.files.user_code import Code, accepts, is_async, load_code, setting_up
from eval_metrics.policies.logs.catalog import Catalog
from eval_metrics.policies.replay.built_in import Route, built_in_policies

# Objects or specs by name; or texts as --policy takes them.
Policies = Mapping[str, object] | Iterable[str] | None

ARGUMENTS = ("query", "intent", "available_tools", "metadata")
_FORM = f"Give a function of ({', '.join(ARGUMENTS)}), or an object with such a route method."


@dataclass(frozen=True)
class Candidate:
    """A policy to replay, under the name that the results give it."""

    name: str
    code: Code
    is_built_in: bool = False

    def start(self) -> tuple[Route, bool]:
        """What to call in one replay, and whether it is async.

        A class is instantiated anew, so that no state outlives the replay.
        """
        policy, subject = self.code.target, f"The policy {quoted(self.name)}"
        advice = "A class must work with no arguments; otherwise, name an instance."
        with self.code.imports(), setting_up(f"{subject} could not be set up", advice):
            if inspect.isclass(policy):
                policy = policy()
            route = getattr(policy, "route", policy)
        if not callable(route):
            raise InputError(
                f"{subject} is of type {type(route).__name__} and cannot be called. {_FORM}"
            )
        return _taking_keywords(route, subject), is_async(route)


def _taking_keywords(route: Route, subject: str) -> Route:
    try:
        parameters = inspect.signature(route).parameters
    except (TypeError, ValueError):  # native code may have no signature
        return route
    if accepts(route, **dict.fromkeys(ARGUMENTS)):
        return route
    pairs = zip(parameters, ARGUMENTS, strict=False)
    swapped = any(theirs != ours and theirs in ARGUMENTS for theirs, ours in pairs)
    if swapped or not accepts(route, *ARGUMENTS):
        raise InputError(f"{subject} takes ({', '.join(parameters)}). {_FORM}")
    return lambda query, intent, available_tools, metadata: route(
        query, intent, available_tools, metadata
    )


def name_policies(policies: Policies) -> dict[str, object] | None:
    """The objects or specs by name, however they were given. None stands for the built-in ones."""
    if policies is None:
        return None
    if isinstance(policies, Mapping):
        named = list(policies.items())
    else:
        named = [_split(text) for text in ([policies] if isinstance(policies, str) else policies)]
    _check_names([name for name, _ in named])
    return dict(named)


def load_candidates(named: Mapping[str, object] | None, catalog: Catalog) -> list[Candidate]:
    built_in = built_in_policies(catalog)
    if named is None:
        named = {name: name for name in built_in}
    return [_load(name, policy, built_in) for name, policy in named.items()]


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
    if isinstance(policy, str) and policy in built_in:
        return Candidate(name, Code(built_in[policy], policy), is_built_in=True)
    if isinstance(policy, str) and ":" not in policy:
        raise InputError(
            f"{quoted(policy)} is not a policy. Write NAME=package.module:name, "
            f"NAME=file.py:name, or one of {listed(built_in, most=4)}."
        )
    return Candidate(name, load_code(policy))
