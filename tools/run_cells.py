"""Runs cells in a Jupyter kernel, shuts it down, and prints what each cell showed, as JSON.

run_cells.py CELLS.json COMMAND...

The command starts the kernel, and has {connection_file} in it.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

SECONDS = 60


def run_cell(client: Any, code: str) -> dict[str, str]:
    shown: list[str] = []

    def note(message: dict[str, Any]) -> None:
        content = message["content"]
        shown.append(content.get("text") or content.get("data", {}).get("text/plain", ""))

    reply = client.execute_interactive(code, output_hook=note, timeout=SECONDS)
    return {"status": reply["content"]["status"], "shown": "".join(shown)}


def run_cells(cells: list[str], command: list[str], kernels: Path) -> list[dict[str, str]]:
    (kernels / "r").mkdir()
    spec = {"argv": command, "display_name": "R", "language": "R"}
    (kernels / "r" / "kernel.json").write_text(json.dumps(spec))
    specs = KernelSpecManager(kernel_dirs=[str(kernels)])
    manager = KernelManager(kernel_name="r", kernel_spec_manager=specs, ip="127.0.0.1")
    manager.start_kernel(stdout=sys.stderr)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=SECONDS)
        return [run_cell(client, code) for code in cells]
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


def main() -> None:
    cells = json.loads(Path(sys.argv[1]).read_text())
    with tempfile.TemporaryDirectory() as kernels:
        json.dump(run_cells(cells, sys.argv[2:], Path(kernels)), sys.stdout)


if __name__ == "__main__":
    main()
