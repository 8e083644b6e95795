"""Every setting, from folioline.toml in the home and from FOLIOLINE_* variables, which win."""

import difflib
import os
from pathlib import Path
from typing import Annotated, Any, get_args

from platformdirs import user_data_path
from pydantic import Field, StringConstraints, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from ..batches import BatchFacts
from ..errors import BadInput, BadSettings
from ..folders import lies_in
from ..steps import Kind
from ..typed_files import explain, read_toml
from .delivery import DeliverySettings
from .lines import Line
from .newspapers import PageSettings
from .reference import entries
from .section import Place
from .service import MetricsSettings, WatchSettings, WorkerSettings
from .shelves import ShelfSettings
from .stamps import StampSettings
from .text import TextSettings
from .titles import NewspaperTitle, Titles, title_code
from .web import WebSettings

PREFIX = "FOLIOLINE_"
SETTINGS_FILE = "folioline.toml"
LineName = Annotated[str, StringConstraints(pattern=r"^\w[\w-]*$")]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_nested_delimiter="__", frozen=True, extra="forbid")

    home: Path = Field(description="The folder with `folioline.toml`. Relative paths in settings start here.")
    database_url: str | None = Field(None, description="PostgreSQL's URL. The default is SQLite in the home.")
    broker_url: str | None = Field(None, description="RabbitMQ's or Redis's URL. The default is SQLite in the home.")
    outbox: Place = Field(Path("outbox"), description="Where deliveries appear.")
    derived: Place = Field(Path("derived"), description="Where access copies and crops are kept.")
    previews_limit_gb: float = Field(
        100, gt=0, description="Past this, the oldest access copies of finished batches go."
    )
    lines: dict[LineName, Line] = Field(
        {}, description="The watched folders, by name. The default is one of each kind."
    )
    titles: Titles = Field({}, description="The newspapers, each under a short code of your choice.")
    watch: WatchSettings = WatchSettings()
    workers: WorkerSettings = Field(default_factory=WorkerSettings)
    metrics: MetricsSettings = MetricsSettings()
    web: WebSettings = WebSettings()
    pages: PageSettings = PageSettings()
    text: TextSettings = TextSettings()
    shelves: ShelfSettings = ShelfSettings()
    stamps: StampSettings = StampSettings()
    delivery: DeliverySettings = DeliverySettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    def path(self, setting: Path) -> Path:
        """Where a path given in the settings lies."""
        return self.home / setting.expanduser()

    def line(self, name: str) -> Line:
        if name not in self.lines:
            raise BadSettings(f"There is no line named {name}. {SETTINGS_FILE} has {', '.join(self.lines)}.")
        return self.lines[name]

    def title(self, stated: str | None, line: str) -> NewspaperTitle | None:
        """That of a bundle in this line whose name or batch.toml states this one."""
        is_bundle = line not in self.lines or self.lines[line].kind == "newspapers"
        return self.titles[code] if is_bundle and (code := title_code(self.titles, stated, line)) else None

    def language(self, facts: BatchFacts, line: str) -> str | None:
        """The batch's own word comes first, then its title's, then its line's."""
        sources = facts, self.title(facts.title, line), self.lines.get(line)
        return next((source.language for source in sources if source and source.language), None)

    def inbox(self, line: str) -> Path:
        return self.path(self.line(line).inbox or Path("inbox", line))


def load_settings(home: Path | None = None) -> Settings:
    """The settings of a home, which need not exist yet."""
    home = Path(home or os.environ.get("FOLIOLINE_HOME") or user_data_path("folioline")).expanduser().absolute()
    file = home / SETTINGS_FILE
    try:
        written: dict[str, Any] = read_toml(file) if file.exists() else {}
        _refuse_mistyped_variables()
        lines = {kind: {"kind": kind} for kind in get_args(Kind)}
        settings = Settings(**{"lines": lines, **written, "home": home}).model_copy(update={"home": home})
    except ValidationError as error:
        raise BadSettings(f"{file} or the environment: {explain(error, _names())}") from error
    except (BadInput, SettingsError) as error:
        raise BadSettings(str(error)) from error
    _refuse_loops(settings)
    return settings


def _refuse_loops(settings: Settings) -> None:
    """A line that watches what it writes would never come to an end."""
    for line in settings.lines:
        for name, written in (("outbox", settings.outbox / line), ("derived", settings.derived)):
            inbox, folder = settings.inbox(line), settings.path(written)
            if lies_in(folder, inbox) or lies_in(inbox, folder):
                raise BadSettings(f"The inbox of {line} overlaps {folder}. Move the inbox or `{name}`.")


def _refuse_mistyped_variables() -> None:
    """A variable that is silently ignored could leave a production line on the embedded database."""
    known = [name.upper().replace(".", "__") for name in _names()]
    for variable in (variable for variable in os.environ if variable.startswith(PREFIX)):
        name = variable.removeprefix(PREFIX)
        if name in known or ("__" in name and name.partition("__")[0] in known):  # the section checks its own names
            continue
        # Other FOLIOLINE_ variables are let be: Compose and Kubernetes set some of their own.
        if near := difflib.get_close_matches(name, known, 1, 0.85):
            raise BadSettings(f"{variable} is not a setting. Did you mean {PREFIX}{near[0]}?")


def _names() -> list[str]:
    """Every setting and section, as in `web.port` and `web`."""
    return list(dict.fromkeys([*Settings.model_fields, *(entry.name for entry in entries(Settings))]))
