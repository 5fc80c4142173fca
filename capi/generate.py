"""Makes the Fortran module's regular parts, and the C API's reference page, from keel.h and types.h.

With --check it changes nothing, and fails if the files in the tree differ from what it would write.
"""

import argparse
import difflib
import sys
from pathlib import Path

from generator import fortran_c, fortran_native, header, reference

ROOT = Path(__file__).resolve().parent.parent
BY_HAND = ("values", "special")


def generated_files() -> dict[str, str]:
    api = header.read(ROOT / "capi/include/keel/keel.h")
    types = header.read(ROOT / "sdk/include/keel/types.h")
    declarations = types.declarations() + api.declarations()
    by_hand = "".join((ROOT / f"capi/fortran/keel_{name}.f90").read_text() for name in BY_HAND)
    return {
        "capi/fortran/keel_c.f90": fortran_c.module(declarations),
        "capi/fortran/keel.f90": fortran_native.module(declarations, by_hand),
        "docs/reference/c-api.md": reference.page(api, types),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    differences: list[str] = []
    for name, text in generated_files().items():
        path = ROOT / name
        former = path.read_text() if path.exists() else ""
        if check:
            differences += difflib.unified_diff(former.splitlines(True), text.splitlines(True), name, name)
        elif text != former:
            path.write_text(text)
    if differences:
        sys.exit(
            "".join(differences) + "These files have drifted from the headers; run python3 capi/generate.py"
        )


if __name__ == "__main__":
    main()
