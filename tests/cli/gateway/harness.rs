//! A loopback API that records what reaches it, and an MCP client for the real binary.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

use crate::support::Folder;

pub const TOKEN: &str = "s3cret-shop-token";

pub struct Api {
    pub url: String,
    seen: Arc<Mutex<Vec<Value>>>,
}

impl Api {
    /// A word anywhere in a request chooses the answer: none at all for `stall`, a redirect for
    /// `moved`, a megabyte for `huge`, and an authorizer's no for `refuse-me`.
    pub fn start() -> Api {
        let server = Server::http("127.0.0.1:0").unwrap();
        let api = Api {
            url: format!("http://{}", server.server_addr()),
            seen: Arc::default(),
        };
        let seen = api.seen.clone();
        std::thread::spawn(move || {
            // Dropping a request would answer it.
            let mut stalled = Vec::new();
            for mut request in server.incoming_requests() {
                let record = record(&mut request);
                seen.lock().unwrap().push(record.clone());
                if record.to_string().contains("stall") {
                    stalled.push(request);
                } else {
                    answer(request, &record);
                }
            }
        });
        api
    }

    /// The `method`, `url`, `headers` and `body` of each request so far.
    pub fn seen(&self) -> Vec<Value> {
        self.seen.lock().unwrap().clone()
    }

    pub fn wait_for(&self, count: usize) {
        for _ in 0..3000 {
            if self.seen().len() >= count {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("fewer than {count} requests arrived");
    }
}

fn record(request: &mut Request) -> Value {
    let mut body = String::new();
    request.as_reader().read_to_string(&mut body).unwrap();

    let mut headers = json!({});
    for header in request.headers() {
        let name = header.field.to_string().to_lowercase();
        headers[name] = header.value.as_str().into();
    }
    json!({
        "method": request.method().as_str(),
        "url": request.url(),
        "headers": headers,
        "body": body,
    })
}

fn answer(request: Request, record: &Value) {
    let holds = |word: &str| record.to_string().contains(word);
    let body = if holds("huge") {
        "x".repeat(1 << 20)
    } else {
        json!({"decision": !holds("refuse-me"), "echo": record["headers"]}).to_string()
    };

    let mut response = Response::from_string(body);
    if holds("moved") {
        response.add_header(Header::from_bytes("Location", "/elsewhere").unwrap());
        response = response.with_status_code(307);
    }
    // The gateway may have hung up.
    _ = request.respond(response);
}

pub struct Agent {
    child: Child,
    /// None once the client has hung up.
    output: Option<BufReader<ChildStdout>>,
    /// What 2026-07-28 sends with each request, in place of a handshake.
    meta: Value,
}

impl Agent {
    pub fn stateless(folder: &Folder, api: &Api, flags: &str) -> Agent {
        Agent::serve(folder, &format!("--upstream {} {flags}", api.url))
    }

    /// With no upstream but those in the project file.
    pub fn serve(folder: &Folder, flags: &str) -> Agent {
        Agent::spawn(folder.command(&format!("serve {flags}")))
    }

    pub fn spawn(mut command: Command) -> Agent {
        let mut child = command
            .env("SHOP_TOKEN", format!("Bearer {TOKEN}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        });
        Agent {
            output: child.stdout.take().map(BufReader::new),
            child,
            meta,
        }
    }

    /// Opens a session with the handshake of 2025-11-25.
    pub fn start(folder: &Folder, api: &Api, flags: &str) -> Agent {
        let mut agent = Agent::stateless(folder, api, flags);
        agent.meta = json!({});
        let greeting = [
            r#""protocolVersion": "2025-11-25","#,
            r#""capabilities": {},"#,
            r#""clientInfo": {"name": "test", "version": "1"},"#,
        ];
        agent.send("initialize", &greeting.concat());
        assert_eq!(agent.receive()["protocolVersion"], "2025-11-25");
        agent.write(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        agent
    }

    /// `params` is members, each with its comma. As text, it can repeat a key.
    pub fn send(&mut self, method: &str, params: &str) -> usize {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(1);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let params = format!(r#"{{{params} "_meta": {}}}"#, self.meta);
        self.write(&format!(
            r#"{{"jsonrpc": "2.0", "id": {id}, "method": "{method}", "params": {params}}}"#
        ));
        id
    }

    /// Returns once the gateway has seen the cancellation, since it reads messages in order.
    pub fn cancel(&mut self, id: usize) {
        let method = "notifications/cancelled";
        let notice = json!({"jsonrpc": "2.0", "method": method, "params": {"requestId": id}});
        self.write(&notice.to_string());
        self.send("tools/list", "");
        assert!(self.receive()["tools"].is_array());
    }

    /// Stops reading, as a client that crashed does.
    pub fn hang_up(&mut self) {
        self.output = None;
    }

    /// Ends the input, and waits for the gateway. Gives its standard error, if that was piped.
    pub fn finish(&mut self) -> String {
        self.child.stdin = None;
        let mut log = String::new();
        if let Some(errors) = &mut self.child.stderr {
            errors.read_to_string(&mut log).unwrap();
        }
        assert!(self.child.wait().unwrap().success(), "{log}");
        log
    }

    pub fn write(&mut self, line: &str) {
        let input = self.child.stdin.as_mut().unwrap();
        writeln!(input, "{line}").unwrap();
    }

    pub fn next_message(&mut self) -> Value {
        let mut line = String::new();
        self.output.as_mut().unwrap().read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// The result in the next answer.
    pub fn receive(&mut self) -> Value {
        let answer = self.next_message();
        assert!(answer.get("result").is_some(), "{answer}");
        answer["result"].clone()
    }

    /// Sends a call, and does not wait for its answer.
    pub fn propose(&mut self, tool: &str, arguments: &str) -> usize {
        self.send(
            "tools/call",
            &format!(r#""name": "{tool}", "arguments": {arguments},"#),
        )
    }

    pub fn call(&mut self, tool: &str, arguments: &str) -> Value {
        self.propose(tool, arguments);
        self.receive()
    }

    pub fn verdict(&mut self, tool: &str, arguments: &str) -> Value {
        self.call(tool, arguments)["_meta"]["acc-reach/decision"].clone()
    }

    /// The approval id of a call that must be held.
    #[track_caller]
    pub fn held(&mut self, tool: &str, arguments: &str) -> String {
        let result = self.call(tool, arguments);
        let meta = &result["_meta"];
        assert_eq!(result["isError"], true, "{result}");
        assert_eq!(meta["acc-reach/decision"], "hold", "{result}");
        meta["acc-reach/approval"].as_str().unwrap().to_owned()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
