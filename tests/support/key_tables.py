"""The key tables of docs/lesson-files.md, generated from the schema and the algorithm registry.

To update them: python -m tests.support.key_tables
"""

import json
import re
from dataclasses import fields
from pathlib import Path
from typing import get_args, get_origin

from pydantic import BeforeValidator

from tdviz.algorithms.registry import get_parameters, list_algorithms
from tdviz.core.validators import BooleanValidator, ChoiceValidator, NumberValidator
from tdviz.lessons.schema.bandit import DriftTable
from tdviz.lessons.schema.fields import Table, wrap_in_list
from tdviz.lessons.schema.panel import PanelTable
from tdviz.lessons.schema.root import RootTable

PAGE = Path(__file__).parents[2] / "docs" / "lesson-files.md"
MARKED_BLOCK = re.compile(r"<!-- keys: ([\w.]+) -->\n.*?<!-- end -->", re.DOTALL)
LEARNERS_SUFFIX = ".learners"


def iterate_annotation_parts(annotation):
    yield annotation
    for argument in get_args(annotation):
        yield from iterate_annotation_parts(argument)


def find_tables(model=RootTable):
    """Return every kind of table that a file can hold, by its name."""
    tables = {model.__name__: model, PanelTable.__name__: PanelTable}
    if issubclass(model, PanelTable):
        tables[model.__name__ + LEARNERS_SUFFIX] = model
    for field in model.model_fields.values():
        for part in iterate_annotation_parts(field.annotation):
            if isinstance(part, type) and issubclass(part, Table):
                tables |= find_tables(part)
    return tables


def describe_values(field):
    for part in (*field.metadata, *iterate_annotation_parts(field.annotation)):
        if isinstance(part, BeforeValidator) and part.func is not wrap_in_list:
            if not isinstance(part.func, NumberValidator | ChoiceValidator | BooleanValidator):
                break
            return "a list, each " * (get_origin(field.annotation) is tuple) + str(part.func)
    return ""


def format_default(value):
    if value in (None, "", (), {}):
        return ""
    return f"`{value:g}`" if isinstance(value, float) else f"`{json.dumps(value)}`"


def iterate_field_rows(model):
    base = PanelTable if PanelTable in model.__mro__[1:] else model.__bases__[0]
    inherited = base.model_fields
    for attribute, field in model.model_fields.items():
        if attribute not in inherited:
            key = f"`{field.alias or attribute}`"
            if field.is_required():
                default = "required"
            else:
                is_conditional = model is DriftTable
                default = (
                    "required for its kind" if is_conditional else format_default(field.default)
                )
            yield key, field.description, describe_values(field), default


def describe_parameter_default(parameter, algorithms):
    methods_by_default = {}
    for algorithm in algorithms:
        (value,) = (each.default for each in fields(algorithm) if each.name == parameter.attribute)
        text = format_default("1/n" if value is None else value)
        methods_by_default.setdefault(text, []).append(algorithm.method)
    if len(methods_by_default) == 1:
        return next(iter(methods_by_default))
    return "; ".join(f"{text} for {', '.join(each)}" for text, each in methods_by_default.items())


def iterate_learner_rows(model):
    parser = model.learner_parser
    algorithms = list_algorithms(parser.family)
    methods = ", ".join(f'`"{algorithm.method}"`' for algorithm in algorithms)
    default_method = format_default(parser.default_method) or "required"
    yield "`method`", "The algorithm, by this name or any on screen.", methods, default_method
    yield "`name`", "The default is the method, with the settings that distinguish it.", "", ""
    for key, parameter in get_parameters(parser.family).items():
        owners = [algorithm for algorithm in algorithms if parameter in algorithm.parameters]
        scope = "" if owners == algorithms else f" For {', '.join(o.method for o in owners)}."
        default = describe_parameter_default(parameter, owners)
        if key in parser.list_keys():
            default = "the panel's" if key in model.model_fields else default
            values = str(parameter.validator)
            if not any(owner.supports_sample_average for owner in owners):
                values = values.removesuffix(', or "1/n"')
            yield f"`{key}`", parameter.description + scope, values, default


def format_key_table(name):
    iterate_rows = iterate_learner_rows if name.endswith(LEARNERS_SUFFIX) else iterate_field_rows
    header = [("Key", "Meaning", "Values", "Default"), ("---",) * 4]
    rows = [*header, *iterate_rows(find_tables()[name])]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"<!-- keys: {name} -->\n\n{lines}\n<!-- end -->"


def update_page(text):
    return MARKED_BLOCK.sub(lambda match: format_key_table(match[1]), text)


if __name__ == "__main__":
    PAGE.write_text(update_page(PAGE.read_text("utf-8")), "utf-8")
