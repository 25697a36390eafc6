"""A throwaway etcd and kube-apiserver on loopback."""

from __future__ import annotations

import json
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from http.client import HTTPException, HTTPSConnection
from pathlib import Path

from tools.apiserver.generator import Json

_LOOPBACK = "127.0.0.1"
_PATIENCE_SECONDS = 180


class ApiServer:
    def __init__(self, port: int, token: str, certificate: Path) -> None:
        trust = ssl.create_default_context(cafile=certificate)
        self._connection = HTTPSConnection(_LOOPBACK, port, timeout=60, context=trust)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._plurals: dict[str, str] = {}

    def install(self, crd: Json) -> None:
        spec = crd["spec"] | {"conversion": {"strategy": "None"}}
        path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        status, reply = self._request(path, crd | {"spec": spec})
        if status != 201:
            raise RuntimeError(f"the server refused a CRD: {reply}")
        plural = self._plurals[spec["names"]["kind"]] = spec["names"]["plural"]
        for version in spec["versions"]:
            self.await_path(f"/apis/{spec['group']}/{version['name']}/{plural}")

    def objection(self, manifest: Json) -> str | None:
        """Return why a strict dry run of creating the object fails; None if it succeeds."""
        path = f"/apis/{manifest['apiVersion']}/{self._plurals[manifest['kind']]}"
        status, reply = self._request(f"{path}?dryRun=All&fieldValidation=Strict", manifest)
        if status not in (201, 400, 422):
            raise RuntimeError(f"the server answered {status}: {reply}")
        return None if status == 201 else str(json.loads(reply)["message"])

    def await_path(self, path: str) -> None:
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < give_up:
            try:
                if self._request(path)[0] == 200:
                    return
            except (OSError, HTTPException):
                self._connection.close()
            time.sleep(0.2)
        raise RuntimeError(f"the server did not come to serve {path}")

    def _request(self, path: str, body: Json | None = None) -> tuple[int, str]:
        method, payload = ("POST", _as_kubectl_sends(body)) if body else ("GET", None)
        self._connection.request(method, path, payload, self._headers)
        response = self._connection.getresponse()
        return response.status, response.read().decode()


@contextmanager
def api_server(crds: Sequence[Json]) -> Iterator[ApiServer]:
    """Needs `etcd`, `kube-apiserver` and `openssl` on the PATH."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        token = secrets.token_urlsafe()
        (home / "tokens").write_text(f"{token},differential,1,system:masters\n")
        _make_certificate(home)
        port, client, peer = _unused_ports()
        for program, flags in _commands(port, client, peer).items():
            command = [program, *(f"--{flag}={value}" for flag, value in flags.items())]
            quiet = subprocess.DEVNULL
            process = subprocess.Popen(command, cwd=home, stdout=quiet, stderr=quiet)
            stack.callback(process.wait)
            stack.callback(process.kill)
        server = ApiServer(port, token, home / "tls.crt")
        server.await_path("/readyz")
        for crd in crds:
            server.install(crd)
        yield server


def _as_kubectl_sends(body: Json) -> str:
    """Go writes the number 2.0 as `2`."""

    def number(written: str) -> float:
        return int(written[:-2]) if written.endswith(".0") else float(written)

    return json.dumps(json.loads(json.dumps(body), parse_float=number))


def _make_certificate(home: Path) -> None:
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=nodevet"]
    command += [
        "-addext",
        f"subjectAltName=IP:{_LOOPBACK}",
        "-keyout",
        "tls.key",
        "-out",
        "tls.crt",
    ]
    subprocess.run(command, cwd=home, check=True, capture_output=True)


def _unused_ports() -> tuple[int, int, int]:
    with socket.socket() as first, socket.socket() as second, socket.socket() as third:
        for one in (first, second, third):
            one.bind((_LOOPBACK, 0))
        return first.getsockname()[1], second.getsockname()[1], third.getsockname()[1]


def _commands(port: int, client: int, peer: int) -> dict[str, dict[str, object]]:
    client_url, peer_url = f"http://{_LOOPBACK}:{client}", f"http://{_LOOPBACK}:{peer}"
    return {
        "etcd": {
            "listen-client-urls": client_url,
            "advertise-client-urls": client_url,
            "listen-peer-urls": peer_url,
            "initial-advertise-peer-urls": peer_url,
            "initial-cluster": f"default={peer_url}",
        },
        "kube-apiserver": {
            "etcd-servers": client_url,
            "bind-address": _LOOPBACK,
            "advertise-address": _LOOPBACK,
            "external-hostname": _LOOPBACK,
            "secure-port": port,
            "endpoint-reconciler-type": "none",
            "anonymous-auth": "false",
            "token-auth-file": "tokens",
            "cert-dir": ".",
            "tls-cert-file": "tls.crt",
            "tls-private-key-file": "tls.key",
            "service-account-issuer": f"https://{_LOOPBACK}:{port}",
            "service-account-key-file": "tls.key",
            "service-account-signing-key-file": "tls.key",
            "service-cluster-ip-range": "10.96.0.0/24",
        },
    }
