"""Clients of a desk that runs in the test's own process."""

import io

from fastapi.testclient import TestClient
from PIL import Image

from folioline.store.accounts.credentials import issue_token
from folioline.store.accounts.tables import Role
from folioline.store.accounts.users import add_account
from folioline.web.app import create_app

PASSWORD = "quires and gatherings"


def client_of(store, *, address="127.0.0.1", url="http://127.0.0.1:8750", **web):
    app = create_app(store, store.settings.web.model_copy(update=web))
    return TestClient(app, base_url=url, client=(address, 50000), follow_redirects=False)


def add_user(store, name, role="reviewer", password=PASSWORD):
    with store.write() as session:
        add_account(session, name, Role(role), password)


def bearer(store, role):
    """The header of a new account with this role, which is also its name."""
    with store.write() as session:
        return {"Authorization": f"Bearer {issue_token(session, add_account(session, role, Role(role), None), '')}"}


def jpeg(shade=200):
    data = io.BytesIO()
    Image.new("RGB", (300, 200), (shade, shade, shade)).save(data, "JPEG")
    return data.getvalue()
