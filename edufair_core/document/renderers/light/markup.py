"""HTML elements. All text reaches the page through `words` or a `tip`, which escape it."""

from html import escape


def box(kind: str, *inside: str, tip: str = "", **variables: str) -> str:
    """Return an element of the class `kind`, with CSS variables and a text to show on hover."""
    style = ";".join(f"--{name}:{value}" for name, value in variables.items())
    attributes = f' style="{style}"' if style else ""
    if tip:
        # On a touch screen, a tap gives the element the focus, which shows the tip too.
        attributes += f' data-tip="{escape(tip)}" tabindex="-1"'
    return f'<div class="{kind}"{attributes}>{"".join(inside)}</div>'


def words(kind: str, text: str, **variables: str) -> str:
    return box(kind, escape(text), **variables)


def percent(share: float) -> str:
    return f"{100 * share:.2f}%"
