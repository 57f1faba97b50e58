"""The product beside its peers, in one run, on the same unseen drafts.

    python -m benchmarks.speed [requests bulk hop cold training features]

Where there is a GPU, everything uses it and the CTranslate2 peer is left out.
"""

import io
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Annotated

import numpy as np
import typer

from benchmarks import peers
from benchmarks.site import Site, timed
from data.importing.writers import ExportFormat, write_history
from data.settings import Settings
from rewriter.bundle import Bundle
from safety_filter.runtime import Runtime
from training import corpus
from training.audience import Audience
from training.generator import train_generator
from training.loop import Schedule

FOLDER = Path(__file__).with_name("drafts")
DRAFTS = FOLDER.joinpath("report.txt").read_text("utf-8").splitlines()
PEERS_BULK = 16


def post(client, path, **body):
    return client.post(f"/v1/{path}", json=body).raise_for_status().json()


class Bench:
    def __init__(self, folder: Path, drafts: int, bulk: int) -> None:
        self.folder, self.site = folder, Site(folder / "home")
        self.drafts, self.many = DRAFTS[:drafts], list(islice(cycle(DRAFTS), bulk))
        self.runtime, self.bundle = Runtime.of(Settings()), Bundle.starter(Settings())

    @cached_property
    def ct2(self):
        return peers.CTranslate2(self.bundle, self.folder / "ct2")

    def requests(self) -> None:
        rivals = {"stock": peers.Stock(self.bundle, self.runtime.device)}
        rivals |= {} if self.runtime.gpu else {"CTranslate2": self.ct2}
        with self.site.serving() as client:
            systems = {name: peer.improve for name, peer in rivals.items()}
            systems["copylift"] = lambda drafts: post(client, "improve", subject=drafts[0])
            # In turn on each draft, so that all share the machine's moods. The first warms up.
            times = [[timed(run, [d]) for run in systems.values()] for d in ["Hello", *self.drafts]]
            for name, seconds in zip(systems, np.median(times[1:], axis=0), strict=True):
                print(f"one request, {name}: {seconds * 1000:.0f} ms")
        if self.runtime.gpu:
            with self.site.serving(celery=True) as client, ThreadPoolExecutor(16) as pool:
                each = lambda draft: timed(post, client, "improve", subject=draft)  # noqa: E731
                started, times = time.perf_counter(), list(pool.map(each, self.many))
                rate = len(times) / (time.perf_counter() - started)
                print(f"16 at once: {rate:.0f} a second, p99 {np.quantile(times, 0.99):.3f} s")

    def bulk(self) -> None:
        file = self.folder / "drafts.txt"
        file.write_text("\n".join(self.many), "utf-8")
        found = {"--file": timed(self.site.run, "improve", "--file", str(file), "--json")}
        with self.site.serving(celery=True) as client:
            started, job = time.perf_counter(), post(client, "jobs", subjects=self.many)
            while not client.get(f"/v1/jobs/{job['id']}?limit=0").json()["finished_at"]:
                time.sleep(0.5)
            found["/v1/jobs"] = time.perf_counter() - started
            print(f"the worker's memory: {self.site.megabytes()[-1]} MB")
        for name, seconds in found.items():
            print(f"{len(self.many)} drafts, {name}: {seconds / len(self.many):.2f} s a draft")
        if not self.runtime.gpu:
            seconds = timed(self.ct2.improve, self.many[:PEERS_BULK])
            print(f"{PEERS_BULK} drafts, CTranslate2 batched: {seconds / PEERS_BULK:.2f} s a draft")

    def hop(self) -> None:
        medians = []
        for celery in (False, True):
            with self.site.serving(celery=celery) as client:
                times = [timed(post, client, "rank", subjects=["Boots"]) for _ in range(200)]
                medians.append(median(times))
        print(f"the hop through Celery and Redis: {(medians[1] - medians[0]) * 1000:.1f} ms")

    def cold(self) -> None:
        for name, runs in (
            ("--help", [["--help"]] * 5),
            ("improve", [["improve", d] for d in DRAFTS[:5]]),
        ):
            print(f"cold {name}: {median(timed(self.site.run, *each) for each in runs):.2f} s")

    def training(self) -> None:
        size = 2000 if self.runtime.gpu else 32
        families = [family.sendable_only() for family in corpus.written("tight_*")[:size]]
        pairs, adapter = sum(len(family.lines) for family in families), self.bundle.generator
        schedule = Schedule(1e-4, 4, device=self.runtime.device)
        ours = train_generator(adapter, self.folder / "tuned", schedule, families).seconds
        theirs = peers.trainer_seconds(adapter, families, self.folder / "trainer")
        print(f"training: {pairs / ours:.1f} pairs a second; Seq2SeqTrainer {pairs / theirs:.1f}")

    def features(self) -> None:
        with self.site.serving() as client:
            for size in (10, 500):
                lines = [f"{n} reasons to save 20% on boots" for n in range(size)]
                sound = [
                    f"{'Go on, ' * (n % 2)}take 20% off boots{'!' * (n % 3)}" for n in range(size)
                ]
                check = timed(post, client, "check", draft="Save 20% on boots", candidates=sound)
                rank = timed(post, client, "rank", subjects=lines)
                print(f"{size} lines: check {check:.2f} s, rank {rank:.2f} s")
            plan = post(client, "tests", draft="Boots", lines=["New boots"], list_size=9000)
            paths = {
                "a recipient's arm": f"/v1/tests/{plan['id']}/arm?recipient=a",
                "the page": "/",
            }
            for name, path in paths.items():
                print(
                    f"{name}: {median(timed(client.get, path) for _ in range(100)) * 1000:.1f} ms"
                )
            for campaigns in (100, 20_000):
                self._history(client, campaigns)

    def _history(self, client, campaigns: int) -> None:
        arms = [[f"{DRAFTS[(c + a) % 100]} {c}" for a in range(16)] for c in range(campaigns)]
        text, file = io.StringIO(), self.folder / "history.csv"
        write_history(Audience({"question": 0.2}).history(arms), ExportFormat.HISTORY, text)
        file.write_text(text.getvalue(), "utf-8")
        brand = str(campaigns)
        found = {
            name: timed(self.site.run, name, *given, "--brand", brand)
            for name, given in {"import": [str(file)], "export": [], "pairs": ["--json"]}.items()
        }
        if campaigns <= 100:
            found["evaluate"] = timed(self.site.run, "evaluate", "--brand", brand)
        for path in ("history", "results", "field", "history/export"):
            query = {"brand": brand, "campaign_id": "c1"}
            found[f"GET {path}"] = timed(
                lambda p=path, q=query: client.get(f"/v1/{p}", params=q).raise_for_status()
            )
        print(
            f"{campaigns} campaigns:", ", ".join(f"{name} {s:.2f} s" for name, s in found.items())
        )


def main(
    parts: Annotated[list[str] | None, typer.Argument()] = None, drafts: int = 20, bulk: int = 1000
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), drafts, bulk)
        for part in parts or "requests bulk hop cold training features".split():
            getattr(bench, part)()


if __name__ == "__main__":
    typer.run(main)
