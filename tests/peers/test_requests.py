"""A real framework must parse, from each request that reach builds, the values that reach judged.

Every test runs twice: through `reach serve`, and as a host that sends what `reach check` gives.
"""

import base64
import http.client
import json
import os
import socket
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

import uvicorn

from app import app

REACH = os.environ["REACH"]
HOST = "127.0.0.1"
PATIENCE_SECONDS = 60

AWKWARD = "a&b=c+d %41#?/é雪"
EVERY_BYTE = bytes(range(256)) + b"\r\n--\r\n"


def setUpModule():
    global port, project

    # The socket listens from here on, so no test has to wait for uvicorn to start.
    listener = socket.create_server((HOST, 0))
    port = listener.getsockname()[1]
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    unittest.addModuleCleanup(thread.join)
    unittest.addModuleCleanup(setattr, server, "should_exit", True)

    folder = tempfile.TemporaryDirectory(prefix="reach-peers-")
    unittest.addModuleCleanup(folder.cleanup)
    project = Path(folder.name)
    _, description = send("GET", "/openapi.json")
    (project / "openapi.json").write_bytes(description)
    settings = {
        "specs": ["openapi.json"],
        "routes": {"agent": ["echo.use"]},
        "gateway": {"upstream": f"http://{HOST}:{port}"},
    }
    (project / "reach.yaml").write_text(json.dumps(settings))


