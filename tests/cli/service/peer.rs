//! One loopback server that plays the API, the identity provider and the webhook.

use std::collections::BTreeMap;
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};

use crate::gateway::stub::{Reply, read_request};

pub struct Peer {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    seen: Vec<Seen>,
    /// By the start of a path.
    replies: BTreeMap<String, (u16, Value)>,
    is_released: bool,
}

#[derive(Clone)]
pub struct Seen {
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Seen {
    pub fn form(&self) -> BTreeMap<String, String> {
        serde_urlencoded::from_str(&self.body).unwrap()
    }
}

impl Peer {
    /// By default the API echoes a request's headers, and each token is `issued-token-N`.
    pub fn start() -> Peer {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let peer = Peer {
            url: format!("http://{}", server.local_addr().unwrap()),
            state: Arc::default(),
        };
        let metadata = json!({
            "issuer": peer.url,
            "jwks_uri": format!("{}/keys", peer.url),
            "authorization_endpoint": format!("{}/authorize", peer.url),
            "token_endpoint": format!("{}/token", peer.url),
        });
        peer.reply("/.well-known/openid-configuration", 200, metadata);
        peer.reply("/keys", 200, json!({"keys": [public_key(1)]}));

        let state = peer.state.clone();
        std::thread::spawn(move || {
            for stream in server.incoming() {
                let state = state.clone();
                std::thread::spawn(move || answer(stream.unwrap(), &state));
            }
        });
        peer
    }

    pub fn reply(&self, path: &str, status: u16, body: Value) {
        let replies = &mut self.state.lock().unwrap().replies;
        replies.insert(path.to_owned(), (status, body));
    }

    pub fn reply_as_usual(&self, path: &str) {
        self.state.lock().unwrap().replies.remove(path);
    }

    /// Answers the requests that have `slow` in them, now and from here on.
    pub fn release(&self) {
        self.state.lock().unwrap().is_released = true;
    }

    pub fn seen(&self, path: &str) -> Vec<Seen> {
        let mut seen = self.state.lock().unwrap().seen.clone();
        seen.retain(|request| request.path.starts_with(path));
        seen
    }

    #[track_caller]
    pub fn wait_for(&self, path: &str, count: usize) -> Vec<Seen> {
        super::wait_until(path, || self.seen(path).len() >= count);
        self.seen(path)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.release();
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) {
    let Some(request) = read_request(&stream) else {
        return;
    };
    let (head, body) = request.split_once("\r\n\r\n").unwrap();
    let mut seen = Seen {
        path: head.split(' ').nth(1).unwrap().to_owned(),
        headers: BTreeMap::new(),
        body: body.to_owned(),
    };
    for (name, value) in head.lines().filter_map(|line| line.split_once(": ")) {
        seen.headers.insert(name.to_owned(), value.to_owned());
    }

    let (status, body) = state.lock().unwrap().receive(&seen);
    let is_slow = seen.path.contains("slow") || seen.body.contains("\"slow\"");
    while is_slow && !state.lock().unwrap().is_released {
        std::thread::sleep(Duration::from_millis(10));
    }
    Reply::status(status)
        .body(body.to_string())
        .write(&mut stream);
}

impl State {
    fn receive(&mut self, seen: &Seen) -> (u16, Value) {
        self.seen.push(seen.clone());
        for (path, reply) in &self.replies {
            if seen.path.starts_with(path) {
                return reply.clone();
            }
        }
        if seen.path != "/token" {
            return (200, json!({"echo": seen.headers}));
        }
        let count = self.seen.iter().filter(|it| it.path == "/token").count();
        let token = format!("issued-token-{count}");
        (
            200,
            json!({"access_token": token, "token_type": "Bearer", "expires_in": 3600}),
        )
    }
}

fn key(number: u8) -> SigningKey {
    SigningKey::from_bytes(&[number; 32])
}

pub fn public_key(number: u8) -> Value {
    let x = URL_SAFE_NO_PAD.encode(key(number).verifying_key().as_bytes());
    json!({"kty": "OKP", "crv": "Ed25519", "kid": format!("key-{number}"), "x": x})
}

pub fn unsigned(header: &Value, claims: &Value) -> String {
    let encode = |part: &Value| URL_SAFE_NO_PAD.encode(part.to_string());
    format!("{}.{}", encode(header), encode(claims))
}

pub fn signed(key_number: u8, header: &Value, claims: &Value) -> String {
    let text = unsigned(header, claims);
    let signature = key(key_number).sign(text.as_bytes()).to_bytes();
    format!("{text}.{}", URL_SAFE_NO_PAD.encode(signature))
}

pub fn token(key_number: u8, claims: &Value) -> String {
    let header = json!({"alg": "EdDSA", "kid": format!("key-{key_number}")});
    signed(key_number, &header, claims)
}
