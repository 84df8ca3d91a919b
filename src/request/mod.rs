//! The HTTP request for a call, as a pure function of its contract and its judged inputs.
//!
//! No argument can change the host, add a header or alter the path's shape. The gateway sends this
//! request, and `check` and the library hand it to a host that sends it itself.

// Each group imports only from the groups above it.
mod fault;

mod file;
mod form;

mod multipart;
mod target;

mod body;
mod json;

use std::collections::BTreeMap;

use http::{HeaderName, HeaderValue, Method};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use crate::contract::Contract;
use crate::openapi::Place;
#[cfg(feature = "gateway")]
pub use body::as_value as body_value;
pub use fault::Fault;
pub use json::RequestJson;

const NOT_IN_HEADER: &AsciiSet = &CONTROLS.add(b'%');

/// All that is sent, other than credentials and what belongs to one attempt or connection.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    /// The encoded path and query, relative to the upstream. It starts with a slash.
    pub path: String,
    /// By lower-case name. Each name and value is valid in HTTP.
    pub headers: BTreeMap<String, String>,
    pub body: Option<Vec<u8>>,
}

/// The ids that tell the API who is acting.
#[derive(Clone, Copy)]
pub struct Acting<'a> {
    pub subject: Option<&'a str>,
    pub tenant: Option<&'a str>,
}

pub fn build(contract: &Contract, acting: Acting<'_>, inputs: &Value) -> Result<Request, Fault> {
    let terms = &contract.terms;
    let Ok(method) = Method::from_bytes(terms.endpoint.method.as_bytes()) else {
        return Err(Fault::Unsendable(
            "the operation's method is not valid in HTTP",
        ));
    };
    let mut request = Request {
        method,
        path: target::write(terms, inputs)?,
        headers: BTreeMap::new(),
        body: None,
    };

    let accept = contract.responses.accept.as_deref();
    request.set_header("accept", accept.unwrap_or("*/*").to_owned())?;
    for given in target::given(&terms.arguments, inputs, Place::Header) {
        let text = given.style.text(given.name, given.value, &str::to_owned);
        request.set_header(given.name, text)?;
    }
    if let Some(body) = body::write(&terms.arguments, inputs)? {
        request.set_header("content-type", body.media_type)?;
        request.body = Some(body.bytes);
    }

    let as_header = |id: &str| utf8_percent_encode(id, NOT_IN_HEADER).to_string();
    if let Some(subject) = acting.subject {
        request.set_header("reach-subject", as_header(subject))?;
    }
    if let Some(tenant) = acting.tenant {
        request.set_header("reach-tenant", as_header(tenant))?;
    }
    Ok(request)
}

impl Request {
    fn set_header(&mut self, name: &str, value: String) -> Result<(), Fault> {
        let is_valid =
            HeaderName::try_from(name).is_ok() && HeaderValue::from_bytes(value.as_bytes()).is_ok();
        if !is_valid {
            return Err(Fault::Unsendable(
                "a header's name or value is not valid in HTTP",
            ));
        }
        self.headers.insert(name.to_ascii_lowercase(), value);
        Ok(())
    }
}
