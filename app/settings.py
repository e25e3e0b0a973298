"""Every setting, which is also a MORELIKE_* variable."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MORELIKE_", env_ignore_empty=True)

    folder: Path | None = Field(
        default=None, description="The folder of pictures. Default: the sample images."
    )
    data_dir: Path | None = Field(
        default=None,
        description="Where this collection's labels and index live. Default: under the data home.",
    )
    data_home: Path | None = Field(
        default=None,
        description="Holds a data folder for each collection. Default: your user data folder.",
    )
    model: str | None = Field(
        default=None,
        description="A pretrained model's hub name or folder, or 'none' for colour and texture "
        "alone. Default: the collection's last model, else SigLIP 2 if the extra is installed.",
    )
    exclude: Annotated[list[str], NoDecode] = Field(
        default=[], description="Keep what matches this name, path or pattern out, from now on."
    )
    unexclude: Annotated[list[str], NoDecode] = Field(
        default=[], description="Lift an earlier --exclude."
    )
    host: str = Field(default="127.0.0.1", description="The address to listen on.")
    port: int = Field(default=8000, ge=0, le=65535, description="The port to listen on.")
    public_host: Annotated[list[str], NoDecode] = Field(
        default=[], description="A host name under which others reach the server."
    )
    root_path: str = Field(
        default="",
        pattern=r"^(/[A-Za-z0-9._~-]+)*/?$",
        description="The sub-path under which a reverse proxy serves it, such as /photos.",
    )
    token: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z0-9._~+/=-]+$",
        description="An access token that lasts, and that every visitor is asked for.",
    )
    write_keywords: bool | None = Field(
        default=None,
        description="Whether the page and the API may write sidecars. Default: unless shared.",
    )
    access_log: bool = Field(default=False, description="Print a line for each request.")
    workers: int | None = Field(
        default=None, ge=1, le=256, description="Decoding processes. Default: one for each core."
    )
    cluster: str | None = Field(
        default=None, description="The address of a Dask scheduler to index on."
    )
    cluster_seconds: float = Field(
        default=30, gt=0, description="Seconds to wait for a cluster's scheduler, or any worker."
    )
    watch: bool = Field(default=True, description="Rescan when files change.")
    same_folder: bool = Field(
        default=False, description="Keep the collection although all of its pictures were replaced."
    )
    rescan_seconds: float = Field(
        default=900, gt=0, description="Seconds between rescans, for shares that send no events."
    )
    decode_seconds: float = Field(
        default=120, gt=0, description="Seconds that one file may take to decode."
    )
    max_megapixels: float = Field(
        default=300, gt=0, description="Larger pictures are refused from their header."
    )
    max_upload_mb: float = Field(default=100, gt=0, description="The largest upload, in MB.")
    max_boxes_mb: float = Field(default=1000, gt=0, description="The largest detector's file.")
    max_body_mb: float = Field(default=16, gt=0, description="The largest JSON body, in MB.")
    stall_seconds: float = Field(
        default=10, gt=0, description="Seconds that a request's body may stall."
    )
    open_searches: int = Field(
        default=16, ge=1, description="Searches whose current ranking is kept in memory."
    )
    exact_limit: int = Field(
        default=20_000, ge=1, description="Larger collections are searched by a compressed index."
    )

    @field_validator("exclude", "unexclude", "public_host", mode="before")
    @classmethod
    def _split_on_commas(cls, value: object) -> object:
        if isinstance(value, str):
            return [part.strip() for part in value.split(",") if part.strip()]
        return value

    @field_validator("port", mode="before")
    @classmethod
    def _ignore_a_service_link(cls, value: object) -> object:
        """Kubernetes sets MORELIKE_PORT=tcp://... for a service named morelike."""
        is_link = isinstance(value, str) and value.startswith(("tcp://", "udp://", "sctp://"))
        return cls.model_fields["port"].default if is_link else value

    @field_validator("root_path")
    @classmethod
    def _drop_last_slash(cls, value: str) -> str:
        return value.rstrip("/")

    @property
    def max_pixels(self) -> int:
        return int(self.max_megapixels * 1e6)
