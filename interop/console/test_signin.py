"""Signing in and out, and what each user gets to see."""

import base64
import http.server
import json
import os
import subprocess
import threading
import time

import pytest
from person import button, card, cells, editor, follow, run, serving, settle, shoot, sign_in, tables, write
from playwright.sync_api import expect

SIGNING_KEY = "a key that two servers share, so that each takes the other's tokens"
USERS = {
    "ann": {"token": "anns-token", "tables": ["sales.*"]},
    "bob": {"token": "bobs-token"},
    "cat": {"token": "cats-token", "policies": {"trips": {"rows": "trip_id = 811", "hide": ["driver_id"], "mask": {"fare": "NULL"}}}},
}


def openssl(*arguments, text=b""):
    return subprocess.run(["openssl", *arguments], input=text, capture_output=True, check=True).stdout


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """Holds a self-signed certificate and its key for the server, and for ann."""
    folder = tmp_path_factory.mktemp("keys")
    for name in "server", "ann":
        paths = "-keyout", folder / f"{name}.key", "-out", folder / f"{name}.pem"
        openssl("req", "-x509", "-newkey", "rsa:2048", "-noenc", "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1", *paths)
    return folder


@pytest.fixture(scope="module")
def guarded(lake):
    with serving(lake, "--users", json.dumps(USERS), "--key", SIGNING_KEY) as url:
        yield url


def over_tls(keys):
    return "--tls-cert", keys / "server.pem", "--tls-key", keys / "server.key"


def token_of(page):
    return page.evaluate("sessionStorage.token")


def status_with(page, url, token):
    return page.request.get(f"{url}/api/tables", headers={"Authorization": f"Bearer {token}"}).status


def leave_traces(page, url):
    page.goto(f"{url}/#/sql")
    sign_in(page, "ann", "anns-token")
    run(page, "SELECT 'secret ' || 'result'")
    expect(cells(page)).to_have_text(["secret result"])
    button(page, "New tab").click()
    write(page, "-- secret draft")


def expect_no_traces(page):
    assert "secret" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    sign_in(page, "bob", "bobs-token")
    follow(page, "Queries")
    expect(card(page, "Recent")).to_contain_text("No query has run lately.")
    follow(page, "SQL editor")
    expect(editor(page).locator(".cm-placeholder")).to_be_visible()
    expect(page.get_by_role("navigation", name="Tabs").get_by_role("button", name="Close")).to_have_count(1)
    expect(cells(page)).to_have_count(0)
    button(page, "History").click()
    expect(page.get_by_role("dialog")).not_to_contain_text("secret")


def test_signing_out_revokes_the_token(page, guarded):
    leave_traces(page, guarded)
    token = token_of(page)
    page.reload()
    expect(editor(page)).to_have_text("-- secret draft")
    assert status_with(page, guarded, token) == 200
    button(page, "Sign out").click()
    expect(page.get_by_role("status")).to_have_text("You have signed out.")
    assert status_with(page, guarded, token) == 401
    expect_no_traces(page)


def test_an_expired_session_leaves_nothing_to_the_next_user(page, guarded, tmp_path):
    page.clock.install()
    leave_traces(page, guarded)
    # A brief session could end before ann has typed, so hers becomes one only now.
    with serving(tmp_path, "--users", json.dumps(USERS), "--key", SIGNING_KEY, "--session-time", "1s") as hasty:
        brief = page.request.post(f"{hasty}/api/session", headers={"Authorization": "Bearer anns-token"}).json()["token"]
    while (answer := page.request.get(f"{guarded}/api/session", headers={"Authorization": f"Bearer {brief}"})).ok:
        time.sleep(0.1)
    assert "expired" in answer.json()["error"]
    page.evaluate("token => { sessionStorage.token = token }", brief)

    # Nobody touches the page.
    page.clock.fast_forward("01:00")
    expect(page.get_by_text("Your session has ended.")).to_be_visible()
    expect_no_traces(page)


def test_a_password_over_tls(new_page, lake, keys):
    hashed = subprocess.check_output([os.environ["CONSOLE_FLIGHTD"], "hash-password"], input="pässword\n", text=True).strip()
    page = new_page(ignore_https_errors=True)
    with serving(lake, "--users", json.dumps({"ann": {"password_hash": hashed, "tables": ["sales.*"]}}), *over_tls(keys)) as url:
        assert page.goto(url).security_details()["subjectName"] == "server"
        sign_in(page, "ann", "wrong")
        expect(page.get_by_role("alert")).to_contain_text("wrong user name")
        shoot(page, "sign-in")
        sign_in(page, "ann", "pässword")
        expect(tables(page)).to_have_text(["orders", "refunds"])
        page.reload()
        follow(page, "SQL editor")
        run(page, "FROM trips")
        expect(page.get_by_role("alert")).to_contain_text("trips")
        page.close()


