"""Settings, from the environment or `.env`. None is needed to start."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import platformdirs
from dotenv.parser import parse_stream
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from agents.spelling import likeliest
from arena.errors import ArenaError

APP_NAME = "mlb-arena"
# The demo lives in a year of its own, so that it is the same on every machine and is never taken for real.
DEMO_NOW = datetime(2099, 6, 29, 15, 5, tzinfo=UTC)


class Settings(BaseSettings):
    """Each field is the lower-case spelling of its environment variable."""

    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore", str_strip_whitespace=True
    )

    database_url: SecretStr | None = None
    arena_home: Path = Field(default_factory=lambda: platformdirs.user_data_path(APP_NAME))
    arena_postgres_bin: Path | None = None
    arena_now: datetime | None = None

    arena_agents: Path | None = None
    arena_book: str = "draftkings"
    arena_books: str = ""

    odds_api_key: SecretStr | None = None
    newsapi_key: SecretStr | None = None
    anthropic_api_key: SecretStr | None = None
    anthropic_workspace_id: str | None = None
    anthropic_base_url: str | None = None
    arena_daily_spend: float = Field(default=0.25, ge=0, allow_inf_nan=False)
    arena_feeds: str | None = None
    arena_embedding_model: str | None = None

    port: int = Field(default=8501, ge=1, le=65535)
    arena_host: str = "127.0.0.1"
    arena_password: SecretStr | None = None
    arena_public: bool = False
    arena_notify: SecretStr | None = None
    arena_heartbeat_url: SecretStr | None = None
    arena_project_url: str | None = None
    arena_tasks: bool = False
    arena_repair_command: str | None = None

    arena_mlb_url: str = "https://statsapi.mlb.com"
    arena_odds_url: str = "https://api.the-odds-api.com"
    arena_espn_url: str = "https://site.api.espn.com"
    arena_kalshi_url: str | None = None  # unset, the real host is asked only if no other service has a stand-in
    arena_weather_url: str = "https://api.open-meteo.com"
    arena_past_weather_url: str | None = None  # unset, the real host is asked only if the one above is real too
    arena_newsapi_url: str = "https://newsapi.org"
    arena_retrosheet_url: str = "https://www.retrosheet.org"
    arena_register_url: str = "https://raw.githubusercontent.com/chadwickbureau/register/master/data"
    arena_odds_archive_url: str = (
        "https://www.sportsbookreviewsonline.com/wp-content/uploads/sportsbookreviewsonline_com_737"
    )

    # `arena --demo` sets this, so that the dashboard and other child processes read the demo's database too.
    arena_demo: bool = False

    @field_validator("arena_now")
    @classmethod
    def _in_utc(cls, moment: datetime | None) -> datetime | None:
        if moment and moment.year < 2000:  # 20250601 would pass as seconds since 1970
            raise ValueError("write a moment such as 2025-06-01T15:00Z")
        return moment and (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))

    @field_validator("arena_project_url")
    @classmethod
    def _fit_for_a_header(cls, address: str | None) -> str | None:
        if address and not re.fullmatch(r"https?://[\w.:/~%+-]+", address, re.ASCII):
            raise ValueError("write a plain public address, such as https://example.org/my-arena")
        return address

    @field_validator("arena_home", "arena_postgres_bin", "arena_agents")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().resolve()

    @model_validator(mode="after")
    def _demo_spends_nothing(self) -> Self:
        if self.arena_demo:
            self.arena_now = DEMO_NOW
            self.anthropic_api_key = self.odds_api_key = self.newsapi_key = None
        return self

    def moved_services(self) -> list[str]:
        """The addresses that are not the real host's, by their settings' names."""
        real = {name: it.default for name, it in Settings.model_fields.items() if str(it.default).startswith("https:")}
        return [name.upper() for name, address in real.items() if getattr(self, name).rstrip("/") != address]

    @property
    def books(self) -> list[str]:
        """Those that the user can reach. With none, every book is."""
        return [name.strip() for name in self.arena_books.split(",") if name.strip()]

    def secrets(self) -> list[str]:
        """Every key and password that is set, for whatever must keep them out of a record."""
        return [value.get_secret_value() for value in vars(self).values() if isinstance(value, SecretStr)]

    def without_keys(self, text: str) -> str:
        for secret in self.secrets():
            # A rehearsal's key may be as short as "x", which must not eat the Red Sox.
            pattern = re.escape(secret) if len(secret) >= 8 else rf"(?<!\w){re.escape(secret)}(?!\w)"
            text = re.sub(pattern, "***", text)
        return text


def load_settings() -> Settings:
    """Read the settings; a wrong one is named without its value, which may be a key."""
    try:
        _check_env_file(Path(".env"))
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise ArenaError(f"{str(first['loc'][0]).upper()} is not valid: {first['msg']}.") from None
    except UnicodeDecodeError:
        raise ArenaError(".env is not UTF-8 text. Save it again as UTF-8.") from None


def _check_env_file(path: Path) -> None:
    """A line that can't be read, or a misspelt setting, would otherwise be passed over in silence."""
    if not path.is_file():
        return
    with path.open(encoding="utf-8-sig") as lines:
        for binding in parse_stream(lines):
            name = (binding.key or "").lower()
            if binding.error or (name and binding.value is None):
                raise ArenaError(f"Can't read line {binding.original.line} of .env. Write it as NAME=value.")
            if name.startswith("arena_") and name not in Settings.model_fields:
                meant = likeliest(name, Settings.model_fields)
                raise ArenaError(f".env sets {name.upper()}, which is no setting. Did you mean {meant.upper()}?")
