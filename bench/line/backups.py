"""The memory and CPU time of backup, restore and move-database.

python -m bench.line.backups [--pages 200 2000]
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.line.servers import Postgres
from folioline.core.geometry import Box
from folioline.core.results.text import Reading, TextLine, Word
from folioline.core.settings import load_settings
from folioline.migrations import migrate
from folioline.store.store import Store
from folioline.store.tables import Batch, File, Page
from folioline.store.text import readings

LINES = 850  # with WORDS_IN_A_LINE, as on a broadsheet
WORDS_IN_A_LINE = 7


def broadsheet():
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices("abcdeghilmnorstu", k=chance.randint(2, 9))) for _ in range(2000)]
    lines = []
    for row in range(LINES):
        words = tuple(
            Word(chance.choice(vocabulary), Box(100 * place, 8 * row, 90, 30), round(chance.random(), 4))
            for place in range(WORDS_IN_A_LINE)
        )
        lines.append(TextLine(" ".join(word.text for word in words), Box(0, 8 * row, 700, 30), 0.9, words))
    return Reading(tuple(lines), 5000, 7000, "drawn", "1")


def fill(home, pages):
    """One batch with this many broadsheets that have been read."""
    home.mkdir()
    store = Store(load_settings(home))
    migrate(store)
    with store.write() as session:
        session.add(batch := Batch(line="scenes", kind="scenes", name="large", entry=b"large", steps=["read"]))
    read = readings.row_for(Page(id=0, batch_id=batch.id, file_id=0, content=""), broadsheet())
    for number in range(1, pages + 1):
        with store.write(lasting=False) as session:
            name = f"{number}.tif"
            session.add(file := File(batch_id=batch.id, name=name, entry=name.encode(), size=1, modified_ns=1))
            session.flush()
            session.add(page := Page(batch_id=batch.id, file_id=file.id, content=name, number=number))
            session.flush()
            readings.save(session, type(read)(**read.model_dump(warnings=False) | {"page_id": page.id}))
    store.engine.dispose()
    return (home / "folioline.db").stat().st_size


def measure(what, home, *arguments, **variables):
    command = [sys.executable, "-m", "folioline.cli", "--home", home, *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | variables)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    print(f"| {what} | {used.ru_maxrss / 1000:,.0f} MB | {used.ru_utime + used.ru_stime:.1f} s |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs="+", default=[200, 2000])
    options = parser.parse_args()
    for pages in options.pages:
        with tempfile.TemporaryDirectory() as scratch, Postgres() as server:
            home, backup, new = (Path(scratch, name) for name in ("home", "backup", "new"))
            print(f"{pages:,} broadsheets, {fill(home, pages) / 1e6:,.0f} MB")
            measure("`backup` from SQLite", home, "backup", backup)
            measure("`restore` to SQLite", new, "restore", backup)
            shutil.rmtree(new)
            measure("`move-database` to PostgreSQL", home, "move-database", server.url)
            measure("`backup` from PostgreSQL", home, "backup", backup, FOLIOLINE_DATABASE_URL=server.url)


if __name__ == "__main__":
    main()