def test_a_jwt(page, lake, keys):
    def jwt(lifetime):
        claims = {"iss": "issuer.test", "aud": "flightd", "sub": "ann", "exp": int(time.time()) + lifetime}
        signed = ".".join(base64url(json.dumps(part).encode()) for part in ({"alg": "RS256", "kid": "1"}, claims))
        return f"{signed}.{base64url(openssl('dgst', '-sha256', '-sign', keys / 'server.key', text=signed.encode()))}"

    modulus = bytes.fromhex(openssl("rsa", "-in", keys / "server.key", "-noout", "-modulus").decode().removeprefix("Modulus="))
    (keys / "jwks.json").write_text(json.dumps({"keys": [{"kty": "RSA", "kid": "1", "n": base64url(modulus), "e": "AQAB"}]}))
    issuer = "--jwt-jwks", keys / "jwks.json", "--jwt-issuer", "issuer.test", "--jwt-audience", "flightd"
    with serving(lake, "--users", json.dumps(USERS), *issuer) as url:
        page.goto(f"{url}/#/sql")
        sign_in(page, "", jwt(-3600))
        expect(page.get_by_role("alert")).to_contain_text("expired")
        sign_in(page, "", jwt(3600))
        expect(tables(page)).to_have_text(["orders", "refunds"])
        run(page, "SELECT current_user")
        expect(cells(page)).to_have_text(["ann"])


def test_a_certificate(new_page, lake, keys):
    anns = {"certPath": keys / "ann.pem", "keyPath": keys / "ann.key"}
    with serving(lake, "--users", json.dumps(USERS), *over_tls(keys), "--tls-client-ca", keys / "ann.pem") as url:
        # With a certificate only for another origin, the browser sends none and does not ask which to send.
        stranger = new_page(ignore_https_errors=True, client_certificates=[{"origin": "https://other.test", **anns}])
        stranger.goto(url)
        expect(stranger.get_by_role("alert")).to_contain_text("needs a client certificate")
        stranger.close()

        page = new_page(ignore_https_errors=True, client_certificates=[{"origin": url, **anns}])
        page.goto(f"{url}/#/sql")
        expect(tables(page)).to_have_text(["orders", "refunds"])
        expect(page.get_by_text("by certificate")).to_be_visible()
        run(page, "SELECT current_user")
        expect(cells(page)).to_have_text(["ann"])
        page.close()


def test_a_user_with_a_policy_sees_what_it_leaves(page, guarded, lake):
    main = page.get_by_role("main")
    page.goto(f"{guarded}/#/table/trips")
    sign_in(page, "cat", "cats-token")
    expect(card(page, "Last commit")).to_be_visible()
    for tab, title in ("overview", "Health"), ("schema", "Indexes"), ("properties", "Properties"), ("commits", "Commits"):
        follow(page, tab)
        expect(card(page, title)).to_be_visible()
        shoot(page, f"policy-{tab}")
        expect(main).to_contain_text("limited by a policy")
        expect(page.get_by_role("alert")).to_have_count(0)
        for hidden in "driver_id", "city=", "KiB", str(lake):
            expect(main).not_to_contain_text(hidden)

    card(page, "Commits").get_by_role("row", name="upsert").get_by_role("link").click()
    expect(card(page, "Updated").locator("strong")).to_have_text("1")
    expect(cells(page).get_by_text("811", exact=True)).to_be_visible()
    settle(page)
    for hidden in "driver_id", "1011", "10.60":
        expect(main).not_to_contain_text(hidden)
    button(page, "Query").click()
    expect(page.get_by_role("status")).to_contain_text("1 row")
    expect(card(page, "Pruning")).to_contain_text("withheld")


def test_another_site_cannot_drive_it(page, console, tmp_path):
    (tmp_path / "index.html").write_text(f"<form method=post enctype=text/plain action={console}/api/query><button name='SELECT 1' value=1>Go")
    site = http.server.ThreadingHTTPServer(("127.0.0.1", 0), lambda *request: http.server.SimpleHTTPRequestHandler(*request, directory=tmp_path))
    threading.Thread(target=site.serve_forever, daemon=True).start()
    page.goto(f"http://127.0.0.1:{site.server_port}")
    with page.expect_response(f"{console}/api/query") as response:
        page.get_by_role("button").click()
    assert response.value.status == 403
    site.shutdown()

    page.goto(console.replace("127.0.0.1", "rebound.test"))
    expect(page.get_by_role("alert")).to_contain_text("console_hosts")
