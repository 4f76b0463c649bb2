"""Time one Python peer: peers.py <peer> <directory>. Prints a work and its seconds on each line.

A writer's directory holds its inputs; a reader's is a logdir. An absent peer prints nothing.
"""

import importlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

WRITERS = {"tensorboardX": "tensorboardX", "PyTorch": "torch.utils.tensorboard"}
CALLS = 20_000
ALL_POINTS = 10_000_000


def time_writer(module: str, inputs: Path) -> None:
    summary_writer = importlib.import_module(module).SummaryWriter
    np = importlib.import_module("numpy")
    numbers = np.fromfile(inputs / "numbers", "f8")
    image = np.fromfile(inputs / "pixels", "u1").reshape(512, 512, 3) / 255

    def measure(work: str, count: int, log: Callable[[Any, int], object]) -> None:
        rounds = []
        for _ in range(3):
            with tempfile.TemporaryDirectory() as logdir:
                writer = summary_writer(logdir)
                start = time.perf_counter()
                for step in range(count):
                    log(writer, step)
                writer.close()  # the one flush, which waits for the writer's thread
                rounds.append((time.perf_counter() - start) / count)
        print(work, min(rounds))

    measure("scalar", CALLS, lambda w, step: w.add_scalar("loss", 0.1, step))
    measure("ten", CALLS // 10, lambda w, step: [w.add_scalar(t, 0.1, step) for t in "abcdefghij"])
    # 30 buckets is the same work as ours, and quicker than their default of 1,549.
    measure("histogram", 3, lambda w, step: w.add_histogram("h", numbers, step, bins=30))
    measure("image", 10, lambda w, step: w.add_image("image", image, step, dataformats="HWC"))


def time_accumulator(logdir: Path) -> None:
    module = importlib.import_module("tensorboard.backend.event_processing.event_accumulator")
    start = time.perf_counter()
    module.EventAccumulator(str(logdir), size_guidance={"scalars": 0}).Reload()
    print("read", time.perf_counter() - start)


def load_in_data_server(binary: str, logdir: Path) -> float:
    command = [binary, f"--logdir={logdir}", "--host=127.0.0.1", "--port=0", "--verbose"]
    command += ["--reload=once", f"--samples-per-plugin=scalars={ALL_POINTS}"]
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            if not any("Finished load cycle" in line for line in server.stderr or []):
                raise SystemExit("The data server stopped before it had loaded the logdir.")
            return time.perf_counter() - start
        finally:
            server.terminate()


def time_data_server(logdir: Path) -> None:
    if binary := importlib.import_module("tensorboard_data_server").server_binary():
        print("read", min(load_in_data_server(binary, logdir) for _ in range(3)))


def main() -> None:
    peer, directory = sys.argv[1], Path(sys.argv[2])
    try:
        if peer in WRITERS:
            time_writer(WRITERS[peer], directory)
        elif peer == "accumulator":
            time_accumulator(directory)
        else:
            time_data_server(directory)
    except ImportError as error:
        print(error, file=sys.stderr)


if __name__ == "__main__":
    main()
