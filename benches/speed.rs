//! Times the `reach` binary on a generated spec, and what the gateway adds to a read.
//!
//! `cargo bench`

use std::error::Error;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const REACH: &str = env!("CARGO_BIN_EXE_reach");
const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/shop/reach.yaml");
const OPERATIONS: usize = 1200;
const ROUTES: usize = 50;
const ASSERTIONS: usize = 20;
const COMMAND_RUNS: usize = 11;
const CALL_RUNS: usize = 2001;
const REPLY: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}";

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    write_project(folder.path())?;
    time_commands(folder.path())?;
    if cfg!(feature = "gateway") {
        time_gateway(folder.path())?;
    }
    Ok(())
}

fn median(runs: usize, mut job: impl FnMut() -> Result<()>) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        job()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[runs / 2])
}

/// The content of a body: a JSON object with this many fields.
fn content(fields: usize) -> Value {
    let mut schema = json!({"type": "object", "required": ["field0"], "properties": {}});
    for index in 0..fields {
        schema["properties"][format!("field{index}")] = json!({
            "type": "integer",
            "description": "One of the many fields of this resource.",
        });
    }
    json!({"application/json": {"schema": schema}})
}

/// As in real specs, most of the bytes are the response's.
fn operation(index: usize, threshold: u32) -> Value {
    json!({
        "operationId": format!("operation{index}"),
        "summary": "Changes a resource.",
        "x-agent-capability": {
            "version": 1,
            "enabled": true,
            "scope": format!("area{}.write", index % ROUTES),
            "approval": {"when": [{"param": "field0", "op": ">", "value": threshold}]},
        },
        "requestBody": {"content": content(5)},
        "responses": {"200": {"description": "The resource.", "content": content(45)}},
    })
}

/// One operation in a hundred has the given threshold.
fn spec(rare_threshold: u32) -> Value {
    let mut spec = json!({"openapi": "3.1.0", "paths": {}});
    for index in 0..OPERATIONS {
        let is_rare = index.is_multiple_of(100);
        let threshold = if is_rare { rare_threshold } else { 1000 };
        spec["paths"][format!("/resource{index}")] = json!({"post": operation(index, threshold)});
    }
    spec
}

fn write_project(folder: &Path) -> Result<()> {
    let write = |name: &str, text: String| {
        println!("{name}: {} bytes", text.len());
        std::fs::write(folder.join(name), text)
    };
    let old = spec(1000);
    write("old.json", format!("{old:#}"))?;
    write("new.json", format!("{:#}", spec(5000)))?;

    // By way of text, since a JSON number of any precision is no YAML number.
    let as_yaml: serde_yaml::Value = serde_yaml::from_str(&old.to_string())?;
    write("old.yaml", serde_yaml::to_string(&as_yaml)?)?;

    let mut routes = json!({});
    for index in 0..ROUTES {
        routes[format!("route{index}")] = json!([format!("area{index}.*")]);
    }
    write("reach.yaml", routes.to_string())?;

    let asserted = json!({"specs": ["old.json"], "routes": routes, "assert": assertions()});
    write("asserted.yaml", asserted.to_string())?;
    Ok(())
}

/// Each is true, and must be proved of every tool on every route.
fn assertions() -> Vec<Value> {
    let mut assertions = Vec::new();
    for index in 0..ASSERTIONS {
        let limit = 1000 + index;
        assertions.push(json!({
            "name": format!("No write of more than {limit} without a person"),
            "never_unapproved": {"writes": true},
            "unless": {"field0": {"max": limit}},
        }));
    }
    assertions
}

fn time_commands(folder: &Path) -> Result<()> {
    let jobs: [&[&str]; 6] = [
        &["lint", "--config", SHOP],
        &["lint", "old.json"],
        &["lint", "--config", "asserted.yaml"],
        &["lint", "old.yaml"],
        &["manifest", "old.json", "--allow", "*"],
        &["diff", "old.json", "new.json", "--fail-on", "never"],
    ];
    for arguments in jobs {
        let time = median(COMMAND_RUNS, || run(folder, arguments))?;
        println!("{time:>10.1?}  reach {}", arguments.join(" "));
    }
    Ok(())
}

fn run(folder: &Path, arguments: &[&str]) -> Result<()> {
    let status = Command::new(REACH)
        .args(arguments)
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    if !status.success() {
        return Err(format!("{arguments:?}: {status}").into());
    }
    Ok(())
}

fn time_gateway(folder: &Path) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let api = listener.local_addr()?;
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            std::thread::spawn(move || answer(stream));
        }
    });

    let direct = time_direct_read(api)?;
    let added = time_read_through_gateway(folder, api)?.saturating_sub(direct);
    println!("{added:>10.2?}  added to a read by the gateway ({direct:.2?} direct)");
    Ok(())
}

/// Answers each request in one write, so that the API itself costs next to nothing.
fn answer(mut stream: TcpStream) -> std::io::Result<()> {
    while stream.read(&mut [0; 4096])? > 0 {
        stream.write_all(REPLY)?;
    }
    Ok(())
}

fn time_direct_read(api: SocketAddr) -> Result<Duration> {
    let mut stream = TcpStream::connect(api)?;
    median(CALL_RUNS, || {
        stream.write_all(b"GET /products?q=a HTTP/1.1\r\n\r\n")?;
        stream.read_exact(&mut [0; REPLY.len()])?;
        Ok(())
    })
}

fn time_read_through_gateway(folder: &Path, api: SocketAddr) -> Result<Duration> {
    let mut server = Command::new(REACH)
        .args(["serve", "--config", SHOP, "--route", "anonymous"])
        .args(["--ledger", "ledger.db"])
        .args(["--upstream", &format!("http://{api}")])
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut input = server.stdin.take().ok_or("no input")?;
    let mut output = BufReader::new(server.stdout.take().ok_or("no output")?);

    let mut id = 0;
    let time = median(CALL_RUNS, || {
        id += 1;
        input.write_all(format!("{}\n", search(id)).as_bytes())?;
        let mut line = String::new();
        output.read_line(&mut line)?;
        if !line.contains("\"isError\":false") {
            return Err(line.into());
        }
        Ok(())
    })?;

    drop(input);
    server.wait()?;
    Ok(time)
}

/// An MCP request for one of the shop's reads.
fn search(id: u32) -> Value {
    json!({
        "jsonrpc": "2.0",
        "id": id,
        "method": "tools/call",
        "params": {
            "name": "searchProducts",
            "arguments": {"q": "a"},
            "_meta": {
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
            },
        },
    })
}
