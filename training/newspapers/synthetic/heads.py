"""The parts of a synthetic page that recur: mastheads and running heads."""

from random import Random

from PIL import Image

from folioline.core.geometry import Box

from .filler import Filler
from .materials import BLACK, HEIGHT, WHITE, WIDTH, colour, fill, frame, lettering, stamp, words

_MONTHS = [
    "January",
    "Februar",
    "mars",
    "abril",
    "May",
    "Juni",
    "juillet",
    "August",
    "September",
    "Oktober",
    "novembre",
    "December",
]


def _dateline(random: Random) -> str:
    return f"{words(random, random.randint(0, 1)).title()} {random.choice(_MONTHS)} {random.randint(1800, 2030)}"


class SyntheticMasthead:
    """One design of front page. `design` replays the same choices on every issue, `issue` varies the rest."""

    def __init__(self, filler: Filler, name: str, area: Box, random: Random) -> None:
        self.filler, self.area, self._seed = filler, area, random.random()
        genre = filler.genre
        self.cover = random.random() < {"magazine": 0.85, "pamphlet": 0.9, "typescript": 0.35, "newsletter": 0.15}.get(
            genre, 0
        )
        self.bleeds = self.cover and genre in ("magazine", "pamphlet") and random.random() < 0.65
        self.ground = colour(random) if self.cover and filler.coloured and random.random() < 0.3 else WHITE
        modest = genre in ("newsletter", "typescript") and random.random() < 0.45
        tallest = 150 if self.cover or genre == "typescript" else 85 if filler.sparse else 72
        self.height = random.randint(10, 24) if modest else int(26 * (tallest / 26) ** random.random())
        self.drift = random.choice((0, 0, 0, 0.1, 0.25))  # how far its size and place vary between issues
        self.skybox = genre in ("tabloid", "daily") and random.random() < 0.4
        self.wanders = genre == "tabloid" and random.random() < 0.4
        self._name = self._set_name(name, random)

    def _set_name(self, name: str, random: Random) -> Image.Image:
        faces = self.filler.materials.faces
        blackletter = [face for face in faces if "Blankenburg" in face.name]
        if blackletter and "daily" in self.filler.genre and random.random() < 0.4:
            return lettering(name, blackletter[0], self.height)
        outlined = self.height > 40 and random.random() < 0.15
        name = name.split()[-1] if self.height > 70 else name
        bold = [face for face in faces if "Bold" in face.name or "Black" in face.name]
        face = random.choice(bold if bold and random.random() < 0.5 else faces)
        size = int(self.height * random.uniform(1, 1.4))
        return lettering(name.upper() if random.random() < 0.55 else name, face, size, outlined)

    def draw(self, page: Image.Image, issue: Random) -> tuple[Box, int]:
        """Returns the part that is the same on every issue, and the height at which the news begins."""
        design, filler, area = Random(self._seed), self.filler, self.area
        fill(page, Box(0, 0, WIDTH, HEIGHT), self.ground)
        if self.bleeds:
            filler.picture(page, Box(0, 0, WIDTH, HEIGHT).grown(-design.choice((0, 0, 0, 15))), issue)
        y = area.y + design.choice((-15, 0, 0, 0, 10, 30)) * filler.sparse + int(issue.random() * self.drift * 100)
        if self.skybox and not (self.wanders and issue.random() < 0.5):
            y = self._teasers(page, y, issue)
        elif design.random() < 0.25:
            y = self._folio(page, y, Random(self._seed), issue)
        plate = Box(area.x, y, area.width, self.height + design.randint(2, 26))
        narrower = int(issue.random() * self.drift * area.width)
        plate = plate._replace(x=area.x + issue.randint(0, narrower), width=area.width - narrower)
        recurring = self._nameplate(page, plate, design, issue)
        y = plate.bottom + 2
        if design.random() < 0.55:
            motto = filler.small(words(design, design.randint(3, 7)).title(), design.randint(1, 6))
            line = stamp(page, motto, Box(recurring.x, y, recurring.width, 14), BLACK)
            recurring, y = Box.around((recurring, line)), y + 15
        if design.random() < (0.4 if self.cover else 0.85):
            y = self._folio(page, y, design, issue)
        return recurring, y + design.randint(2, 22 if filler.sparse else 6)

    def imprint(self, page: Image.Image, box: Box) -> None:
        """The name again, small, as over a list of contents or of the staff."""
        stamp(page, self._name, box, BLACK)

    def _nameplate(self, page: Image.Image, plate: Box, design: Random, issue: Random) -> Box:
        filler, parts = self.filler, []
        ink = design.choice((BLACK, filler.accent))
        ground = design.random()
        if self.bleeds or self.ground != WHITE:
            ink = issue.choice((WHITE, WHITE, BLACK, colour(issue), filler.accent))
        elif filler.genre != "old daily" and ground < 0.22:
            if ground < 0.07:
                filler.picture(page, plate, Random(self._seed))
            else:
                fill(page, plate, colour(issue) if filler.coloured and ground < 0.11 else filler.accent)
            ink = WHITE
            parts.append(plate)
        elif ground > 0.87:
            frame(page, plate, ink, design.randint(1, 3))
        inner, sides = plate.grown(-2), design.choice(("", "", "l", "l", "r", "lr", "lr")) * (self.height < 75)
        ears = "daily" in filler.genre and design.random() < 0.7
        for side in sides:
            width = design.randint(35, 80)
            box = Box(inner.x if side == "l" else inner.right - width, inner.y, width, inner.height)
            if ears:
                design.choice((filler.text, filler.advertisement))(page, box, issue)
            elif design.random() < 0.3:
                logo = box._replace(height=max(box.height, 28))
                filler.picture(page, logo, design)
                parts.append(logo)
            else:
                parts.append(stamp(page, filler.materials.emblem(design, box.width, box.height), box, ink))
            inner = Box(inner.x + (width + 6) * (side == "l"), inner.y, inner.width - width - 6, inner.height)
        align = 0.5 if filler.genre == "old daily" else design.choice((0, 0.5, 0.5, 0.5, 1 if filler.sparse else 0))
        return Box.around((*parts, stamp(page, self._name, inner, ink, align)))

    def _teasers(self, page: Image.Image, y: int, issue: Random) -> int:
        count, height = issue.randint(2, 5), issue.randint(25, 50)
        width = self.area.width // count
        for place in range(count):
            box = Box(self.area.x + place * width, y, width - 4, height)
            issue.choice((self.filler.picture, self.filler.advertisement))(page, box, issue)
        return y + height + 3

    def _folio(self, page: Image.Image, y: int, design: Random, issue: Random) -> int:
        """The line with the number, place and date, and its rules."""
        line = Box(self.area.x, y + 3, self.area.width, self.filler.size + 6)
        texts = [f"Vol. {issue.randint(1, 90)} No. {issue.randint(1, 300)}", words(design, 3), _dateline(issue)]
        for text, align in zip(design.sample(texts, 3), (0, 0.5, 1), strict=True):
            if design.random() < 0.8:
                stamp(page, self.filler.small(text), line, BLACK, align)
        for edge in (line.y - 2, line.bottom):
            if design.random() < 0.65:
                fill(page, Box(line.x, edge, line.width, design.randint(1, 3)), self.filler.accent)
        return line.bottom + 3


