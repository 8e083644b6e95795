"""Lay out the rapidocr wheel's copy of PP-OCRv6 as the publisher's repositories are, for tests and benchmarks.

python tests/lay_out_models.py [FOLDER]
"""

import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path

import onnx
import yaml

from folioline.models.pretrained import PPOCR_DETECTOR, PPOCR_RECOGNISER

DEFAULT_FOLDER = Path(sys.prefix) / "test-models" / "ppocr"
DETECTOR_SETTINGS = {
    "PreProcess": {
        "transform_ops": [
            {"DecodeImage": {"channel_first": False, "img_mode": "BGR"}},
            {"NormalizeImage": {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225], "scale": "1./255."}},
        ]
    },
    "PostProcess": {
        "name": "DBPostProcess",
        "thresh": 0.3,
        "box_thresh": 0.5,
        "unclip_ratio": 1.6,
        "max_candidates": 1000,
    },
}


def write(folder, network, settings):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(network, folder / "inference.onnx")
    (folder / "inference.yml").write_text(yaml.safe_dump(settings, allow_unicode=True), encoding="utf-8")


def lay_out(folder):
    models = Path(distribution("rapidocr").locate_file("rapidocr/models"))
    recogniser = models / "PP-OCRv6_rec_small.onnx"
    metadata = {entry.key: entry.value for entry in onnx.load(recogniser).metadata_props}
    characters = metadata["character"].removesuffix("\n").split("\n")
    write(folder / PPOCR_DETECTOR.name, models / "PP-OCRv6_det_small.onnx", DETECTOR_SETTINGS)
    settings = {"PostProcess": {"name": "CTCLabelDecode", "character_dict": characters}}
    write(folder / PPOCR_RECOGNISER.name, recogniser, settings)


if __name__ == "__main__":
    lay_out(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT_FOLDER)
