"""Twice what one worker can answer, for minutes on end. Refusals should be clean and memory flat.

python -m benchmarks.overload --minutes 10
"""

import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from statistics import median

import typer

from benchmarks.site import Site, timed

DRAFTS = Path(__file__).with_name("drafts").joinpath("report.txt").read_text("utf-8").splitlines()


def main(minutes: int = 10) -> None:
    with (
        tempfile.TemporaryDirectory() as home,
        (site := Site(Path(home))).serving(celery=True) as client,
    ):

        def ask(draft):
            return client.post("/v1/improve", json={"subject": draft})

        capacity = 10 / sum(timed(ask, draft) for draft in DRAFTS[:10])
        print(f"capacity {capacity:.2f} a second")
        drafts, by_minute = cycle(DRAFTS), []
        with ThreadPoolExecutor(200) as pool:
            for minute in range(minutes):
                ends, asked = time.monotonic() + 60, []
                while time.monotonic() < ends:
                    asked.append(pool.submit(ask, next(drafts)))
                    time.sleep(0.5 / capacity)
                by_minute.append(asked)
                print(
                    f"minute {minute + 1}: MB of Redis, API, worker {site.megabytes()}", flush=True
                )
        responses = [each.result() for asked in by_minute for each in asked]
        for status, count in Counter(each.status_code for each in responses).items():
            same = [each for each in responses if each.status_code == status]
            seconds = median(each.elapsed.total_seconds() for each in same)
            told = sum("retry-after" in each.headers for each in same)
            print(f"{status}: {count} answers, median {seconds:.3f} s, {told} with Retry-After")


if __name__ == "__main__":
    typer.run(main)
