//! The identity provider: keeps its keys fresh, and verifies its tokens.

// Each group imports only from the groups above it.
mod claims;
mod metadata;

mod key_set;

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use reqwest::Client;
use serde_json::Value;
use tokio::sync::{Mutex, OnceCell};

use super::client::{Clients, Connections};
use super::log;
use crate::diagnostic::{Failure, Result};
use crate::policy::{IdentitySettings, KeySource};
use crate::source::{Disk, absolute, read_text};
pub(super) use claims::Claims;
use claims::{Expected, Flaw};
use key_set::KeySet;
use metadata::Metadata;

/// So a key that the issuer has withdrawn soon stops counting.
const REFRESH: Duration = Duration::from_secs(300);
/// Anyone can send a token with a made-up key id.
const PAUSE_FOR_UNKNOWN_KEYS: Duration = Duration::from_secs(60);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);
/// For how long keys count while they cannot be read again.
const LONGEST_STALE: Duration = Duration::from_secs(3600);
const SAVE_KEYS: &str =
    "save the issuer's JSON Web Key Set there, as in `{\"keys\": [{\"kty\": ...}]}`";

pub(super) struct Issuer {
    pub settings: IdentitySettings,
    pub http: Client,
    /// What a file of keys is relative to.
    folder: PathBuf,
    metadata: OnceCell<Metadata>,
    metadata_failure: Mutex<Option<FailedFetch>>,
    /// The last that were read; none before the first, or once the issuer has withdrawn them all.
    keys: RwLock<Option<Arc<KeySet>>>,
    /// Locked during a fetch. A token whose key is known does not wait for it.
    fetches: Mutex<Fetches>,
}

struct FailedFetch {
    at: Instant,
    fault: String,
}

/// When the keys were last asked for.
#[derive(Default)]
struct Fetches {
    latest: Option<Instant>,
    for_unknown_key: Option<Instant>,
}

fn is_longer_ago(time: Option<Instant>, pause: Duration) -> bool {
    time.is_none_or(|time| time.elapsed() >= pause)
}

impl Issuer {
    /// `earlier` is the one before a reload, whose keys serve until they are fetched again.
    pub fn new(
        settings: &IdentitySettings,
        folder: &Path,
        clients: &Clients,
        earlier: Option<&Issuer>,
    ) -> Result<Issuer> {
        let mut urls = vec![&settings.issuer];
        let mut keys = None;
        if let Some(earlier) = earlier
            && earlier.settings.issuer == settings.issuer
            && earlier.settings.keys == settings.keys
        {
            keys = earlier.keys();
        }
        match &settings.keys {
            KeySource::Metadata => {}
            KeySource::Url(url) => urls.push(url),
            KeySource::File { path, .. } => {
                let Some(read) = KeySet::read(&read_file(&folder.join(path))?) else {
                    let message = format!("{path} has no public key for signatures");
                    return Err(Failure::new(message, SAVE_KEYS));
                };
                keys = Some(Arc::new(read));
                if settings.login.is_none() {
                    urls.clear();
                }
            }
        }
        Ok(Issuer {
            settings: settings.clone(),
            http: clients.get(urls, Connections::Fresh)?,
            folder: folder.to_owned(),
            metadata: OnceCell::new(),
            metadata_failure: Mutex::default(),
            keys: RwLock::new(keys),
            fetches: Mutex::default(),
        })
    }

    /// `audience` is the one for the resource, unless the project names one for all.
    pub async fn verify(self: &Arc<Self>, token: &str, audience: &str) -> Result<Claims, Flaw> {
        let signed = match self.keys().and_then(|keys| keys.recall(token)) {
            Some(known) => known,
            None => self.check_signature(token).await?,
        };
        let expected = Expected {
            issuer: &self.settings.issuer,
            audience: self.settings.audience.as_deref().unwrap_or(audience),
        };
        Claims::check(signed, &expected)
    }

    async fn check_signature(self: &Arc<Self>, token: &str) -> Result<Arc<Value>, Flaw> {
        let header =
            jsonwebtoken::decode_header(token).map_err(|_| "the token is no signed JWT")?;
        if header.crit.is_some() {
            return Err("the token has critical headers that are not known here".to_owned());
        }
        if !self.knows(header.kid.as_deref()) {
            // A task of its own, so that a caller who hangs up cannot use up the minute's fetch.
            _ = tokio::spawn(self.clone().fetch_for(header.kid.clone())).await;
        }

        let keys = self
            .keys()
            .ok_or("the gateway has no keys of the issuer; its log says why")?;
        keys.open(token, &header)
    }

