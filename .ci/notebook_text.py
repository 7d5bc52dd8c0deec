"""Print a notebook's cells as text, for `git diff`. Needs only the standard library."""

import json
import sys
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path


def lines(notebook: dict) -> Iterator[str]:
    """All but cell ids and execution counts, which change without the notebook changing."""
    yield f"# notebook {json.dumps(notebook['metadata'], sort_keys=True)}"
    for cell in notebook["cells"]:
        yield f"\n# %% {cell['cell_type']} {json.dumps(cell['metadata'], sort_keys=True)}"
        yield "".join(cell["source"])
        for part in [*cell.get("attachments", {}).values(), *cell.get("outputs", [])]:
            yield from (f"#> {line}" for line in output_text(part).splitlines())


def output_text(output: dict) -> str:
    """Printed text, an error, or each form of a value. A picture is only named."""
    if "text" in output:
        return "".join(output["text"])
    if "ename" in output:
        return f"{output['ename']}: {output['evalue']}"
    forms = []
    for kind, content in sorted(output.get("data", output).items()):
        if kind == "text/plain":
            forms.append("".join(content))
        else:
            forms.append(f"[{kind} {sha256(json.dumps(content).encode()).hexdigest()[:8]}]")
    return "\n".join(forms)


def convert(content: bytes) -> bytes:
    try:
        return "\n".join([*lines(json.loads(content)), ""]).encode(errors="backslashreplace")
    except (ValueError, LookupError, TypeError, AttributeError):
        return content  # No notebook, as in the middle of a merge: git shows it as it is.


if __name__ == "__main__":
    sys.stdout.buffer.write(convert(Path(sys.argv[1]).read_bytes()))
