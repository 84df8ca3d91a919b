//! A toy agent, which asks for one large refund.

use std::time::Duration;

use reqwest::Client;
use serde_json::{Value, json};

use crate::shop::Result;

pub struct Agent {
    pub gateway_url: String,
    pub token: String,
}

impl Agent {
    /// Makes the call, and makes it again for each line of standard input.
    pub fn run(&self) -> Result<()> {
        let runtime = tokio::runtime::Runtime::new()?;
        let http = Client::builder().no_proxy().tls_certs_only([]).build()?;
        runtime.block_on(self.wait_for_gateway(&http));
        runtime.block_on(self.ask_for_refund(&http))?;

        println!("\nA refund waits at {}/inbox", self.gateway_url);
        println!("Decide it there. Then press Enter, and the agent repeats its call.");
        println!("Ctrl-C stops everything.\n");
        for line in std::io::stdin().lines() {
            line?;
            runtime.block_on(self.ask_for_refund(&http))?;
        }
        Ok(())
    }

    async fn wait_for_gateway(&self, http: &Client) {
        let url = format!("{}/readyz", self.gateway_url);
        while http.get(&url).send().await.is_err() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    async fn ask_for_refund(&self, http: &Client) -> Result<()> {
        let call = json!({
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {
                "name": "createRefundRequest",
                "arguments": {"order_id": "SO-1001", "amount": 2500, "reason": "damaged"},
            },
        });
        let request = http
            .post(format!("{}/mcp/customer-service", self.gateway_url))
            .bearer_auth(&self.token)
            .header("Content-Type", "application/json")
            .body(call.to_string());
        let response = request.send().await?.error_for_status()?;

        let answer: Value = serde_json::from_slice(&response.bytes().await?)?;
        let text = answer["result"]["content"][0]["text"].as_str();
        println!("The agent is told: {}", text.ok_or("no result")?);
        Ok(())
    }
}
