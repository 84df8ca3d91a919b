//! A toy API for `fixtures/shop`, to try `reach serve` against. It prints each request that reaches it.
//!
//! `cargo run --example shop [ADDRESS]`

use std::error::Error;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

fn answer(method: &str, path: &str, body: Value, refunds: &mut Vec<Value>) -> (u16, Value) {
    match (
        method,
        path.split('/').skip(1).collect::<Vec<&str>>().as_slice(),
    ) {
        ("GET", ["products"]) => (
            200,
            json!([{"sku": "KET-1", "name": "Kettle", "price": 49.9}]),
        ),
        ("GET", ["orders", id]) => (
            200,
            json!({"order_id": id, "status": "delivered", "paid": 2500}),
        ),
        ("GET", ["refunds"]) => (200, json!(refunds)),
        ("POST", ["refunds"]) => {
            let refund = json!({"refund_id": format!("RF-{}", refunds.len() + 1), "request": body});
            refunds.push(refund.clone());
            (201, refund)
        }
        _ => (
            501,
            json!({"error": "this toy has only products, orders and refunds"}),
        ),
    }
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let server = Server::http(
        std::env::args()
            .nth(1)
            .unwrap_or_else(|| "127.0.0.1:8787".to_owned()),
    )?;
    println!("The shop is at http://{}", server.server_addr());
    let mut refunds: Vec<Value> = Vec::new();
    for mut request in server.incoming_requests() {
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        let subject = request
            .headers()
            .iter()
            .find(|header| header.field.equiv("Reach-Subject"));
        println!(
            "{} {:?} for {:?}",
            request.method(),
            request.url(),
            subject.map_or("nobody", |header| header.value.as_str())
        );
        let (status, reply) = answer(
            request.method().as_str(),
            request.url().split('?').next().unwrap_or_default(),
            body,
            &mut refunds,
        );
        let is_json: Header = "Content-Type: application/json"
            .parse()
            .map_err(|()| "not a header")?;
        request.respond(
            Response::from_string(reply.to_string())
                .with_status_code(status)
                .with_header(is_json),
        )?;
    }
    Ok(())
}
