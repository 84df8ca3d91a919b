//! A loopback API that answers each request when, and with the very bytes that, a test says.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::harness::Agent;
use crate::support::Folder;

pub struct Reply {
    status: u16,
    headers: String,
    body: Vec<u8>,
    /// How many bytes more than the body it promises.
    missing: usize,
}

impl Reply {
    pub fn status(status: u16) -> Reply {
        Reply {
            status,
            headers: String::new(),
            body: Vec::new(),
            missing: 0,
        }
    }

    pub fn of(media_type: &str, body: impl AsRef<[u8]>) -> Reply {
        Reply::status(200)
            .header("Content-Type", media_type)
            .body(body)
    }

    pub fn json(body: &str) -> Reply {
        Reply::of("application/json", body)
    }

    pub fn header(mut self, name: &str, value: &str) -> Reply {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn body(mut self, body: impl AsRef<[u8]>) -> Reply {
        self.body = body.as_ref().to_vec();
        self
    }

    pub fn broken(mut self) -> Reply {
        self.missing = 100;
        self
    }

    pub fn write(&self, stream: &mut TcpStream) {
        let Reply {
            status, headers, ..
        } = self;
        let length = self.body.len() + self.missing;
        let framing = format!("Content-Length: {length}\r\nConnection: close");
        let head = format!("HTTP/1.1 {status} Any\r\n{headers}{framing}\r\n\r\n");
        // The gateway may have hung up.
        _ = stream.write_all(&[head.as_bytes(), &self.body].concat());
    }
}

pub struct Stub {
    pub url: String,
    replies: Sender<Reply>,
    seen: Arc<Mutex<Vec<String>>>,
}

impl Stub {
    pub fn start() -> Stub {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (replies, waiting) = channel();
        let stub = Stub {
            url: format!("http://{}", listener.local_addr().unwrap()),
            replies,
            seen: Arc::default(),
        };
        let seen = stub.seen.clone();
        let waiting = Arc::new(Mutex::new(waiting));
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let seen = seen.clone();
                let waiting = waiting.clone();
                std::thread::spawn(move || serve(stream.unwrap(), &seen, &waiting));
            }
        });
        stub
    }

    /// A gateway for the subject `u1` on the route `r`, whose standard error is kept.
    pub fn agent(&self, folder: &Folder, flags: &str) -> Agent {
        let subject = if flags.contains("--subject") {
            ""
        } else {
            "--subject u1"
        };
        let line = format!("serve --route r --upstream {} {subject} {flags}", self.url);
        let mut command = folder.command(&line);
        command.stderr(Stdio::piped());
        Agent::spawn(command)
    }

    /// Lets the oldest request that waits, or else the next one, be answered so.
    pub fn answer(&self, reply: Reply) {
        self.replies.send(reply).unwrap();
    }

    /// Each request so far, as text.
    pub fn seen(&self) -> Vec<String> {
        self.seen.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.seen().len()
    }

    pub fn wait_for(&self, count: usize) {
        for _ in 0..3000 {
            if self.count() >= count {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("fewer than {count} requests arrived");
    }
}

/// None if the connection closes first.
pub fn read_request(stream: &TcpStream) -> Option<String> {
    let mut reader = BufReader::new(stream);
    let mut request = String::new();
    while !request.ends_with("\r\n\r\n") {
        if !matches!(reader.read_line(&mut request), Ok(1..)) {
            return None;
        }
    }
    let length = header(&request, "content-length").map_or(0, |text| text.parse().unwrap());
    reader.take(length).read_to_string(&mut request).unwrap();
    Some(request)
}

fn serve(mut stream: TcpStream, seen: &Mutex<Vec<String>>, replies: &Mutex<Receiver<Reply>>) {
    let Some(request) = read_request(&stream) else {
        return;
    };
    seen.lock().unwrap().push(request);

    if let Ok(reply) = replies.lock().unwrap().recv() {
        reply.write(&mut stream);
    }
}

pub fn header<'a>(request: &'a str, name: &str) -> Option<&'a str> {
    let mut lines = request.lines();
    lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}

/// The URL of a port that refuses connections.
pub fn closed_port() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    format!("http://{}", listener.local_addr().unwrap())
}
