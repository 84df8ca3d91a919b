//! The project in `tests/data/service`, with its peers, its ledger and the gateways that serve it.

use std::fs::File;
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command};

use serde_json::{Value, json};

use super::http::{Request, Response};
use super::ledgers::{Kind, Ledger, psql};
use super::peer::{self, Peer};
use super::{LARGE_REFUND, SLOW_REFUND, approval_id, eventually};
use crate::support::{Folder, merge, repository, yaml};

pub const PUBLIC_URL: &str = "https://reach.example";

pub struct World {
    pub folder: Folder,
    pub peer: Peer,
    pub ledger: Ledger,
    pub kind: Kind,
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

impl World {
    /// `patch` is to the project file. `PEER` in it stands for the peer's URL.
    pub fn new(kind: Kind, patch: &str) -> World {
        let world = World {
            folder: Folder::new(),
            peer: Peer::start(),
            ledger: Ledger::new(kind),
            kind,
        };
        world.folder.write("api.yaml", data("api.yaml"));
        world.configure(patch);
        world
    }

    pub fn configure(&self, patch: &str) {
        let mut project = yaml(&data("reach.yaml").replace("http://127.0.0.1:9", &self.peer.url));
        project["gateway"]["ledger"] = json!(self.ledger.address);
        merge(
            &mut project,
            yaml(&format!("{{{}}}", patch.replace("PEER", &self.peer.url))),
        );
        self.folder.write("reach.yaml", format!("{project:#}"));
    }

    /// Starts a gateway, and does not wait for it.
    pub fn launch(&self) -> Replica {
        let log = self.folder.path(&format!("{}.log", uuid::Uuid::new_v4()));
        let mut command = self.folder.command("serve --http 127.0.0.1:0");
        command.stderr(File::create(&log).unwrap());
        Replica {
            child: command.spawn().unwrap(),
            address: String::new(),
            log,
        }
    }

    pub fn serve(&self) -> Replica {
        self.launch().listening()
    }

    /// Those of an agent's token for the route `support`, with a patch.
    pub fn claims(&self, patch: Value) -> Value {
        let mut claims = json!({
            "iss": self.peer.url,
            "aud": format!("{PUBLIC_URL}/mcp/support"),
            "exp": now() + 3600,
            "sub": "u1",
            "org": "north",
            "scope": "openid agent.support",
        });
        merge(&mut claims, patch);
        claims
    }

    pub fn agent(&self, patch: Value) -> String {
        peer::token(1, &self.claims(patch))
    }

    pub fn u1(&self) -> String {
        self.agent(json!({}))
    }

    pub fn reviewer(&self, patch: Value) -> String {
        let mut claims = self.claims(json!({
            "aud": format!("{PUBLIC_URL}/approvals"),
            "sub": "lead",
            "client_id": "desk",
            "groups": ["staff", "leads"],
        }));
        merge(&mut claims, patch);
        peer::token(1, &claims)
    }

    pub fn lead(&self) -> String {
        self.reviewer(json!({}))
    }

    /// Starts u1's slow refund, and waits until it is the API's first request.
    pub fn start_slow_refund(&self, gateway: &Replica) -> TcpStream {
        let request = gateway.support(&self.u1()).call("refund", SLOW_REFUND);
        let connection = request.start();
        self.peer.wait_for("/api", 1);
        connection
    }

    /// How many requests have reached the API.
    pub fn sent(&self) -> usize {
        self.peer.seen("/api").len()
    }

    pub fn events(&self, flags: &str) -> Vec<Value> {
        let run = self.folder.run(&format!("audit --format jsonl {flags}"));
        let lines = run.exits(0).out;
        Vec::from_iter(
            lines
                .lines()
                .map(|line| serde_json::from_str(line).unwrap()),
        )
    }

    /// Runs a script on the ledger, behind the gateways' backs.
    pub fn tamper(&self, sql: &str) {
        if self.kind == Kind::Sqlite {
            let ledger = rusqlite::Connection::open(self.folder.path("ledger.db")).unwrap();
            ledger.execute_batch(sql).unwrap();
        } else {
            psql(&self.ledger.address, sql);
        }
    }
}

fn data(name: &str) -> String {
    std::fs::read_to_string(repository().join("tests/data/service").join(name)).unwrap()
}

/// One gateway process.
pub struct Replica {
    pub child: Child,
    pub address: String,
    log: PathBuf,
}

impl Replica {
    pub fn listening(mut self) -> Replica {
        self.address = eventually("listening", || {
            let log = self.log();
            assert!(self.child.try_wait().unwrap().is_none(), "{log}");
            let (_, rest) = log.split_once("Listening on http://")?;
            Some(rest.split_once('\n')?.0.to_owned())
        });
        self
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    pub fn wait_for_log(&self, text: &str) {
        super::wait_until(text, || self.log().contains(text));
    }

    pub fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.child.id());
        let status = Command::new("sh").args(["-c", &script]).status();
        assert!(status.unwrap().success());
    }

    pub fn get(&self, path: &str) -> Request {
        Request::new(&self.address, "GET", path)
    }

    pub fn post(&self, path: &str) -> Request {
        Request::new(&self.address, "POST", path).body("")
    }

    pub fn support(&self, token: &str) -> Request {
        self.post("/mcp/support").bearer(token)
    }

    pub fn call(&self, token: &str, tool: &str, arguments: &str) -> Response {
        self.support(token).call(tool, arguments).send()
    }

    /// The id under which a large refund waits.
    pub fn hold(&self, token: &str) -> String {
        approval_id(&self.call(token, "refund", LARGE_REFUND).result())
    }

    pub fn decide(&self, token: &str, id: &str, verb: &str) -> Request {
        self.post(&format!("/approvals/{id}/{verb}")).bearer(token)
    }

    /// The JSON of what waits for this reviewer.
    pub fn backlog(&self, token: &str) -> Value {
        self.get("/approvals").bearer(token).send().is(200).json()
    }

    #[track_caller]
    pub fn wait_until_ready(&self) {
        super::wait_until("being ready", || self.get("/readyz").send().status == 200);
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
