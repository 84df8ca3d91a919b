//! A loopback API that records what reaches it, and an MCP client for the real binary.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Folder;

pub const TOKEN: &str = "s3cret-shop-token";

pub struct Api {
    pub url: String,
    seen: Arc<Mutex<Vec<Value>>>,
}

impl Api {
    /// It never answers a request that holds `stall`, and redirects one that holds `moved`.
    pub fn start() -> Api {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let api = Api {
            url: format!("http://{}", server.server_addr()),
            seen: Arc::default(),
        };
        let seen = api.seen.clone();
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut request in server.incoming_requests() {
                let mut body = String::new();
                request.as_reader().read_to_string(&mut body).unwrap();
                let headers: Value = request
                    .headers()
                    .iter()
                    .map(|header| {
                        (
                            header.field.to_string().to_lowercase(),
                            header.value.to_string(),
                        )
                    })
                    .collect();
                let record = json!({"method": request.method().as_str(), "url": request.url(), "headers": headers, "body": body});
                let text = record.to_string();
                seen.lock().unwrap().push(record);
                let reply = if text.contains("huge") {
                    "x".repeat(1 << 20)
                } else {
                    json!({"decision": !text.contains("refuse-me"), "echo": headers}).to_string()
                };
                let moved = tiny_http::Header::from_bytes("Location", "/elsewhere").unwrap();
                match text.contains("stall") {
                    true => stalled.push(request),
                    false => {
                        _ = request.respond(
                            tiny_http::Response::from_string(reply)
                                .with_header(moved)
                                .with_status_code(if text.contains("moved") { 307 } else { 200 }),
                        )
                    }
                }
            }
        });
        api
    }

    pub fn seen(&self) -> Vec<Value> {
        self.seen.lock().unwrap().clone()
    }

    pub fn wait_for(&self, count: usize) {
        let arrived = (0..3000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            self.seen().len() >= count
        });
        assert!(arrived);
    }
}

pub struct Agent {
    child: Child,
    output: BufReader<ChildStdout>,
    /// What 2026-07-28 sends with each request, in place of a handshake.
    meta: Value,
}

impl Agent {
    pub fn stateless(folder: &Folder, api: &Api, flags: &str) -> Agent {
        Agent::serve(folder, &format!("--upstream {} {flags}", api.url))
    }

    /// With no upstream but those in the project file.
    pub fn serve(folder: &Folder, flags: &str) -> Agent {
        let mut command = folder.command(&format!("serve {flags}"));
        let mut child = command
            .env("SHOP_TOKEN", format!("Bearer {TOKEN}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}, "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"}});
        Agent {
            output: BufReader::new(child.stdout.take().unwrap()),
            child,
            meta,
        }
    }

    pub fn start(folder: &Folder, api: &Api, flags: &str) -> Agent {
        let mut agent = Agent::stateless(folder, api, flags);
        agent.meta = json!({});
        agent.send(
            "initialize",
            r#""protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"},"#,
        );
        assert_eq!(agent.receive()["protocolVersion"], "2025-11-25");
        writeln!(
            agent.child.stdin.as_ref().unwrap(),
            r#"{{"jsonrpc": "2.0", "method": "notifications/initialized"}}"#
        )
        .unwrap();
        agent
    }

    pub fn send(&mut self, method: &str, params: &str) {
        static NEXT_ID: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(1);
        let id = NEXT_ID.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        writeln!(
            self.child.stdin.as_ref().unwrap(),
            r#"{{"jsonrpc": "2.0", "id": {id}, "method": "{method}", "params": {{{params} "_meta": {}}}}}"#,
            self.meta
        )
        .unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line)
            .unwrap()
            .get("result")
            .unwrap_or_else(|| panic!("{line}"))
            .clone()
    }

    pub fn propose(&mut self, tool: &str, arguments: &str) {
        self.send(
            "tools/call",
            &format!(r#""name": "{tool}", "arguments": {arguments},"#),
        );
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
        assert_eq!(
            (&result["isError"], &result["_meta"]["acc-reach/decision"]),
            (&json!(true), &json!("hold")),
            "{result}"
        );
        result["_meta"]["acc-reach/approval"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
