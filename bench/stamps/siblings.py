"""How often a stamp is accepted as its sibling, when only the sibling is in the catalogue.

    python -m bench.stamps.siblings [FIRST_SEED]

Synthetic siblings differ in one character or one word. Real ones are impressions of stamps that the proofreader has
not seen, with a few letters exchanged for others of the same impression.
"""

import json
import sys
from collections import defaultdict

from bench.common import DATA
from folioline.core.settings.stamps import StampSettings
from folioline.models.stamps.gallery import Gallery
from folioline.models.stamps.matching import rank
from training.stamps.calibration import specimens
from training.stamps.lettering import real_pairs, synthetic_pairs
from training.stamps.material import labelled_pages

FAMILIES = 200
FIRST_SEED = 300_000  # training uses lower ones, and the threshold was chosen from 200,000 on


def main():
    seed, accepted = int(sys.argv[1]) if sys.argv[1:] else FIRST_SEED, defaultdict(list)
    pages = labelled_pages(DATA / "stamps")[::6]
    for pairs in (synthetic_pairs(pages, range(seed, seed + FAMILIES)), real_pairs(*specimens(DATA / "stamps"), seed)):
        for name, reference, query in pairs:
            accepted[name].append(rank(query, Gallery.of([reference], [0]))[0].score >= StampSettings().accept)
    for name, outcomes in sorted(accepted.items()):
        print(json.dumps({"trial": name, "pairs": len(outcomes), "accepted": sum(outcomes)}))


if __name__ == "__main__":
    main()
