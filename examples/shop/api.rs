//! The toy shop's products, orders and refunds.

use std::error::Error;

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

struct Reply {
    status: u16,
    body: Value,
}

pub fn serve(server: &Server) -> Result<()> {
    let is_json: Header = "Content-Type: application/json"
        .parse()
        .map_err(|()| "not a header")?;
    let mut refunds: Vec<Value> = Vec::new();
    for mut request in server.incoming_requests() {
        println!(
            "The shop got {} {:?} for {:?}",
            request.method(),
            request.url(),
            subject(&request)
        );
        let Reply { status, body } = answer(&mut request, &mut refunds);
        let response = Response::from_string(body.to_string());
        request.respond(
            response
                .with_status_code(status)
                .with_header(is_json.clone()),
        )?;
    }
    Ok(())
}

fn subject(request: &Request) -> &str {
    let mut headers = request.headers().iter();
    let header = headers.find(|header| header.field.equiv("Reach-Subject"));
    header.map_or("nobody", |header| header.value.as_str())
}

fn answer(request: &mut Request, refunds: &mut Vec<Value>) -> Reply {
    let sent: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
    let path = request.url().split('?').next().unwrap_or_default();
    let segments: Vec<&str> = path.split('/').skip(1).collect();

    let ok = |body| Reply { status: 200, body };
    match (request.method().as_str(), segments.as_slice()) {
        ("GET", ["products"]) => ok(json!([{"sku": "KET-1", "name": "Kettle", "price": 49.9}])),
        ("GET", ["orders", id]) => ok(json!({"order_id": id, "status": "delivered", "paid": 2500})),
        ("GET", ["refunds"]) => ok(json!(refunds)),
        ("POST", ["refunds"]) => {
            let body = json!({"refund_id": format!("RF-{}", refunds.len() + 1), "request": sent});
            refunds.push(body.clone());
            Reply { status: 201, body }
        }
        _ => Reply {
            status: 501,
            body: json!({"error": "this toy has only products, orders and refunds"}),
        },
    }
}
