//! Times what the gateway adds to a call, also with its ledger under strain.
//!
//! `cargo bench --bench gateway`

mod timing;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use serde_json::json;
use timing::{REACH, Result, median};

const RUNS: usize = 2001;
const CALLS_IN_WINDOW: u32 = 500_000;
const PROCESSES: usize = 500;
const CALLS_EACH: usize = 10;
const REPLY: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}";

/// The write is sensitive, so its arguments are erased from the log after each call.
const SPEC: &str = "
openapi: 3.1.0
paths:
  /things:
    get:
      operationId: read
      x-agent-capability:
        {version: 1, enabled: true, scope: a.read, execution: {rate_limit: {count: 1000000, window: 1d}}}
    post:
      operationId: write
      x-agent-capability: {version: 1, enabled: true, scope: a.write, audit: {sensitive: true}}
";
const PROJECT: &str = "
specs: [api.yaml]
routes: {r: {allow: [a.*], budget: {calls: 1000000, window: 1d}}}
";

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    std::fs::write(folder.join("api.yaml"), SPEC)?;
    std::fs::write(folder.join("reach.yaml"), PROJECT)?;
    let api = start_api()?;

    let direct = time_direct_read(api)?;
    let report = |what: &str, time: Duration| {
        println!("{:>10.2?}  added to {what}", time.saturating_sub(direct));
    };
    let mut agent = Agent::start(folder, api)?;
    report("a read", agent.time("read")?);
    report("a write", agent.time("write")?);

    let ledger = Connection::open(folder.join(".reach/ledger.db"))?;
    ledger.execute_batch("BEGIN")?;
    ledger.query_row("SELECT count(*) FROM events", [], |_| Ok(()))?;
    report("a write, beside an outside reader", agent.time("write")?);
    ledger.execute_batch("COMMIT")?;

    fill_window(&ledger)?;
    report(
        "a read, with 500,000 calls in its window",
        agent.time("read")?,
    );
    agent.finish()?;

    time_crowd(folder, api)
}

/// Answers each request in one write, so that the API itself costs next to nothing.
fn start_api() -> Result<SocketAddr> {
    let answer = |mut stream: TcpStream| -> std::io::Result<()> {
        while stream.read(&mut [0; 4096])? > 0 {
            stream.write_all(REPLY)?;
        }
        Ok(())
    };
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            std::thread::spawn(move || answer(stream));
        }
    });
    Ok(address)
}

fn time_direct_read(api: SocketAddr) -> Result<Duration> {
    let mut stream = TcpStream::connect(api)?;
    median(RUNS, || {
        stream.write_all(b"GET /things HTTP/1.1\r\n\r\n")?;
        stream.read_exact(&mut [0; REPLY.len()])?;
        Ok(())
    })
}

/// Repeats the latest read in the ledger, as if it had been made so many times more.
fn fill_window(ledger: &Connection) -> Result<()> {
    ledger.execute(
        "WITH RECURSIVE more (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM more WHERE n < ?)
         INSERT INTO calls (
             id, state, route, tool, action, upstream, endpoint, sameness, is_write, owner,
             started_at, deadline_at, nth_on_route, nth_to_endpoint
         )
         SELECT 'more_' || n, state, route, tool, action, upstream, endpoint, sameness, 0, owner,
                started_at, deadline_at, (SELECT max(nth_on_route) FROM calls) + n, nth_to_endpoint + n
         FROM more, (SELECT * FROM calls WHERE tool = 'read' ORDER BY nth_to_endpoint DESC LIMIT 1)",
        [CALLS_IN_WINDOW],
    )?;
    Ok(())
}

/// Every process is sent all its reads at once. One that is denied fails the benchmark.
fn time_crowd(folder: &Path, api: SocketAddr) -> Result<()> {
    let start = Instant::now();
    let mut agents = Vec::new();
    for _ in 0..PROCESSES {
        agents.push(Agent::start(folder, api)?);
    }
    for agent in &mut agents {
        for _ in 0..CALLS_EACH {
            agent.propose("read")?;
        }
    }
    for agent in &mut agents {
        for _ in 0..CALLS_EACH {
            agent.expect_success()?;
        }
    }
    let time = start.elapsed();
    println!("{time:>10.1?}  to start {PROCESSES} processes and make {CALLS_EACH} reads in each");
    agents.into_iter().try_for_each(Agent::finish)
}

/// One `reach serve`, and its client.
struct Agent {
    server: Child,
    output: BufReader<ChildStdout>,
    last_id: u32,
}

impl Agent {
    fn start(folder: &Path, api: SocketAddr) -> Result<Agent> {
        let mut server = Command::new(REACH)
            .args([
                "serve",
                "--route",
                "r",
                "--upstream",
                &format!("http://{api}"),
            ])
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Agent {
            output: BufReader::new(server.stdout.take().ok_or("no output")?),
            server,
            last_id: 0,
        })
    }

    fn propose(&mut self, tool: &str) -> Result<()> {
        self.last_id += 1;
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({"name": tool, "_meta": meta});
        let id = self.last_id;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        let input = self.server.stdin.as_mut().ok_or("no input")?;
        Ok(input.write_all(format!("{request}\n").as_bytes())?)
    }

    fn expect_success(&mut self) -> Result<()> {
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        if !line.contains("\"isError\":false") {
            return Err(line.into());
        }
        Ok(())
    }

    fn time(&mut self, tool: &str) -> Result<Duration> {
        median(RUNS, || {
            self.propose(tool)?;
            self.expect_success()
        })
    }

    fn finish(mut self) -> Result<()> {
        self.server.stdin = None;
        self.server.wait()?;
        Ok(())
    }
}
