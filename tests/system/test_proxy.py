import re
import shutil
import ssl
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from tests.support import ROOT
from tests.support.prerequisites import unavailable
from tests.support.processes import Server, free_port, is_listening, wait_until

MAIN = "daemon off; master_process off; pid nginx.pid; events {{}} http {{ {paths} {server} }}"
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
# Caddy's own authority stands in for a public one, and nothing listens beyond loopback.
ON_LOOPBACK = """{{
    admin off
    local_certs
    skip_install_trust
    default_bind 127.0.0.1
    auto_https disable_redirects
    https_port {port}
"""


def nginx(folder, port, upstream):
    """Its command, and the certificate to trust."""
    program = shutil.which("nginx") or unavailable("no nginx on PATH")
    certificate = (
        "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=localhost"
    )
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    page = (ROOT / "docs" / "serving.md").read_text()
    block = re.search(r"```nginx\n(.*?)```", page, re.DOTALL)[1]
    block = block.replace("443", f"127.0.0.1:{port}").replace("8000", str(upstream))
    paths = " ".join(f"{name}_temp_path {name};" for name in TEMPORARY)
    config = MAIN.format(paths=paths, server=block.replace("/etc/ssl/evenhand", str(folder)))
    (folder / "nginx.conf").write_text(config)
    return [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder / "fullchain.pem"


def caddy(folder, port, upstream):
    program = shutil.which("caddy") or unavailable("no caddy on PATH")
    config = (ROOT / "deploy" / "Caddyfile").read_text().removeprefix("{\n").replace("8000", str(upstream))
    config = ON_LOOPBACK.format(port=port) + config.replace("evenhand.example.org", "localhost")
    (folder / "Caddyfile").write_text(config)
    return [program, "run", "--config", "Caddyfile"], folder / "caddy/pki/authorities/local/root.crt"


def answers(client, url):
    try:
        return client.get(url).status_code == 200
    except httpx.TransportError:
        return False


@pytest.fixture(params=[nginx, caddy])
def proxied(request, cli):
    """A client, and the real server behind the documented configuration."""
    port, folder = free_port(), cli.folder
    url = cli.env["EVENHAND_URL"] = f"https://localhost:{port}"
    server = Server(cli)
    command, authority = request.param(folder, port, server.port)
    home = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    with ExitStack() as stack:
        stack.callback(server.start().kill)
        log = stack.enter_context((folder / "proxy.log").open("w"))
        proxy = stack.enter_context(subprocess.Popen(command, cwd=folder, env=home, stdout=log, stderr=log))
        stack.callback(proxy.kill)
        wait_until(lambda: proxy.poll() is not None or is_listening(port))
        assert proxy.poll() is None, (folder / "proxy.log").read_text()
        trust = ssl.create_default_context(cafile=authority)
        client = stack.enter_context(
            httpx.Client(verify=trust, follow_redirects=True, headers={"Origin": url})
        )
        wait_until(lambda: answers(client, f"{url}/healthz"))
        yield client, server


def submit(client, url, **fields):
    page = client.get(url)
    hidden = dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page.text))
    return client.post(str(page.url), data=hidden | fields)


def test_a_member_signs_in_and_a_reviewer_votes_through_the_documented_proxy(cli, proxied):
    client, server = proxied
    (cli.folder / "replies.csv").write_text("input,old,new\nHello?,Hi,Good morning\n")
    [link] = re.findall(r"https://\S+", cli("review", "replies.csv", "--reviewers", 1).stdout)
    submit(client, link)
    assert "data-finished" in submit(client, link, choice="tie").text

    home = submit(client, cli("login").stdout.strip())
    assert "replies" in home.text
    assert "max-age" in home.headers["Strict-Transport-Security"]
    assert all(cookie.secure for cookie in client.cookies.jar)

    server.kill()
    assert client.get(link).status_code == 502
    assert link.rpartition("/")[2] not in (cli.folder / "proxy.log").read_text()
