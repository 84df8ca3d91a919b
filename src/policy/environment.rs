//! Puts URLs in place of the upstreams that name an environment variable.

use super::{Policy, credentials, urls};
use crate::contract::Upstream;
use crate::diagnostic::{Failure, Result};

impl Policy {
    /// Only the gateway calls this. A variable that is not set stays as it is written, and stops
    /// the gateway only if the route has a tool to send there.
    pub fn read_upstream_variables(&mut self) -> Result<()> {
        let own = self.specs.iter_mut().flat_map(|entry| &mut entry.upstream);
        for upstream in own.chain(&mut self.gateway.upstream) {
            if let Upstream::Environment(variable) = upstream
                && let Some(url) = url_in(variable)?
            {
                *upstream = Upstream::Url(url);
            }
        }
        self.gateway.spec_credentials = credentials::by_upstream(&self.specs)?;
        Ok(())
    }
}

fn url_in(variable: &str) -> Result<Option<String>> {
    let text = std::env::var(variable).unwrap_or_default();
    if text.trim().is_empty() {
        return Ok(None);
    }
    // The value is not shown, since it may hold a credential.
    match urls::check_url(text.trim()) {
        Ok(url) => Ok(Some(url)),
        Err(failure) => Err(Failure {
            message: format!(
                "in the environment variable `{variable}`, {}",
                failure.message
            ),
            ..failure
        }),
    }
}
