"""What the demo's build and sync make. Their scripts are in files/."""

from pathlib import Path

VALUES = "order_values"
FOLDERS = ("marts", "destination")


def switch_to_cents(folder: Path) -> None:
    """From now on the build of VALUES succeeds, with every value 100 times too large."""
    (folder / f"marts/{VALUES}.in_cents").touch()
