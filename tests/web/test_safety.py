import re

import pytest
from sqlmodel import select

from folioline.core.errors import BadSettings
from folioline.core.settings.web import WebSettings
from folioline.store.accounts.tables import Account
from folioline.store.batches import pages_of
from folioline.web.address import check_address
from tests.support import take_in, work_off
from tests.web.clients import add_user, bearer, client_of, jpeg

PAUSE = "/api/lines/books/paused"
ELSEWHERE = "192.0.2.7"  # only a name that the in-process client gives itself


def operations(client):
    paths = client.get("/openapi.json").json()["paths"]
    return [
        (method.upper(), re.sub(r"{\w+}", "1", path.replace("{size}", "preview")))
        for path, methods in paths.items()
        for method in methods
    ]


@pytest.mark.parametrize("web", [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"names": ["desk.example"]}])
def test_an_address_beyond_loopback_is_refused_until_there_is_an_account(store, web):
    with pytest.raises(BadSettings, match="folioline users add"):
        check_address(store, WebSettings(**web))
    add_user(store, "reviewer", password=None)
    check_address(store, WebSettings(**web))


def test_serve_refuses_a_network_address_with_the_remedy(folioline):
    refused = folioline("serve", "--host", "0.0.0.0", "--port", "0", check=False)
    assert refused.returncode == 2
    assert "folioline users add" in refused.stderr


def test_removing_the_last_account_does_not_open_a_desk_that_listens_on_a_network(store):
    remote, header = client_of(store, address=ELSEWHERE, host="0.0.0.0"), bearer(store, "admin")
    assert remote.get("/api/overview", headers=header).status_code == 200
    with store.write() as session:
        session.delete(session.exec(select(Account)).one())
    assert remote.get("/api/overview").status_code == 401


def test_a_proxy_does_not_pass_for_the_local_user(client):
    assert client.get("/api/overview").status_code == 200
    assert client.get("/api/overview", headers={"X-Forwarded-For": ELSEWHERE}).status_code == 401


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8750", 200),
        ("[::1]:8750", 200),
        ("other.example", 400),
        ("127.0.0.1.other.example", 400),
        ("[", 400),
    ],
)
def test_only_our_own_host_names_are_answered(client, host, status):
    assert client.get("/", headers={"Host": host}).status_code == status


def test_a_name_from_the_settings_is_answered(store):
    header = bearer(store, "viewer")
    named = client_of(store, url="https://desk.example", names=("Desk.example",))
    assert named.get("/api/overview", headers=header | {"Origin": "https://desk.example"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:9000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_change_from_another_site_is_refused(client, headers):
    assert client.put(PAUSE, json={"paused": True}, headers=headers).status_code == 403
    assert not any(line["paused"] for line in client.get("/api/overview").json()["lines"])
    assert client.put(PAUSE, json={"paused": True}, headers={"Origin": "http://127.0.0.1:8750"}).status_code == 204


@pytest.mark.parametrize("address", ["/", "/login", "/api/overview", "/nowhere"])
def test_every_answer_forbids_other_hosts_inline_scripts_and_frames(client, address):
    policy = client.get(address).headers["Content-Security-Policy"]
    assert all(part in policy for part in ("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"))
    assert "unsafe" not in policy


def test_with_accounts_nothing_but_logging_in_works_without_one(store, client):
    add_user(store, "reviewer", password=None)
    allowed = [call for call in operations(client) if client.request(*call, json={}).status_code != 401]
    assert allowed == [("POST", "/api/session")]
    assert client.get("/text?q=pier").headers["Location"] == "/login?next=%2Ftext%3Fq%3Dpier"
    assert client.post("/stamps/lookup", content=jpeg()).status_code == 303


def test_a_viewer_can_change_nothing(store, client):
    viewer = bearer(store, "viewer")
    changes = [call for call in operations(client) if call[0] != "GET"]
    allowed = {
        path for method, path in changes if client.request(method, path, json={}, headers=viewer).status_code != 403
    }
    assert len(changes) > 15
    assert allowed == {"/api/session", "/api/stamps/lookup"}


def test_only_an_admin_pauses_lines_and_sees_accounts(store, client):
    for role, paused, listed in (("reviewer", 403, 403), ("admin", 204, 200)):
        header = bearer(store, role)
        assert client.put(PAUSE, json={"paused": True}, headers=header).status_code == paused
        assert client.get("/api/accounts", headers=header).status_code == listed


@pytest.mark.parametrize(
    "wanted",
    ["//other.example", "/\\other.example", "https://other.example", "/\t/other.example", "/{none}/other.example"],
)
def test_the_login_page_leads_only_to_our_own_pages(client, wanted):
    assert 'data-then="/"' in client.get("/login", params={"next": wanted}).text
    assert 'data-then="/stamps"' in client.get("/login", params={"next": "/stamps"}).text


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/api/pages/1/preview.jpg", 404),
        ("/api/pages/99999999999999999999/preview.jpg", 422),
        ("/api/pages/1/content.jpg", 422),
        ("/api/batches?limit=100000", 422),
        ("/api/search?q=a%00b", 400),
    ],
)
def test_a_bad_address_gets_an_error_that_says_why(client, address, status):
    answer = client.get(address)
    assert answer.status_code == status
    assert answer.json()["error"]


def test_an_overlong_json_body_is_refused(client):
    assert client.post("/api/session", json={"name": "a", "password": "b" * 200_000}).status_code == 413


def test_names_of_files_stay_text(store, client):
    name = "<img src=x onerror=alert(1)>\"'&"
    (folder := store.settings.inbox("scenes") / name).mkdir()
    (folder / f"{name}.jpg").write_bytes(jpeg())
    (folder / f"{name} cut short.jpg").write_bytes(b"\xff\xd8")
    take_in(store)
    work_off(store, ["intake", "arrange", "preview"])
    with store.read() as session:
        [page] = pages_of(session, 1)
    for address in ("/", "/batches", "/batches/1", f"/pages/{page.id}"):
        html = client.get(address).text
        assert "&lt;img src=x" in html
        assert "<img src=x" not in html