def send(method, path, headers=None, body=None):
    connection = http.client.HTTPConnection(HOST, port, timeout=PATIENCE_SECONDS)
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def reach(*arguments, given):
    """Runs reach with one JSON value as its input, and gives the one that it prints."""
    done = subprocess.run(
        [REACH, *arguments, "--route", "agent"],
        input=json.dumps(given) + "\n",
        cwd=project,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_SECONDS,
    )
    if done.returncode != 0:
        raise AssertionError(f"reach exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return json.loads(done.stdout)


def encoded(content):
    return base64.b64encode(content).decode()


def data_url(name, media_type, content):
    return f"data:{media_type};name={name};base64,{encoded(content)}"


def received(name, media_type, content):
    return {"name": name, "type": media_type, "hex": content.hex()}


class Requests:
    """A subclass has `call(tool, arguments)`, which gives the app's answer to a call it accepted."""

    maxDiff = None

    def test_a_data_url_gives_a_file_its_name_and_type(self):
        seen = self.call("upload_file", {"file": data_url("report.csv", "text/csv", b"a,b\r\n1,2\n")})
        self.assertEqual(seen, received("report.csv", "text/csv", b"a,b\r\n1,2\n"))

    def test_plain_base64_is_still_a_file(self):
        seen = self.call("upload_file", {"file": encoded(b"hello")})
        self.assertEqual(seen, received("upload", "application/octet-stream", b"hello"))

    def test_a_file_need_not_be_utf_8(self):
        seen = self.call("upload_file", {"file": data_url("dot.png", "image/png", EVERY_BYTE)})
        self.assertEqual(seen, received("dot.png", "image/png", EVERY_BYTE))

    def test_a_percent_encoded_file_name_need_not_be_ascii(self):
        name = "r%C3%A9sum%C3%A9%20%E9%9B%AA.pdf"
        seen = self.call("upload_file", {"file": data_url(name, "application/pdf", b"%PDF")})
        self.assertEqual(seen, received("résumé 雪.pdf", "application/pdf", b"%PDF"))

    def test_a_literal_file_name_need_not_be_ascii(self):
        seen = self.call("upload_file", {"file": data_url("résumé 雪.pdf", "application/pdf", b"%PDF")})
        self.assertEqual(seen, received("résumé 雪.pdf", "application/pdf", b"%PDF"))

    def test_a_list_of_files_keeps_its_order(self):
        files = [
            ("b.txt", "text/plain", b"first"),
            ("a.png", "image/png", EVERY_BYTE),
            ("empty.txt", "text/plain", b""),
        ]
        seen = self.call("upload_files", {"files": [data_url(*file) for file in files]})
        self.assertEqual(seen, [received(*file) for file in files])

    def test_a_urlencoded_form_has_a_field_name_that_is_not_ascii(self):
        # The argument has a cleaned name, and the request must have the real one.
        tags = ["a,b", "two\r\nlines"]
        seen = self.call("urlencoded_form", {"gr_e": AWKWARD, "tags": tags})
        self.assertEqual(seen, {"type": "application/x-www-form-urlencoded", "größe": AWKWARD, "tags": tags})

    def test_a_multipart_form_has_field_names_that_are_not_ascii(self):
        tags = ["a,b", "two\r\nlines"]
        file = ("note.txt", "text/plain", b"note")
        seen = self.call("multipart_form", {"gr_e": AWKWARD, "tags": tags, "re_u": data_url(*file)})
        self.assertEqual(seen, {"größe": AWKWARD, "tags": tags, "reçu": received(*file)})

    def test_an_exploded_list(self):
        tags = [AWKWARD, "a,b", ""]
        self.assertEqual(self.call("exploded_list", {"tags": tags}), tags)

    def test_an_exploded_object(self):
        seen = self.call("exploded_object", {"filter": {"colour": AWKWARD, "größe": "L"}})
        self.assertCountEqual(seen, [["colour", AWKWARD], ["größe", "L"]])

    def test_a_list_that_is_not_exploded(self):
        seen = self.call("comma_list", {"tags": [AWKWARD, "b"]})
        self.assertEqual(seen, [["tags", f"{AWKWARD},b"]])

    def test_a_space_delimited_list(self):
        seen = self.call("space_list", {"tags": ["a&b=c+d", "é,雪"]})
        self.assertEqual(seen, [["tags", "a&b=c+d é,雪"]])

    def test_a_pipe_delimited_list(self):
        seen = self.call("pipe_list", {"tags": [AWKWARD, "b,c"]})
        self.assertEqual(seen, [["tags", f"{AWKWARD}|b,c"]])

    def test_a_deep_object(self):
        seen = self.call("deep_object", {"filter": {"colour": AWKWARD, "größe": "L"}})
        self.assertCountEqual(seen, [["filter[colour]", AWKWARD], ["filter[größe]", "L"]])

    def test_allow_reserved_encodes_only_what_would_change_the_value(self):
        text = "/a:b@c?d,e;f&g=h+i#j%41"
        seen = self.call("reserved_query", {"q": text})
        self.assertEqual(seen, {"pairs": [["q", text]], "raw": "q=/a:b@c?d,e;f%26g%3Dh%2Bi%23j%2541"})

    def test_a_query_parameter_with_json_content(self):
        value = {"colour": AWKWARD, "größe": '"L"'}
        self.assertEqual(self.call("json_query", {"filter": value}), [["filter", value]])

    def test_an_integer_given_with_a_fraction_of_zero_is_written_as_one(self):
        seen = self.call("integers", {"shelf": 12.0, "page": 12.0, "count": 12.0, "lines": [{"quantity": 12.0}]})
        order = {"count": 12, "lines": [{"quantity": 12}]}
        self.assertEqual(seen, {"target": "/shelves/12/orders?page=12", "order": order})

    def test_a_path_value_keeps_the_slashes_that_its_pattern_has(self):
        name = "2024/q1 é/a+b.txt"
        seen = self.call("slashed_path", {"name": name})
        self.assertEqual(seen, {"name": name, "raw": "/documents/2024/q1%20%C3%A9/a%2Bb.txt"})


class ThroughTheGateway(Requests, unittest.TestCase):
    def call(self, tool, arguments):
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        answer = reach("serve", given={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        self.assertIn("result", answer)
        content = answer["result"]["content"]
        self.assertFalse(answer["result"].get("isError"), content)
        return json.loads(content[0]["text"])


class SentByAHost(Requests, unittest.TestCase):
    def call(self, tool, arguments):
        decision = reach("check", "--tool", tool, "--args", "@-", "--format", "json", given=arguments)
        self.assertEqual(decision["inputs"], arguments)

        request = decision["request"]
        if "body_base64" in request:
            body = base64.b64decode(request["body_base64"])
        elif "body" in request:
            body = request["body"].encode()
        else:
            body = None
        status, answer = send(request["method"], request["path"], request["headers"], body)
        self.assertEqual(status, 200, answer)
        return json.loads(answer)