    /// An error completes "the issuer …".
    pub async fn metadata(&self) -> Result<&Metadata, String> {
        let fetch = || self.fetch_metadata();
        self.metadata.get_or_try_init(fetch).await
    }

    /// Those who waited for a fetch that failed do not each wait for another.
    async fn fetch_metadata(&self) -> Result<Metadata, String> {
        let mut failure = self.metadata_failure.lock().await;
        if let Some(FailedFetch { at, fault }) = &*failure
            && at.elapsed() < PAUSE_AFTER_FAILURE
        {
            return Err(fault.clone());
        }
        let fetched = Metadata::fetch(&self.http, &self.settings.issuer).await;
        if let Err(fault) = &fetched {
            *failure = Some(FailedFetch {
                at: Instant::now(),
                fault: fault.clone(),
            });
        }
        fetched
    }

    pub async fn refresh_if_due(&self) {
        let mut fetches = self.fetches.lock().await;
        if is_longer_ago(fetches.latest, REFRESH) {
            self.fetch(&mut fetches).await;
        }
    }

    pub fn report(&self, fault: &str) {
        log::fault(&format!("the issuer {} {fault}", self.settings.issuer));
    }

    pub fn has_keys(&self) -> bool {
        self.keys().is_some()
    }

    fn keys(&self) -> Option<Arc<KeySet>> {
        let keys = self.keys.read();
        keys.unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn knows(&self, key_id: Option<&str>) -> bool {
        self.keys().is_some_and(|keys| keys.knows(key_id))
    }

    async fn fetch_for(self: Arc<Self>, key_id: Option<String>) {
        let mut fetches = self.fetches.lock().await;
        if self.keys().is_none() {
            if is_longer_ago(fetches.latest, PAUSE_AFTER_FAILURE) {
                self.fetch(&mut fetches).await;
            }
        } else if !self.knows(key_id.as_deref())
            && is_longer_ago(fetches.for_unknown_key, PAUSE_FOR_UNKNOWN_KEYS)
        {
            fetches.for_unknown_key = Some(Instant::now());
            self.fetch(&mut fetches).await;
        }
    }

    async fn fetch(&self, fetches: &mut Fetches) {
        let keys = match self.read_jwks().await {
            Ok(jwks) if jwks["keys"].is_array() => {
                let keys = KeySet::read(&jwks).map(Arc::new);
                if keys.is_none() {
                    self.report("has no public key for signatures, so no token is taken");
                }
                keys
            }
            Ok(_) => self.keys_after("gave no public key for signatures"),
            Err(fault) => self.keys_after(&fault),
        };
        *self.keys.write().unwrap_or_else(PoisonError::into_inner) = keys;
        fetches.latest = Some(Instant::now());
    }

    /// Reports a fault, and gives the keys that still count in spite of it.
    fn keys_after(&self, fault: &str) -> Option<Arc<KeySet>> {
        self.report(fault);
        let keys = self.keys()?;
        (keys.read_at.elapsed() < LONGEST_STALE).then_some(keys)
    }

    async fn read_jwks(&self) -> Result<Value, String> {
        let url = match &self.settings.keys {
            KeySource::Metadata => self.metadata().await?.endpoint("jwks_uri")?.into(),
            KeySource::Url(url) => url.clone(),
            KeySource::File { path, .. } => {
                let read = read_file(&self.folder.join(path));
                return read.map_err(|it| format!("has keys that cannot be read: {}", it.message));
            }
        };
        Ok(metadata::get(&self.http, &url).await?.unwrap_or_default())
    }
}

fn read_file(path: &Path) -> Result<Value> {
    // The failure loses its location, since the file could be a private key by mistake.
    let file = read_text(&Disk, &absolute(path)).map_err(|failure| Failure {
        location: None,
        ..failure
    })?;
    let jwks = serde_json::from_str(&file.text);
    jwks.map_err(|error| Failure::new(format!("{} is not JSON: {error}", file.name), SAVE_KEYS))
}
