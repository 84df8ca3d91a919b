//! An HTTP client that sends the very bytes that a test says.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

pub struct Request {
    address: String,
    line: String,
    headers: Vec<(String, String)>,
    body: String,
}

pub struct Response {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Request {
    pub fn new(address: &str, method: &str, path: &str) -> Request {
        let request = Request {
            address: address.to_owned(),
            line: format!("{method} {path} HTTP/1.1"),
            headers: Vec::new(),
            body: String::new(),
        };
        request
            .header("host", address)
            .header("connection", "close")
    }

    pub fn header(self, name: &str, value: &str) -> Request {
        self.without(name).another(name, value)
    }

    pub fn another(mut self, name: &str, value: &str) -> Request {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn without(mut self, name: &str) -> Request {
        self.headers.retain(|(own, _)| own != name);
        self
    }

    pub fn bearer(self, token: &str) -> Request {
        self.header("authorization", &format!("Bearer {token}"))
    }

    pub fn body(mut self, body: impl ToString) -> Request {
        self.body = body.to_string();
        let length = self.body.len().to_string();
        self.header("content-length", &length)
    }

    pub fn json(self, body: impl ToString) -> Request {
        self.header("content-type", "application/json").body(body)
    }

    /// A request of the revision 2026-07-28. `params` is members, each with its comma.
    pub fn rpc(self, method: &str, params: &str) -> Request {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = format!(r#"{{{params} "_meta": {meta}}}"#);
        self.header("mcp-protocol-version", "2026-07-28")
            .header("mcp-method", method)
            .json(format!(
                r#"{{"jsonrpc": "2.0", "id": 1, "method": "{method}", "params": {params}}}"#
            ))
    }

    pub fn call(self, tool: &str, arguments: &str) -> Request {
        let params = format!(r#""name": "{tool}", "arguments": {arguments},"#);
        self.header("mcp-name", tool).rpc("tools/call", &params)
    }

    /// Sends it, and does not wait for the response.
    pub fn start(self) -> TcpStream {
        let mut text = self.line + "\r\n";
        for (name, value) in &self.headers {
            text += &format!("{name}: {value}\r\n");
        }
        text += &format!("\r\n{}", self.body);
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    pub fn send(self) -> Response {
        Response::read(self.start())
    }
}

impl Response {
    pub fn read(mut stream: TcpStream) -> Response {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Response {
            status: head[9..12].parse().unwrap(),
            head: head.to_owned(),
            body: body.to_owned(),
        }
    }

    pub fn headers(&self, name: &str) -> Vec<&str> {
        let lines = self.head.lines();
        Vec::from_iter(lines.filter_map(|line| line.strip_prefix(name)?.strip_prefix(": ")))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers(name).first().copied().unwrap_or_default()
    }

    #[track_caller]
    pub fn is(self, status: u16) -> Response {
        assert_eq!(self.status, status, "{}\n\n{}", self.head, self.body);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Response {
        assert!(self.body.contains(text), "no {text:?} in {}", self.body);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|error| panic!("{error}: {}", self.body))
    }

    /// That of a JSON-RPC request.
    #[track_caller]
    pub fn result(self) -> Value {
        let message = self.is(200).json();
        assert!(message["result"].is_object(), "{message}");
        message["result"].clone()
    }

    /// The verdict and the reason codes, as in `deny in-flight`.
    #[track_caller]
    pub fn ruling(self) -> String {
        crate::gateway::ruling(&self.result())
    }
}
