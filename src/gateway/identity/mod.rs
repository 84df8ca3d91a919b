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
const PAUSE_WITH_NO_KEYS: Duration = Duration::from_secs(2);

pub(super) struct Issuer {
    pub settings: IdentitySettings,
    pub http: Client,
    /// What a file of keys is relative to.
    folder: PathBuf,
    metadata: OnceCell<Metadata>,
    /// The last that could be read; none before the first.
    keys: RwLock<Option<Arc<KeySet>>>,
    /// Locked during a fetch. A token whose key is known does not wait for it.
    fetches: Mutex<Fetches>,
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
                keys = Some(Arc::new(read_file(&folder.join(path))?));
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
            return Err("the token has critical headers that are not known here");
        }
        if !self.knows(header.kid.as_deref()) {
            // A task of its own, so that a caller who hangs up cannot use up the minute's fetch.
            _ = tokio::spawn(self.clone().fetch_for(header.kid.clone())).await;
        }

        let keys = self.keys().ok_or("the keys of the issuer cannot be had")?;
        keys.open(token, &header)
    }

    /// An error completes "the issuer …".
    pub async fn metadata(&self) -> Result<&Metadata, String> {
        let fetch = || Metadata::fetch(&self.http, &self.settings.issuer);
        self.metadata.get_or_try_init(fetch).await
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
            if is_longer_ago(fetches.latest, PAUSE_WITH_NO_KEYS) {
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
        match self.read_keys().await {
            Ok(fetched) => {
                let mut keys = self.keys.write().unwrap_or_else(PoisonError::into_inner);
                *keys = Some(Arc::new(fetched));
            }
            Err(fault) => self.report(&fault),
        }
        fetches.latest = Some(Instant::now());
    }

    async fn read_keys(&self) -> Result<KeySet, String> {
        let url = match &self.settings.keys {
            KeySource::Metadata => self.metadata().await?.endpoint("jwks_uri")?.into(),
            KeySource::Url(url) => url.clone(),
            KeySource::File { path, .. } => {
                let read = read_file(&self.folder.join(path));
                return read.map_err(|it| format!("keeps its last keys: {}", it.message));
            }
        };
        let jwks = metadata::get(&self.http, &url).await?.unwrap_or_default();
        KeySet::read(&jwks).ok_or_else(|| "gave no public key for signatures".to_owned())
    }
}

fn read_file(path: &Path) -> Result<KeySet> {
    // The failure loses its location, since the file could be a private key by mistake.
    let file = read_text(&Disk, &absolute(path)).map_err(|failure| Failure {
        location: None,
        ..failure
    })?;
    let unusable = |cause: String| {
        let help = "save the issuer's JSON Web Key Set there, as in `{\"keys\": [{\"kty\": ...}]}`";
        Failure::new(format!("{} {cause}", file.name), help)
    };
    let jwks = serde_json::from_str(&file.text);
    let jwks = jwks.map_err(|error| unusable(format!("is not JSON: {error}")))?;
    KeySet::read(&jwks).ok_or_else(|| unusable("has no public key for signatures".to_owned()))
}
