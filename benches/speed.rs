//! Times the `reach` binary on a generated spec, and what the gateway adds to a read.
//!
//! `cargo bench`

use std::error::Error;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const REACH: &str = env!("CARGO_BIN_EXE_reach");
const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/shop/reach.yaml");
const OPERATIONS: usize = 1200;

fn median(runs: usize, mut job: impl FnMut() -> Result<()>) -> Result<Duration> {
    let timed = |_| {
        let start = Instant::now();
        job().map(|()| start.elapsed())
    };
    let mut times: Vec<Duration> = (0..runs).map(timed).collect::<Result<_>>()?;
    times.sort();
    Ok(times[runs / 2])
}

/// As in real specs, most of the bytes are responses.
fn spec(threshold: u32) -> Value {
    let object = |size: usize| {
        let field = |index: usize| {
            (
                format!("field{index}"),
                json!({"type": "integer", "description": "One of the many fields of this resource."}),
            )
        };
        json!({"type": "object", "required": ["field0"], "properties": (0..size).map(field).collect::<Value>()})
    };
    let operation = |index: usize| {
        let approval = json!({"when": [{"param": "field0", "op": ">", "value": if index.is_multiple_of(100) { threshold } else { 1000 }}]});
        json!({"post": {
            "operationId": format!("operation{index}"), "summary": "Changes a resource.",
            "x-agent-capability": {"version": 1, "enabled": true, "scope": format!("area{}.write", index % 50), "approval": approval},
            "requestBody": {"content": {"application/json": {"schema": object(5)}}},
            "responses": {"200": {"description": "The resource.", "content": {"application/json": {"schema": object(45)}}}},
        }})
    };
    json!({"openapi": "3.1.0", "paths": (0..OPERATIONS).map(|index| (format!("/resource{index}"), operation(index))).collect::<Value>()})
}

fn commands(folder: &Path) -> Result<()> {
    let routes: Value = (0..50)
        .map(|index| (format!("route{index}"), json!([format!("area{index}.*")])))
        .collect();
    let as_yaml = serde_yaml::to_string(&serde_yaml::from_str::<serde_yaml::Value>(
        &spec(1000).to_string(),
    )?)?;
    for (name, text) in [
        ("old.json", format!("{:#}", spec(1000))),
        ("new.json", format!("{:#}", spec(5000))),
        ("old.yaml", as_yaml),
        ("reach.yaml", routes.to_string()),
    ] {
        println!("{name}: {} bytes", text.len());
        std::fs::write(folder.join(name), text)?;
    }
    let jobs: [&[&str]; 5] = [
        &["lint", "--config", SHOP],
        &["lint", "old.json"],
        &["lint", "old.yaml"],
        &["manifest", "old.json", "--allow", "*"],
        &["diff", "old.json", "new.json", "--fail-on", "never"],
    ];
    for arguments in jobs {
        let time = median(11, || {
            let status = Command::new(REACH)
                .args(arguments)
                .current_dir(folder)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status()?;
            if status.success() {
                Ok(())
            } else {
                Err(format!("{arguments:?}: {status}").into())
            }
        })?;
        println!("{time:>10.1?}  reach {}", arguments.join(" "));
    }
    Ok(())
}

const REPLY: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}";

/// Answers each request in one write, so that the API itself costs next to nothing.
fn serve_api(listener: &TcpListener) {
    for mut stream in listener.incoming().flatten() {
        std::thread::spawn(move || {
            while stream.read(&mut [0; 4096]).is_ok_and(|length| length > 0)
                && stream.write_all(REPLY).is_ok()
            {}
        });
    }
}

fn gateway(folder: &Path) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    std::thread::spawn(move || serve_api(&listener));
    let mut api = TcpStream::connect(address)?;
    let direct = median(2001, || {
        Ok(api
            .write_all(b"GET /products?q=a HTTP/1.1\r\n\r\n")
            .and_then(|()| api.read_exact(&mut [0; REPLY.len()]))?)
    })?;

    let mut command = Command::new(REACH);
    command.args([
        "serve",
        "--config",
        SHOP,
        "--route",
        "anonymous",
        "--ledger",
        "ledger.db",
        "--upstream",
        &format!("http://{address}"),
    ]);
    let mut server = command
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let (mut input, mut output) = (
        server.stdin.take().ok_or("no input")?,
        BufReader::new(server.stdout.take().ok_or("no output")?),
    );
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let mut id = 0;
    let through = median(2001, || {
        id += 1;
        let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "searchProducts", "arguments": {"q": "a"}, "_meta": meta}});
        input.write_all(format!("{call}\n").as_bytes())?;
        let mut line = String::new();
        output.read_line(&mut line)?;
        if line.contains("\"isError\":false") {
            Ok(())
        } else {
            Err(line.into())
        }
    })?;
    drop(input);
    server.wait()?;
    println!(
        "{:>10.2?}  added to a read by the gateway ({direct:.2?} direct)",
        through.saturating_sub(direct)
    );
    Ok(())
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    commands(folder.path())?;
    if cfg!(feature = "gateway") {
        gateway(folder.path())
    } else {
        Ok(())
    }
}
