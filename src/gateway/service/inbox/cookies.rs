//! The inbox's cookies. They are encrypted, and no replica keeps anything about them.

use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue};
use cookie::time::Duration;
use cookie::{Cookie, CookieJar, Key, SameSite};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha512};

/// A browser drops a cookie of over 4,096 bytes, and some issuers' tokens are that long.
const PART_BYTES: usize = 3800;
const MAX_PARTS: usize = 4;

/// What a cookie holds.
pub(super) trait Kept: Serialize + DeserializeOwned {
    /// `__Host-` keeps a sibling domain from setting it.
    const NAME: &str;
}

/// A reviewer who has signed in.
#[derive(Serialize, Deserialize)]
pub(super) struct Session {
    /// It is verified again for each request.
    pub token: String,
    /// Each form must send this back.
    pub csrf: String,
}

/// A sign-in that this browser has begun.
#[derive(Serialize, Deserialize)]
pub(super) struct Attempt {
    pub state: String,
    /// PKCE's.
    pub verifier: String,
    /// The case to go on to, if one was asked for.
    pub case: Option<String>,
    /// In seconds since 1970.
    pub expires_at: i64,
}

impl Kept for Session {
    const NAME: &str = "__Host-reach";
}

impl Kept for Attempt {
    const NAME: &str = "__Host-reach-sign-in";
}

pub(super) struct Cookies<'a> {
    key: Key,
    /// The request's headers.
    sent: &'a HeaderMap,
    /// Those for the response.
    pub to_set: HeaderMap,
}

impl<'a> Cookies<'a> {
    /// Every replica has the client's secret, and so the same key.
    pub fn new(client_secret: &str, sent: &'a HeaderMap) -> Cookies<'a> {
        let key = Sha512::digest(format!("acc-reach inbox cookie 1\n{client_secret}"));
        Cookies {
            key: Key::from(&key),
            sent,
            to_set: HeaderMap::new(),
        }
    }

    pub fn read<T: Kept>(&self) -> Option<T> {
        let parts = (0..MAX_PARTS).map_while(|index| self.part(&part_name::<T>(index)));
        let sealed = Cookie::new(T::NAME, String::from_iter(parts));
        let opened = CookieJar::new().private(&self.key).decrypt(sealed)?;
        serde_json::from_str(opened.value()).ok()
    }

    /// False if it is too long to be kept.
    pub fn write<T: Kept>(&mut self, kept: &T, seconds: i64) -> bool {
        let mut jar = CookieJar::new();
        let plain = Cookie::new(T::NAME, json!(kept).to_string());
        jar.private_mut(&self.key).add(plain);
        let sealed = jar.get(T::NAME).map(Cookie::value).unwrap_or_default();

        let parts: Vec<&[u8]> = sealed.as_bytes().chunks(PART_BYTES).collect();
        if parts.len() > MAX_PARTS {
            return false;
        }
        for (index, part) in parts.iter().enumerate() {
            let part = String::from_utf8_lossy(part);
            self.set(&part_name::<T>(index), &part, seconds);
        }
        self.remove_parts::<T>(parts.len());
        true
    }

    pub fn remove<T: Kept>(&mut self) {
        self.remove_parts::<T>(0);
    }

    fn remove_parts<T: Kept>(&mut self, first: usize) {
        for index in first..MAX_PARTS {
            let name = part_name::<T>(index);
            if self.part(&name).is_some() {
                self.set(&name, "", 0);
            }
        }
    }

    fn part(&self, name: &str) -> Option<String> {
        for header in self.sent.get_all(COOKIE) {
            let header = String::from_utf8_lossy(header.as_bytes());
            let mut cookies = Cookie::split_parse(header).flatten();
            if let Some(found) = cookies.find(|cookie| cookie.name() == name) {
                return Some(found.value().to_owned());
            }
        }
        None
    }

    fn set(&mut self, name: &str, value: &str, seconds: i64) {
        let cookie = Cookie::build((name, value))
            .path("/")
            .secure(true)
            .http_only(true)
            .same_site(SameSite::Lax)
            .max_age(Duration::seconds(seconds));
        if let Ok(header) = HeaderValue::from_str(&cookie.to_string()) {
            self.to_set.append(SET_COOKIE, header);
        }
    }
}

fn part_name<T: Kept>(index: usize) -> String {
    match index {
        0 => T::NAME.to_owned(),
        _ => format!("{}-{index}", T::NAME),
    }
}