class SyntheticRunningHead:
    """What tops the inner pages. It may repeat the name and a logo, and so look much like a small masthead."""

    def __init__(self, filler: Filler, name: str, area: Box, random: Random) -> None:
        self.filler, self.area = filler, area
        self.style = random.choice(("none", "number", "line", "line", "line", "band", "logo"))
        self.height = random.randint(12, 24) if self.style in ("band", "logo") else filler.size + 4
        self._name = lettering(name, random.choice(filler.headline_faces), min(self.height - 2, 14))
        self._logo = filler.materials.emblem(random, 2 * self.height, self.height)
        self._ruled = random.random() < 0.7

    def draw(self, page: Image.Image, number: int, issue: Random) -> int:
        """Returns the height at which the news begins."""
        line, outer = self.area._replace(height=self.height), number % 2
        if self.style == "none":
            return line.y
        ink = WHITE if self.style == "band" else BLACK
        if self.style == "band":
            fill(page, line, self.filler.accent)
        stamp(page, self.filler.small(str(number)), line, ink, 0.5 if self.style == "number" else outer)
        if self.style != "number":
            stamp(page, self._name, line, ink)
            stamp(
                page, self._logo if self.style == "logo" else self.filler.small(_dateline(issue)), line, ink, 1 - outer
            )
            if self._ruled:
                fill(page, Box(line.x, line.bottom + 1, line.width, 1), BLACK)
        return line.bottom + 6
