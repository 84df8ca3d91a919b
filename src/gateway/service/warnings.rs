//! Settings with which the service runs, but which can hardly be meant.

use url::Url;

use crate::policy::{Callers, Policy, is_https_or_loopback};

pub(super) fn of(policy: &Policy) -> Vec<String> {
    let gateway = &policy.gateway;
    let Some(identity) = &gateway.identity else {
        return Vec::new();
    };
    let mut warnings: Vec<String> = Vec::new();

    if let Some(login) = &identity.login
        && !identity.review_clients.contains(&login.client.id)
    {
        let warning = "`login.client_id` is not in `review_clients`, so nobody can sign in";
        warnings.push(warning.to_owned());
    }
    if let Some(oauth) = &gateway.oauth
        && identity.review_clients.contains(&oauth.client.id)
    {
        let warning = "`oauth.client_id` is in `review_clients`, which only people should use";
        warnings.push(warning.to_owned());
    }
    if let Some(Ok(url)) = gateway.public_url.as_deref().map(Url::parse)
        && !is_https_or_loopback(&url)
    {
        let warning = "`public_url` is not https, so tokens travel in the clear, \
                       and no browser keeps the inbox's cookie";
        warnings.push(warning.to_owned());
    }

    if gateway.notify.is_some() {
        for route in &policy.routes {
            let callers = route.callers.as_ref().map(|callers| &callers.value);
            let has_inbox = identity.login.is_some() && route.reviewers.is_some();
            if matches!(callers, Some(Callers::WithClaims(_))) && !has_inbox {
                warnings.push(format!(
                    "the webhook's links for route `{}` lead nowhere, \
                     without its `reviewers` and `identity.login`",
                    route.name
                ));
            }
        }
    }
    warnings
}
