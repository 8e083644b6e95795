"""Settings for the review desk."""

from pydantic import Field

from ..limits import MAX_UPLOAD_BYTES
from .section import Place, Section


class WebSettings(Section):
    host: str = Field("127.0.0.1", description="The address that serves the desk. Any but loopback needs accounts.")
    port: int = Field(8750, ge=0, le=65535, description="Its port. 0 switches the desk off under `run`.")
    names: tuple[str, ...] = Field(
        (), description="Further host names under which people open the desk, such as a proxy's. They need accounts."
    )
    proxies: tuple[str, ...] = Field(
        (), description="Addresses of proxies whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed."
    )
    certificate: Place | None = Field(None, description="A PEM file with the certificate and its key, to serve HTTPS.")
    session_hours: float = Field(12, gt=0, le=24 * 366, description="How long a login lasts.")
    max_upload_bytes: int = Field(MAX_UPLOAD_BYTES, ge=1, description="The largest picture that may be uploaded.")

    @property
    def url(self) -> str:
        """Where a browser on this host finds the desk."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"{'https' if self.certificate else 'http'}://{f'[{host}]' if ':' in host else host}:{self.port}/"
