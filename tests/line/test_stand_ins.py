"""Readings while the hub's weights cannot be had, and what a reading's version covers."""

import os

import huggingface_hub
import pytest
from PIL import Image

from folioline.analysis import text as analysis
from folioline.core.errors import Unavailable
from folioline.core.settings.lines import Line
from folioline.demo import text as samples
from folioline.models.weights import Weights
from folioline.store import ledger
from folioline.store.batches import pages_of
from folioline.store.status import problems
from folioline.store.text.readings import reading_of
from folioline.workers.reprocessing import reprocess_batches
from tests.support import on_both_databases, process, work_off


def with_text_settings(store, **values):
    store.settings = store.settings.model_copy(update={"text": store.settings.text.model_copy(update=values)})


@pytest.fixture
def read_sign(store, tmp_path):
    store.settings.lines["scans"] = Line(kind="scenes")
    Image.fromarray(samples.sign()).save(tmp_path / "sign.png")
    return lambda name: process(store, "scans", name, [tmp_path / "sign.png"])


def engine_of(store, batch):
    with store.read() as session:
        return reading_of(session, pages_of(session, batch.id)[0].id).engine


@on_both_databases
def test_a_stand_in_replaces_no_better_reading_and_the_hub_is_tried_again(store, read_sign, monkeypatch):
    first, weights, real, hub = read_sign("first"), store.settings.text.model_dir, Weights.folder, {"up": False}

    def folder(self, within=None):
        if not hub["up"]:
            raise Unavailable("The hub is away.")
        return real(self, weights)

    monkeypatch.setattr(Weights, "folder", folder)
    monkeypatch.setattr(analysis, "ASK_THE_HUB_SECONDS", 1e-6)
    with_text_settings(store, model_dir=None)
    second = read_sign("second")
    assert reprocess_batches(store, [], ["read"], only_outdated=True) == 0
    reprocess_batches(store, ["first"], ["read"], only_outdated=False), work_off(store)
    assert (engine_of(store, first), engine_of(store, second)) == ("ppocr", "tesseract")
    with store.write() as session:
        assert problems(session)[0].reason.startswith("The hub is away. Until then the earlier reading stays")
        ledger.wake(session)
    hub["up"] = True
    assert reprocess_batches(store, [], ["read"], only_outdated=True) == 1
    work_off(store)
    assert (engine_of(store, first), engine_of(store, second)) == ("ppocr", "ppocr")
    analysis._best_engine.cache_clear()


def test_a_new_lexicon_or_language_model_outdates_a_reading(store, read_sign, tmp_path):
    def outdated():
        return reprocess_batches(store, [], ["read"], only_outdated=True), work_off(store)

    read_sign("b")
    (lexicon := tmp_path / "words.txt").write_text("reading\n")
    with_text_settings(store, lexicon=lexicon)
    assert (outdated(), outdated()) == ((1, 1), (0, 0))
    lexicon.write_text("reading\nroom\n"), os.utime(lexicon, (1, 1))
    assert outdated() == (1, 1)
    with_text_settings(store, language_model=False)
    assert outdated() == (1, 1)


def test_the_error_about_weights_keeps_its_cause(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise RuntimeError("Check your connection.") from OSError("certificate verify failed")

    monkeypatch.setenv("FOLIOLINE_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(Unavailable, match="certificate verify failed"):
        Weights("maker/model", "1", ("model.onnx",)).folder()
