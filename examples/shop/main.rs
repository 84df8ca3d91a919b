//! A toy API for `fixtures/shop`, to try `reach serve` against. It prints each request that reaches it.
//!
//! `cargo run --example shop [ADDRESS]`

mod api;

use tiny_http::Server;

fn main() -> api::Result<()> {
    let address = std::env::args().nth(1);
    let server = Server::http(address.as_deref().unwrap_or("127.0.0.1:8787"))?;
    println!("The shop is at http://{}", server.server_addr());
    api::serve(&server)
}
