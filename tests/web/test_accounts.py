import datetime as dt

import pytest
from sqlalchemy import update
from sqlmodel import select

from folioline.core.errors import BadInput
from folioline.store.accounts import credentials
from folioline.store.accounts.tables import Account, Login, LoginAttempt, Token
from folioline.store.accounts.users import find_account, set_password
from folioline.store.tables import now
from tests.support import on_both_databases
from tests.web.clients import PASSWORD, add_user, bearer, client_of


def log_in(client, name="desk1", password=PASSWORD):
    return client.post("/api/session", json={"name": name, "password": password})


@on_both_databases
def test_a_login_lasts_until_logging_out_and_needs_its_csrf_token_for_changes(store, client):
    add_user(store, "desk1", "admin")
    answer = log_in(client, " Desk1 ")
    assert "HttpOnly" in answer.headers["Set-Cookie"]
    assert client.get("/api/session").json()["name"] == "desk1"
    csrf, cookies = {"X-CSRF-Token": answer.json()["csrf_token"]}, dict(client.cookies)
    for headers, status in (({}, 403), ({"X-CSRF-Token": "0" * 64}, 403), (csrf, 204)):
        assert client.put("/api/lines/books/paused", json={"paused": True}, headers=headers).status_code == status
    client.delete("/api/session", headers=csrf)
    client.cookies.update(cookies)
    assert client.get("/api/session").status_code == 401


def test_a_login_ends_with_its_time_and_with_a_new_password(store, client):
    add_user(store, "desk1")
    log_in(client)
    with store.write() as session:
        session.exec(update(Login).values(expires_at=now()))
    assert client.get("/api/session").status_code == 401
    assert log_in(client).status_code == 200
    with store.write() as session:
        set_password(session, find_account(session, "desk1"), "another long password")
    assert client.get("/api/session").status_code == 401


def test_no_password_or_secret_is_stored(store, client):
    add_user(store, "desk1")
    log_in(client)
    secrets = [PASSWORD, *client.cookies.values(), bearer(store, "viewer")["Authorization"].split()[1]]
    with store.read() as session:
        stored = str([vars(row) for table in (Account, Login, Token) for row in session.exec(select(table))])
    assert "$argon2id$" in stored
    assert not any(secret in stored for secret in secrets)


def test_a_wrong_name_and_a_wrong_password_get_the_same_answer(store, client):
    add_user(store, "desk1")
    add_user(store, "robot", password=None)
    answers = [log_in(client, "desk1", "wrong"), log_in(client, "nobody"), log_in(client, "robot", "")]
    assert {(answer.status_code, answer.text) for answer in answers} == {(401, answers[0].text)}


@on_both_databases
def test_guessing_is_stopped_for_a_while_without_shutting_the_owner_out(store, client):
    add_user(store, "desk1")
    assert [log_in(client, password="wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert log_in(client).status_code == 429
    assert log_in(client_of(store, address="127.0.0.2")).status_code == 200
    with store.write() as session:
        session.exec(update(LoginAttempt).values(at=now() - dt.timedelta(minutes=credentials.ATTEMPT_MINUTES + 1)))
    assert log_in(client).status_code == 200


@pytest.mark.parametrize("attempt", [lambda n: ("desk1", f"127.0.1.{n}"), lambda n: (f"name{n}", "127.0.0.1")])
def test_guesses_spread_over_addresses_or_names_are_stopped_too(store, client, attempt):
    add_user(store, "desk1")
    with store.write() as session:
        tried = map(attempt, range(credentials.MOST_SPREAD_ATTEMPTS))
        session.add_all(LoginAttempt(name=name, address=address) for name, address in tried)
    assert log_in(client).status_code == 429


@pytest.mark.parametrize(
    ("name", "password", "message"),
    [("two words", PASSWORD, "without spaces"), ("desk2", "short", "10 to"), ("DESK1", PASSWORD, "already")],
)
def test_a_bad_account_is_refused_with_the_reason(store, name, password, message):
    add_user(store, "desk1", password=None)
    with pytest.raises(BadInput, match=message):
        add_user(store, name, password=password)


def test_an_admin_revokes_a_token_through_the_api(store, client):
    admin, viewer = bearer(store, "admin"), bearer(store, "viewer")
    [token] = client.get("/api/accounts", headers=admin).json()["items"][1]["tokens"]
    assert client.delete(f"/api/tokens/{token['id']}", headers=admin).status_code == 204
    assert client.get("/api/overview", headers=viewer).status_code == 401


def test_the_command_adds_people_and_robots_and_revokes_tokens(client, folioline):
    folioline("users", "add", "desk1", "--role", "viewer", stdin=f"{PASSWORD}\r\n")
    robot = {"Authorization": f"Bearer {folioline('users', 'add', 'robot', '--robot').stdout.strip()}"}
    assert client.get("/api/session", headers=robot).json()["role"] == "reviewer"
    folioline("users", "revoke", "1")
    assert client.get("/api/session", headers=robot).status_code == 401
    log_in(client)
    assert client.get("/api/session").json()["role"] == "viewer"
    folioline("users", "remove", "desk1")
    assert client.get("/api/session").status_code == 401
