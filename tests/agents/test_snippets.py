"""What the snippets of docs/agents.md send to the API. Run it with .ci/agents, which extracts them."""

import asyncio
import base64
import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from collections.abc import Awaitable, Callable
from pathlib import Path
from unittest import mock

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

import main
import over_http
import support
from host import Answer, Caller, Review, reach
from support import Call
from verify import verify

SHOP = Path(__file__).resolve().parents[2] / "fixtures" / "shop"
APPROVE = Answer(approved=True, by="lead")
REFUSE = Answer(approved=False, by="lead", reason="There is no photo")


def refund(amount: object, more: str = "") -> Call:
    return "createRefundRequest", f'{{"order_id": "SO-1001", "amount": {amount}, "reason": "damaged"{more}}}'


class Shop(unittest.TestCase):
    """Each test has its own copy of the sample shop, its own ledger and its own API."""

    agent: Callable[[list[Call], Caller, Review, str], Awaitable[str]]

    def setUp(self) -> None:
        self.api = support.Api()
        self.addCleanup(self.api.stop)
        self.caller = Caller("customer-service", "u1", "north")
        self.pauses: list[tuple[str, int]] = []  # what the person saw, and how many requests had arrived by then

        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(tempfile.mkdtemp())
        shutil.copy(SHOP / "shop.yaml", ".")
        self.key = Ed25519PrivateKey.generate()
        Path("reach.pem").touch(mode=0o600)
        Path("reach.pem").write_bytes(self.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        os.environ["SHOP_TOKEN"] = support.CREDENTIALS["Authorization"]
        gateway = {
            "upstream": self.api.url,
            "headers": {"Authorization": {"env": "SHOP_TOKEN"}},
            "assertion": {"key_file": "reach.pem"},
        }
        project = (SHOP / "reach.yaml").read_text().partition("\ngateway:")[0]
        Path("reach.yaml").write_text(f"{project}\ngateway: {json.dumps(gateway)}\n")

    def play(self, calls: list[Call], *answers: Answer) -> str:
        """Runs the agent, which must pause once for each answer. Returns what the model was told."""

        async def review(call: str) -> Answer:
            self.pauses.append((call, len(self.api.arrivals)))
            return answers[len(self.pauses) - 1]

        told = asyncio.run(asyncio.wait_for(type(self).agent(calls, self.caller, review, self.api.url), 120))
        self.assertEqual(len(self.pauses), len(answers))
        return told

    def assert_refunds(self, *amounts: float) -> None:
        """These refunds arrived, as they were judged, and nothing else did."""
        self.assertEqual(
            [(arrival.method, arrival.target, json.loads(arrival.body)) for arrival in self.api.arrivals],
            [("POST", "/v1/refunds", json.loads(refund(amount)[1])) for amount in amounts],
        )
        for arrival in self.api.arrivals:
            self.assertEqual(arrival.headers["X-Tenant-Id"], "north")
            self.assertEqual(arrival.headers["Reach-Subject"], "u1")
            self.assertEqual(arrival.headers["Authorization"], support.CREDENTIALS["Authorization"])


class EveryFramework(Shop):
    def test_an_allowed_call_arrives_once(self) -> None:
        self.assertIn("accepted-by-the-api", self.play([refund(49.9)]))
        self.assert_refunds(49.9)

    def test_a_read_has_its_query_and_a_tenant_in_utf_8(self) -> None:
        self.caller.tenant = "nörth"
        self.play([("listOrders", '{"status": "paid"}')])
        [arrival] = self.api.arrivals
        self.assertEqual((arrival.method, arrival.target, arrival.body), ("GET", "/v1/orders?status=paid", b""))
        self.assertEqual(arrival.headers["X-Tenant-Id"].encode("latin-1").decode(), "nörth")

    def test_a_binary_body_arrives_whole(self) -> None:
        photo = {
            "operationId": "addPhoto",
            "x-agent-capability": {"version": 1, "enabled": True, "scope": "ticket.create", "risk": {"level": "low"}},
            "requestBody": {
                "required": True,
                "content": {"image/png": {"schema": {"type": "string", "format": "binary"}}},
            },
            "responses": {"200": {"description": "Stored."}},
        }
        spec = Path("shop.yaml")
        spec.write_text(spec.read_text().replace("\npaths:\n", f"\npaths:\n  /photos: {json.dumps({'post': photo})}\n"))
        content = bytes(range(256))
        self.play([("addPhoto", json.dumps({"body": base64.b64encode(content).decode()}))])
        [arrival] = self.api.arrivals
        self.assertEqual((arrival.headers["Content-Type"], arrival.body), ("image/png", content))

    def test_a_denied_call_never_arrives(self) -> None:
        self.assertIn("must not be given", self.play([refund(10, ', "X-Tenant-Id": "south"')]))
        self.assert_refunds()

    def test_arguments_that_are_not_json_send_nothing(self) -> None:
        self.play([("createRefundRequest", '{"order_id": ')])
        self.assert_refunds()

    def test_a_held_call_arrives_once_after_approval(self) -> None:
        self.assertIn("accepted-by-the-api", self.play([refund(2500)], APPROVE))
        [(shown, arrived)] = self.pauses
        self.assertEqual(arrived, 0)
        self.assertIn("Above the limit for support", shown)
        self.assertIn("2500", shown)
        self.assert_refunds(2500)

    def test_a_refused_call_never_arrives(self) -> None:
        self.assertIn(REFUSE.reason, self.play([refund(2500)], REFUSE))
        self.assert_refunds()

    def test_a_pause_does_not_repeat_the_call_beside_it(self) -> None:
        self.play([refund(10), refund(2500)], APPROVE)
        self.api.arrivals.sort(key=lambda arrival: json.loads(arrival.body)["amount"])
        self.assert_refunds(10, 2500)

    def test_an_approval_covers_one_of_two_equal_calls(self) -> None:
        self.play([refund(2500), refund(2500)], APPROVE, REFUSE)
        self.assert_refunds(2500)


class InProcess(EveryFramework):
    def test_a_check_that_cannot_run_sends_nothing(self) -> None:
        broken = Path("broken/reach").resolve()
        broken.parent.mkdir()
        broken.write_text(f'#!/bin/sh\n[ "$1" = check ] && exit 2\nexec "{shutil.which("reach")}" "$@"\n')
        broken.chmod(0o755)
        with mock.patch.dict(os.environ, PATH=f"{broken.parent}:{os.environ['PATH']}"):
            self.assertIn("could not be checked", self.play([refund(10)]))
        self.assert_refunds()


class OpenAiAgents(InProcess):
    agent = support.run_openai_agents

    def test_the_text_is_judged_unparsed(self) -> None:
        self.play([refund("1000.00000000000000001"), refund(2500, ', "amount": 1')], REFUSE)
        self.assert_refunds()

    def test_the_program_that_asks_at_the_terminal(self) -> None:
        for typed, arrived in [("", 0), ("y", 1)]:
            with mock.patch("builtins.input", return_value=typed), mock.patch.dict(os.environ, USER="lead"):
                asyncio.run(main.main(support.openai_model([refund(2500)]), self.api.url))
            self.assertEqual(len(self.api.arrivals), arrived)


class AiSdk(InProcess):
    agent = support.run_ai_sdk


class PydanticAi(EveryFramework):
    agent = support.run_pydantic_ai

    def test_the_ledger_has_who_approved(self) -> None:
        self.play([refund(2500)], APPROVE)
        self.assertIn("by lead", reach("audit"))


class Assertion(Shop):
    agent = support.run_pydantic_ai

    def test_only_the_gateways_token_for_this_request_passes(self) -> None:
        self.play([("listOrders", '{"status": "paid"}'), ("trackParcel", '{"number": "AB 12/ü345"}')])
        public_key = self.key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
        self.assertEqual(len(self.api.arrivals), 2)
        for arrival in self.api.arrivals:
            token = arrival.headers["Reach-Assertion"]
            real = {"token": token, "upstream": self.api.url, "method": arrival.method, "target": arrival.target}
            claims = verify(public_key=public_key, **real)
            self.assertEqual((claims["sub"], claims["tenant"]), ("u1", "north"))

        header, _, signature = token.split(".")
        payload = base64.urlsafe_b64encode(json.dumps(claims | {"tenant": "south"}).encode()).decode().rstrip("=")
        refused = [
            ({"token": f"{header}.{payload}.{signature}"}, "Signature verification failed"),
            ({"token": jwt.encode(claims, Ed25519PrivateKey.generate(), "EdDSA")}, "Signature verification failed"),
            ({"token": jwt.encode(claims, None, "none")}, "alg"),
            ({"token": jwt.encode(claims | {"iss": "other"}, self.key, "EdDSA")}, "issuer"),
            ({"token": jwt.encode(claims | {"exp": claims["iat"] - 60}, self.key, "EdDSA")}, "expired"),
            ({"upstream": "https://other.example/v1"}, "Audience"),
            ({"method": "DELETE"}, "another request"),
            ({"target": "/v1/refunds"}, "another request"),
        ]
        for change, message in refused:
            with self.subTest(change), self.assertRaisesRegex(jwt.InvalidTokenError, message):
                verify(public_key=public_key, **(real | change))


class OverHttp(Shop):
    def serve(self) -> str:
        """Starts the service, which takes tokens that `self.key` signed. Returns the route's URL."""
        jwk = jwt.algorithms.OKPAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
        Path("keys.json").write_text(json.dumps({"keys": [jwk]}))
        project, _, gateway = Path("reach.yaml").read_text().partition("\ngateway:")
        project = project.replace("  customer-service:\n", "  customer-service:\n    callers: {scope: support}\n")
        identity = {"issuer": "https://login.example", "jwks": "keys.json", "audience": "reach", "tenant_claim": "org"}
        gateway = json.loads(gateway) | {"public_url": "https://reach.example", "identity": identity}
        Path("reach.yaml").write_text(f"{project}\ngateway: {json.dumps(gateway)}\n")

        command = ["reach", "serve", "--http", "127.0.0.1:0"]
        service = self.enterContext(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        self.addCleanup(service.terminate)
        listening = next(line for line in service.stderr if line.startswith("Listening on "))
        return f"{listening.split()[-1]}/mcp/customer-service"

    def test_the_token_says_who_calls(self) -> None:
        claims = {"iss": "https://login.example", "aud": "reach", "exp": time.time() + 600}
        token = jwt.encode(claims | {"sub": "u1", "org": "north", "scope": "support"}, self.key, "EdDSA")
        tool, arguments = refund(49.9)
        result = asyncio.run(over_http.call(self.serve(), token, tool, json.loads(arguments)))
        self.assertEqual(result.meta["acc-reach/decision"], "allow")
        self.assert_refunds(49.9)


del EveryFramework, InProcess  # Only their subclasses have an agent to run.

if __name__ == "__main__":
    unittest.main(buffer=True)
