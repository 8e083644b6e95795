"""What the benchmarks of scans share."""

from folioline.core.results.scans import Said
from folioline.core.settings.scans import ScanSettings
from folioline.models.scans.judging import Judgement


def judged(looks):
    return Judgement(looks, [Said()] * len(looks), ScanSettings()).scans()
