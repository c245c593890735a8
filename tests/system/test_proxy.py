import re
import shutil
import ssl
import subprocess

import httpx
import pytest

from tests.support import ROOT
from tests.support.prerequisites import unavailable
from tests.support.processes import Server, free_port, is_listening, wait_until

MAIN = "daemon off; master_process off; pid nginx.pid; events {{}} http {{ {paths} {server} }}"
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@pytest.fixture
def proxied(cli):
    """A client for the real server behind the nginx configuration in the docs."""
    nginx = shutil.which("nginx") or unavailable("no nginx on PATH")
    port, folder = free_port(), cli.folder
    cli.env["EVENHAND_URL"] = f"https://localhost:{port}"
    certificate = (
        "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=localhost"
    )
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    server = Server(cli).start()
    page = (ROOT / "docs" / "serving.md").read_text()
    block = re.search(r"```nginx\n(.*?)```", page, re.DOTALL)[1]
    block = block.replace("443", f"127.0.0.1:{port}").replace("8000", str(server.port))
    paths = " ".join(f"{name}_temp_path {name};" for name in TEMPORARY)
    config = MAIN.format(paths=paths, server=block.replace("/etc/ssl/evenhand", str(folder)))
    (folder / "nginx.conf").write_text(config)
    proxy = subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        wait_until(lambda: is_listening(port))
        trust = ssl.create_default_context(cafile=folder / "fullchain.pem")
        with httpx.Client(
            verify=trust, follow_redirects=True, headers={"Origin": cli.env["EVENHAND_URL"]}
        ) as client:
            yield client
    finally:
        proxy.kill()
        proxy.wait()
        server.kill()


def submit(client, url, **fields):
    page = client.get(url)
    hidden = dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page.text))
    return client.post(str(page.url), data=hidden | fields)


def test_a_member_signs_in_and_a_reviewer_votes_through_the_documented_proxy(cli, proxied):
    (cli.folder / "replies.csv").write_text("input,old,new\nHello?,Hi,Good morning\n")
    [link] = re.findall(r"https://\S+", cli("review", "replies.csv", "--reviewers", 1).stdout)
    submit(proxied, link)
    assert "data-finished" in submit(proxied, link, choice="tie").text

    home = submit(proxied, cli("login").stdout.strip())
    assert "replies" in home.text
    assert "max-age" in home.headers["Strict-Transport-Security"]
    assert all(cookie.secure for cookie in proxied.cookies.jar)
