"""docker-compose.yml, without Docker's engine: its own commands and settings, as processes."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest
import yaml

from tests.paths import ROOT
from tests.production.crowd import Browser
from tests.production.site import Site
from tests.servers import free_port, wait_for

HOST = "evalsite.example.org"
FILLED = {
    "EVALSITE_SECRET_KEY": "0123456789abcdef" * 4,
    "POSTGRES_PASSWORD": "p" * 64,
    "REDIS_PASSWORD": "r" * 64,
    "EVALSITE_PUBLIC_URL": f"https://{HOST}",
    "EVALSITE_GPU_WORKER": "true",
}


def compose_config(folder, **values):
    if shutil.which("docker") and not subprocess.run(["docker", "compose"], capture_output=True).returncode:
        program = ["docker", "compose"]
    elif shutil.which("docker-compose"):
        program = ["docker-compose"]
    else:
        pytest.skip("no Docker Compose: install docker-compose")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    filled = "".join(f"{name}={value}\n" for name, value in values.items())
    (folder / ".env").write_text((ROOT / ".env.example").read_text() + filled)
    return subprocess.run(
        [*program, "--profile", "gpu", "config"], cwd=folder, capture_output=True, text=True
    )


@pytest.mark.parametrize("secret", ["EVALSITE_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD"])
def test_no_secret_has_a_default(tmp_path, secret):
    done = compose_config(tmp_path, **{name: value for name, value in FILLED.items() if name != secret})
    assert done.returncode
    assert secret in done.stderr


def test_every_build_takes_its_extras_from_the_env_file(tmp_path):
    services = yaml.safe_load(compose_config(tmp_path, **FILLED, EXTRAS="production").stdout)["services"]
    assert {each["build"]["args"]["EXTRAS"] for each in services.values() if "build" in each} == {
        "production"
    }


@pytest.mark.parametrize("extras", [["production"], ["production", "neural"]])
def test_the_image_installs_its_dependencies_before_it_sees_the_source(tmp_path, extras):
    steps = (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    before, after = steps[: steps.index("COPY . .")], steps[steps.index("COPY . .") :]
    assert all("--no-deps" in step for step in after if "pip install" in step)
    [copied] = [step.split()[1:-1] for step in before if step.startswith("COPY")]
    for name in copied:
        shutil.copy(ROOT / name, tmp_path)
    [install] = [step.removeprefix("RUN ") for step in before if "pip install" in step]
    stand_ins = f'python() {{ {shlex.quote(sys.executable)} "$@"; }}; pip() {{ cat "$6"; }}; '
    asked = subprocess.check_output(
        f"EXTRAS={','.join(extras)}; {stand_ins}{install}", shell=True, cwd=tmp_path, text=True
    )
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    optional = [each for extra in extras for each in project["optional-dependencies"][extra]]
    assert asked.splitlines() == project["dependencies"] + optional


def through_proxy(site, method, path, form=None, **headers):
    """As a proxy that ends HTTPS passes a request on."""
    connection = HTTPConnection("127.0.0.1", site.port)
    headers = {"Host": HOST, "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1", **headers}
    if form:
        headers |= {"Content-Type": "application/x-www-form-urlencoded", "Origin": f"https://{HOST}"}
    connection.request(method, path, form and urlencode(form), headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def test_the_files_commands_make_a_working_site_behind_an_https_proxy(tmp_path, postgresql, redis):
    config = compose_config(tmp_path, **FILLED)
    assert config.returncode == 0, config.stderr
    services = yaml.safe_load(config.stdout)["services"]
    ours = {name: service for name, service in services.items() if "build" in service}
    assert set(ours) == {"setup", "web", "short", "long", "gpu", "sweeper"}
    assert ours["web"]["build"]["args"] == {"EXTRAS": "production,neural,services"}
    assert all(service["environment"] == ours["web"]["environment"] for service in ours.values())
    # The addresses of the other containers are all that is changed.
    addresses = {"DATABASE_URL": postgresql.new_database(), "REDIS_URL": redis.url}
    with Site(tmp_path / "site", **ours["web"]["environment"] | addresses) as site:
        link = re.search(rf"https://{HOST}(/join/\S+)", site.run(*ours.pop("setup")["command"]).stdout)[1]
        running = [site.start(*service["command"]) for service in ours.values()]
        site.run("evalsite", "manage", "check", "--deploy", "--fail-level", "WARNING")
        _, *health_check = (
            word.replace("8000", str(site.port)) for word in ours["web"]["healthcheck"]["test"]
        )
        # Docker hands a machine's proxy on to its containers. Nothing listens at this one.
        proxy = {"http_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": "", "NO_PROXY": ""}
        wait_for(lambda: site.run(*health_check, check=False, **proxy).returncode == 0)

        page = through_proxy(site, "GET", link)
        assert page.getheader("Strict-Transport-Security") == "max-age=31536000; includeSubDomains"
        form = {"username": "first", "password1": "a long pass phrase", "password2": "a long pass phrase"}
        form["csrfmiddlewaretoken"] = re.search(r'csrfmiddlewaretoken" value="(\w+)', page.text)[1]
        joined = through_proxy(site, "POST", link, form, Cookie=page.getheader("Set-Cookie").split(";")[0])
        assert joined.status == 302
        assert re.search("sessionid=.*; Secure", joined.getheader("Set-Cookie"))
        assert through_proxy(site, "GET", "/static/annotate/main.js").status == 200
        plain = through_proxy(site, "GET", "/", **{"X-Forwarded-Proto": "http"})
        assert plain.getheader("Location") == f"https://{HOST}/"

        study = site.call("open_study")
        browser = Browser(site.port, study["links"][0], headers={"Host": HOST, "X-Forwarded-Proto": "https"})
        browser.judge_one()
        assert not browser.errors
        # Nobody tells the broker of these jobs, so the sweeper has to.
        ids = [site.call("add_unsent_job", queue=queue) for queue in ("short", "long", "gpu")]
        wait_for(lambda: all(site.call("job", pk=pk)["state"] == "done" for pk in ids))
        assert len({site.call("job", pk=pk)["worker"] for pk in ids}) == 3

        for process in running:
            process.terminate()
        assert [process.wait(30) for process in running] == [0] * 5
        assert "Traceback" not in site.logs()
        assert site.run(*health_check, check=False).returncode == 1
