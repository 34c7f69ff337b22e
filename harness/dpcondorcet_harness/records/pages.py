"""Render a record as a self-contained HTML page, in which users' text stays text."""

from dpcondorcet.toolkit import escape_text

from .documents import format_abridged_json

_MAX_JSON_LENGTH = 3000


def render_template(package: str, name: str, **context: object) -> str:
    """Render the template `name` of `package`, which may include "page.css"."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.PackageLoader(source, ".") for source in (package, __package__)]
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_escape_control_characters,
    )
    environment.filters["as_json"] = lambda value: format_abridged_json(value, _MAX_JSON_LENGTH)
    environment.filters["thousands"] = "{:,}".format
    environment.filters["figure"] = "{:.3g}".format
    return environment.get_template(name).render(**context)


def _escape_control_characters(value: object) -> object:
    """Autoescaping handles markup. The output of a macro is already escaped."""
    return value if hasattr(value, "__html__") else escape_text(value)
