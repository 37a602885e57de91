"""How much one file may ask of the machine."""

MAX_PIXELS = 150_000_000
MAX_STACK_PIXELS = 4_000_000_000
MAX_PIECES = 1_000_000
MAX_FILE_VERTICES = 50_000_000
MAX_TEXT_BYTES = 1_000_000_000
MAX_UNZIPPED_BYTES = 500_000_000
MAX_SVG_ELEMENTS = 1_000_000
MAX_NESTING = 100


def check_limit(count: float, limit: int, what: str) -> None:
    """Raise ValueError if there are more than ``limit`` of ``what``."""
    if not count <= limit:
        raise ValueError(
            f"it has {count:,.0f} {what}, past the limit of {limit:,}. Split or reduce it."
        )
