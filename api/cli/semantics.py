"""`lexpect ice`, `lexpect space ...` and `lexpect design`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .options import Columns, File, Group, Output, Plot, Preset, PresetOption, emit

app = typer.Typer()


def _help(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, **more)


SpaceOption = Annotated[Path | None, _help("A space that you built. [default: English, bundled]")]
PriorWeight = Annotated[float | None, _help("The weight of the expectation in an update.")]
SampleSize = Annotated[float | None, _help("The weight of the new word in an update.")]
_ICE_SHOWN = (
    *("prime", "context", "target", "position", "word", "ice_bits", "ice_bits_lower"),
    *("ice_bits_upper", "distinctiveness_bits", "context_gain_bits", "note"),
)


@app.command()
def ice(
    text: Annotated[list[str] | None, typer.Argument(help="Sentences, or 'prime target'.")] = None,
    file: File = None,
    group: Group = None,
    columns: Columns = None,
    space: SpaceOption = None,
    preset: PresetOption = Preset.default,
    prior_weight: PriorWeight = None,
    sample_size: SampleSize = None,
    dimensions: Annotated[int | None, _help("Use plain counts of this many context words.")] = None,
    fit: Annotated[Path | None, _help("A saved fit, for 95% credible intervals.")] = None,
    plot: Plot = None,
    output: Output = None,
) -> None:
    """Semantic expectation (ICE) at each word, in bits."""
    options = locals() | {"text": text or None}
    from .. import expectation

    emit(expectation.ice, options, _ICE_SHOWN)
