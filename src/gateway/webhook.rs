//! Tells `gateway.notify` what waits for a person, in the Standard Webhooks format.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::future::join_all;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::Client;
use reqwest::header::CONTENT_TYPE;
use serde_json::json;
use sha2::Sha256;

use super::client::{self, Clients, Connections};
use super::credentials::value_of;
use super::ledger::{Ledger, Notice, now_in_seconds, time};
use super::log;
use crate::diagnostic::{Failure, Result};
use crate::policy::{GatewaySettings, Notify};

const TIMEOUT: Duration = Duration::from_secs(5);
/// How often a gateway looks in the ledger for what is due.
pub(super) const ROUND: Duration = Duration::from_millis(500);

pub(super) struct Webhook {
    settings: Notify,
    public_url: String,
    client: Client,
}

impl Webhook {
    /// None if the project has none.
    pub fn new(settings: &GatewaySettings, clients: &Clients) -> Result<Option<Webhook>> {
        let Some(notify) = &settings.notify else {
            return Ok(None);
        };
        let Some(public_url) = &settings.public_url else {
            return Err(Failure::new(
                "`gateway.notify` links to the inbox, whose address is not known",
                "set `gateway.public_url`",
            ));
        };
        signer(notify)?;
        Ok(Some(Webhook {
            settings: notify.clone(),
            public_url: public_url.clone(),
            client: clients.get([&notify.url], Connections::Fresh)?,
        }))
    }

    /// One that fails stays in the ledger, for a later round of any gateway.
    pub async fn post_what_is_due(&self, ledger: &Ledger) {
        // A ledger that is down is reported by the calls that it fails.
        let due = ledger.take_notices().await.unwrap_or_default();
        join_all(due.into_iter().map(|notice| self.deliver(notice, ledger))).await;
    }

    async fn deliver(&self, notice: Notice, ledger: &Ledger) {
        if let Err(fault) = self.post(&notice).await {
            let server = log::server_of(&self.settings.url);
            let line = format!("the webhook at {server} {fault}, for `{}`", notice.about);
            if !notice.is_last_try() {
                return log::fault(&line);
            }
            log::fault(&format!("{line}; that was the last try"));
        }
        _ = ledger.drop_notice(notice.id).await;
    }

    /// An error completes "the webhook …".
    async fn post(&self, notice: &Notice) -> Result<(), String> {
        let data = json!({
            "id": notice.about,
            "route": notice.route,
            "tool": notice.tool,
            "url": format!("{}/inbox/{}", self.public_url, notice.about),
        });
        let kind = notice.kind.to_string();
        let body = json!({"type": kind, "timestamp": time(notice.created_at), "data": data});
        let body = body.to_string();

        let sent_at = now_in_seconds();
        let signer = signer(&self.settings);
        let mut signer = signer.map_err(|it| format!("was not called: {}", it.message))?;
        signer.update(format!("{}.{sent_at}.{body}", notice.id).as_bytes());
        let signature = STANDARD.encode(signer.finalize().into_bytes());

        let request = self
            .client
            .post(&self.settings.url)
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", &notice.id)
            .header("webhook-timestamp", sent_at)
            .header("webhook-signature", format!("v1,{signature}"))
            .body(body)
            .timeout(TIMEOUT);
        let status = client::send(request).await?.status();
        if !status.is_success() {
            return Err(format!("answered HTTP {}", status.as_u16()));
        }
        Ok(())
    }
}

fn signer(settings: &Notify) -> Result<Hmac<Sha256>> {
    let secret = value_of("secret", &settings.secret)?;
    if let Some(encoded) = secret.strip_prefix("whsec_")
        && let Ok(key) = STANDARD.decode(encoded)
        && !key.is_empty()
        && let Ok(signer) = Hmac::new_from_slice(&key)
    {
        return Ok(signer);
    }
    Err(Failure::new(
        "the secret of `gateway.notify` is not `whsec_` and then base64",
        "make one with `echo whsec_$(openssl rand -base64 32)`",
    ))
}
