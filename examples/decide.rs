//! Lists a route's tools and decides a call, as a program that embeds reach does.
//!
//! `cargo run --example decide`

use acc_reach::{Caller, Error, Project};

fn main() -> Result<(), Error> {
    let project = Project::load(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/fixtures/shop/reach.yaml"
    ))?;
    let caller = Caller::anonymous()
        .with_subject("agent-17")
        .with_tenant("north");
    for tool in project.tools("customer-service", &caller)? {
        println!("{} ({})", tool.name, tool.scope);
    }

    let call = r#"{"order_id": "SO-1001", "amount": 2500, "reason": "damaged"}"#;
    let decision = project.decide("customer-service", &caller, "createRefundRequest", call)?;
    println!("\n{:?}", decision.verdict);
    decision
        .reasons
        .iter()
        .for_each(|reason| println!("  {}", reason.message));
    Ok(())
}
