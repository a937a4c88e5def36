"""The public surface as data: what each name `has`, what it `requires` of a caller, and the only values it `allows`.

A result's class is named by how it is reached, as in `Verdict.evidence.quotes`, since only exported names are public.
"""

import dataclasses
import inspect
import json
import sys
import typing
from collections import ChainMap

import click
from released.driving import entry_point, served

import claimcourt


def today():
    api = served("serve", lambda client: client.get("/v1/openapi.json").json())
    found = dict([*_exports(), *_commands(entry_point(), "claimcourt"), *_routes(api)])
    return {name: {kind: sorted(items) for kind, items in facts.items() if items} for name, facts in found.items()}


def write(path):
    lines = (f" {json.dumps(name)}: {json.dumps(facts)}" for name, facts in sorted(today().items()))
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def breaks(released, now):
    """Whatever could stop a program that was written for `released`."""
    for name, old in released.items():
        if (new := now.get(name)) is None:
            # A list of choices may give way to any value. The loss of the option itself shows in its owner.
            yield from [f"{name} is gone"] * ("allows" not in old)
            continue
        yield from (f"{name} has lost {one}" for one in old.get("has", ()) if one not in new.get("has", ()))
        yield from (
            f"{name} now requires {one}" for one in new.get("requires", ()) if one not in old.get("requires", ())
        )
        if "allows" in new:
            yield from (f"{name} refuses {one}" for one in old.get("allows", ()) if one not in new["allows"])


def _exports():
    exported = {name: getattr(claimcourt, name) for name in claimcourt.__all__}
    yield "import claimcourt", {"has": exported}
    for name, value in exported.items():
        yield from _class(name, value) if inspect.isclass(value) else _callable(name, value)
        if inspect.isclass(value) and not issubclass(value, Exception):
            yield from _callable(name, value.__init__)


def _class(name, kind):
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("claimcourt")]
    members = {key: value for base in ours for key, value in vars(base).items() if not key.startswith("_")}
    fields = {key: hint for base in ours for key, hint in _hints(base).items() if not key.startswith("_")}
    yield name, {"has": {*members, *fields}}
    for key, hint in fields.items():
        yield from _results(f"{name}.{key}", hint)
    for key, member in members.items():
        if inspect.isfunction(member):
            yield from _callable(f"{name}.{key}", member)


def _callable(name, function):
    has, requires = [], []
    hints = {} if function.__name__ == "__init__" else _hints(function)
    for place, one in enumerate(one for one in inspect.signature(function).parameters.values() if one.name != "self"):
        if one.kind is one.VAR_KEYWORD:
            has += [f"{key}=" for kind in typing.get_args(hints.get(one.name)) for key in kind.__annotations__]
            continue
        has += [f"{one.name}=", *[f"{one.name} at {place}"] * (one.kind is one.POSITIONAL_OR_KEYWORD)]
        requires += [one.name] * (one.default is one.empty)
    yield f"{name}(...)", {"has": has, "requires": requires}
    if f".{function.__name__}()" not in name:  # a method may return another of its own class
        yield from _results(f"{name}()", hints.get("return"))


def _results(name, hint):
    if dataclasses.is_dataclass(hint) and hint.__name__ not in claimcourt.__all__:
        yield from _class(name, hint)
    for inner in typing.get_args(hint):
        yield from _results(name, inner)


def _hints(annotated):
    """`typing.get_type_hints` stops at a name that is imported only for type checkers."""
    loaded = [vars(module) for name, module in list(sys.modules.items()) if name.startswith("claimcourt")]
    names, hints = ChainMap(vars(sys.modules[annotated.__module__]), *loaded), {}
    for key, hint in inspect.get_annotations(annotated).items():
        try:
            hints[key] = eval(hint, {}, names) if isinstance(hint, str) else hint
        except NameError:
            hints[key] = None
    return hints


def _commands(command, name):
    context, has, requires = click.Context(command), [], []
    arguments = [one for one in command.params if isinstance(one, click.Argument)]
    for one in command.params:
        if one in arguments:
            spellings = [f"argument {arguments.index(one) + 1}"]
            has += [f"{spellings[0]}..."] * (one.nargs == -1)
        else:
            spellings = [f"{spelling}{'' if one.is_flag else '='}" for spelling in (*one.opts, *one.secondary_opts)]
            has += [f"${one.envvar}"] * bool(one.envvar)
        has += spellings
        requires += spellings[:1] * one.required
        if isinstance(one.type, click.Choice):
            for spelling in spellings:
                yield f"{name} {spelling}", {"allows": one.type.choices}
    yield name, {"has": has, "requires": requires}
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _commands(command.get_command(context, child), f"{name} {child}")


def _routes(api):
    for path, methods in api["paths"].items():
        for method, operation in methods.items():
            name, parameters = f"{method.upper()} {path}", operation.get("parameters", ())
            has = [*(f"{one['name']}=" for one in parameters), *operation["responses"]]
            yield name, {"has": has, "requires": [one["name"] for one in parameters if one.get("required")]}
            for one in parameters:
                yield from _schema(api, f"{name} {one['name']}", one["schema"], asked=True)
            for content in operation.get("requestBody", {}).get("content", {}).values():
                yield from _schema(api, f"{name} body", content["schema"], asked=True)
            for status, response in operation["responses"].items():
                schema = response.get("content", {}).get("application/json", {}).get("schema", {})
                yield from _schema(api, f"{name} answer", schema, asked=False) if status.startswith("2") else ()


def _schema(api, name, schema, asked):
    if "$ref" in schema:
        schema = api["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    if properties := schema.get("properties"):
        yield name, {"has": properties, "requires": schema.get("required", ()) if asked else ()}
        for key, inner in properties.items():
            yield from _schema(api, f"{name}.{key}", inner, asked)
    if asked and "enum" in schema:
        yield name, {"allows": schema["enum"]}
    for inner in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from _schema(api, name, inner, asked)
