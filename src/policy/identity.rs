//! `gateway.identity`: whose tokens the service takes, and how reviewers sign in.

use std::collections::BTreeSet;

use serde::Serialize;

use super::audience::scope_words;
use super::credentials::{OAuthClient, oauth_client};
use super::fields::{Record, filled_list, string};
use super::urls::private_endpoint;
use crate::diagnostic::{Failure, Result};
use crate::source::Member;

const KEYS: [&str; 7] = [
    "issuer",
    "jwks",
    "audience",
    "subject_claim",
    "tenant_claim",
    "review_clients",
    "login",
];

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct IdentitySettings {
    /// Exactly as tokens have it.
    pub issuer: String,
    #[serde(rename = "jwks")]
    pub keys: KeySource,
    /// For every route and for reviewers, in place of one audience for each.
    pub audience: Option<String>,
    pub subject_claim: String,
    pub tenant_claim: Option<String>,
    /// The OAuth clients through which only people act.
    pub review_clients: BTreeSet<String>,
    pub login: Option<Login>,
}

/// Where the issuer's public keys are.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub enum KeySource {
    /// At the URL that the issuer's metadata names.
    Metadata,
    Url(String),
    File {
        /// Relative to the project file.
        path: String,
        /// What `diff` compares, once it has read the file.
        digest: Option<String>,
    },
}

/// The client with which the inbox signs reviewers in.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Login {
    pub client: OAuthClient,
    pub scopes: BTreeSet<String>,
}

pub(super) fn parse(member: Member<'_>) -> Result<IdentitySettings> {
    let fields = Record::open(member, &KEYS)?;
    let clients = fields.or_default("review_clients", |all| filled_list(all, string))?;
    let subject_claim = fields.optional("subject_claim", string)?;
    let login = fields.optional("login", login)?;
    Ok(IdentitySettings {
        issuer: fields.required("issuer", private_endpoint)?,
        keys: fields
            .optional("jwks", keys)?
            .unwrap_or(KeySource::Metadata),
        audience: fields.optional("audience", |it| audience(it, &clients, login.as_ref()))?,
        subject_claim: subject_claim.unwrap_or_else(|| "sub".to_owned()),
        tenant_claim: fields.optional("tenant_claim", string)?,
        review_clients: BTreeSet::from_iter(clients),
        login,
    })
}

fn keys(member: Member<'_>) -> Result<KeySource> {
    let path = string(member)?;
    if path.contains("://") {
        return private_endpoint(member).map(KeySource::Url);
    }
    Ok(KeySource::File { path, digest: None })
}

fn audience(
    member: Member<'_>,
    review_clients: &[String],
    login: Option<&Login>,
) -> Result<String> {
    let audience = string(member)?;
    let is_login_client = login.is_some_and(|login| login.client.id == audience);
    if is_login_client || review_clients.contains(&audience) {
        return Err(Failure::at(
            member.location(),
            "`audience` is `login.client_id` or one of `review_clients`, \
             so an ID token would pass for an access token",
            "register the gateway as an API of its own, and give that audience",
        ));
    }
    Ok(audience)
}

fn login(member: Member<'_>) -> Result<Login> {
    let fields = Record::open(member, &["client_id", "client_secret", "scope", "params"])?;
    let scopes = fields.optional("scope", scope_words)?;
    Ok(Login {
        client: oauth_client(&fields)?,
        scopes: scopes.unwrap_or_else(|| BTreeSet::from(["openid".to_owned()])),
    })
}
