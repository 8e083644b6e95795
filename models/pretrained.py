"""Every pretrained model that Folioline downloads. All are under the Apache 2.0 licence."""

from .weights import Weights

DINOV2 = Weights(
    "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", ("config.json", "model.safetensors")
)
PPOCR_DETECTOR = Weights(
    "PaddlePaddle/PP-OCRv6_small_det_onnx",
    "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
    ("inference.onnx", "inference.yml"),
)
PPOCR_RECOGNISER = Weights(
    "PaddlePaddle/PP-OCRv6_small_rec_onnx",
    "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
    ("inference.onnx", "inference.yml"),
)
ALL = (DINOV2, PPOCR_DETECTOR, PPOCR_RECOGNISER)
