"""The operator's settings, from the environment or `.env`. `.env.example` explains each."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_QUOTED = re.compile(r"^([\"'])(.*)\1$")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env",
        # Windows editors may begin a UTF-8 file with a byte order mark.
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
    )

    discord_token: SecretStr = SecretStr("")
    database_url: SecretStr = SecretStr("sqlite:///longwatch.db")
    privacy_policy_url: str | None = None
    shard_count: int | None = Field(default=None, ge=1)
    shard_ids: Annotated[list[int] | None, NoDecode] = None
    health_port: int | None = Field(default=None, ge=1, le=65535)
    commands_per_minute: int = Field(default=600, ge=1)
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    @model_validator(mode="before")
    @classmethod
    def _unquote(cls, given: dict[str, object]) -> dict[str, object]:
        """Strip quotes from values, since Docker's `--env-file` and Windows's `set` keep them."""
        bare = {
            name: _QUOTED.sub(r"\2", value.strip()) if isinstance(value, str) else value
            for name, value in given.items()
        }
        return {name: value for name, value in bare.items() if value != ""}

    @field_validator("privacy_policy_url")
    @classmethod
    def _check_link(cls, value: str | None) -> str | None:
        return value and str(HttpUrl(value))

    @field_validator("shard_ids", mode="before")
    @classmethod
    def _split_shard_ids(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("log_level", mode="before")
    @classmethod
    def _to_upper_case(cls, value: str) -> str:
        return value.upper()

    @model_validator(mode="after")
    def _check_shards(self) -> Self:
        if any(not 0 <= shard < (self.shard_count or 0) for shard in self.shard_ids or ()):
            raise ValueError("SHARD_IDS needs SHARD_COUNT, and each id must be below it")
        return self
