"""Every setting, from folioline.toml in the home and from FOLIOLINE_* variables, which win."""

import os
from pathlib import Path
from typing import Annotated, Any, get_args

from platformdirs import user_data_path
from pydantic import Field, StringConstraints, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from ..errors import BadInput, BadSettings
from ..steps import Kind
from ..typed_files import explain, read_toml
from .delivery import DeliverySettings
from .lines import Line
from .pages import PageSettings
from .service import MetricsSettings, WatchSettings, WorkerSettings
from .shelves import ShelfSettings
from .stamps import StampSettings
from .text import TextSettings
from .web import WebSettings

SETTINGS_FILE = "folioline.toml"
LineName = Annotated[str, StringConstraints(pattern=r"^\w[\w-]*$")]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FOLIOLINE_", env_nested_delimiter="__", frozen=True, extra="forbid")

    home: Path = Field(description="The folder with `folioline.toml`. Relative paths in settings start here.")
    database_url: str | None = Field(None, description="PostgreSQL's URL. The default is SQLite in the home.")
    broker_url: str | None = Field(None, description="RabbitMQ's or Redis's URL. The default is SQLite in the home.")
    outbox: Path = Field(Path("outbox"), description="Where deliveries appear.")
    derived: Path = Field(Path("derived"), description="Where access copies and crops are kept.")
    lines: dict[LineName, Line] = Field(
        default_factory=lambda: {kind: Line(kind=kind) for kind in get_args(Kind)},
        description="The watched folders, by name.",
    )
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

    def inbox(self, line: str) -> Path:
        return self.path(self.line(line).inbox or Path("inbox", line))


def load_settings(home: Path | None = None) -> Settings:
    """The settings of a home, which need not exist yet."""
    home = Path(home or os.environ.get("FOLIOLINE_HOME") or user_data_path("folioline")).expanduser().absolute()
    file = home / SETTINGS_FILE
    try:
        written: dict[str, Any] = read_toml(file) if file.exists() else {}
        return Settings(**{**written, "home": home}).model_copy(update={"home": home})
    except ValidationError as error:
        raise BadSettings(f"{file} or the environment: {explain(error, Settings)}") from error
    except (BadInput, SettingsError) as error:
        raise BadSettings(str(error)) from error
