//! A `postgres://` URL, and the TLS that it asks for.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::diagnostic::{Failure, Result};

/// It may hold a password, so it is never shown whole.
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    pub(super) config: Config,
    /// The CAs to trust in place of the system's.
    root_certificates: Option<PathBuf>,
}

impl Address {
    /// `folder` is what `sslrootcert` is relative to.
    pub fn parse(url: &str, folder: &Path) -> Result<Address> {
        let (place, query) = url.split_once('?').unwrap_or((url, ""));
        let mut ssl_mode = SslMode::Require;
        let mut root_certificates = None;
        // The driver knows neither `verify-full` nor `sslrootcert`, so it is not shown them.
        let mut others: Vec<&str> = Vec::new();
        for pair in query.split('&') {
            match pair.split_once('=') {
                Some(("sslmode", mode)) => ssl_mode = read_mode(mode)?,
                Some(("sslrootcert", "system")) => root_certificates = None,
                Some(("sslrootcert", file)) => {
                    let file = percent_decode_str(file).decode_utf8_lossy();
                    root_certificates = Some(folder.join(&*file));
                }
                Some(_) | None => others.push(pair),
            }
        }

        // If a password has an unescaped `@` or `?`, a part of it would be read as the host, and
        // then be shown in messages.
        if place.matches('@').count() > 1 || query.contains('@') {
            return Err(malformed());
        }
        let parsed = format!("{place}?{}", others.join("&")).parse::<Config>();
        // The driver's own message may quote a part of the password.
        let mut config = parsed.map_err(|_| malformed())?;
        config.ssl_mode(ssl_mode);
        if config.get_application_name().is_none() {
            config.application_name("reach");
        }
        Ok(Address {
            config,
            root_certificates,
        })
    }

    pub fn failure(&self, cause: impl Display) -> Failure {
        let cause = cause.to_string();
        let help = if cause.contains("TLS") || cause.contains("certificate") {
            "TLS is verified, with `sslrootcert=FILE` for a private CA, unless the URL has \
             `sslmode=disable`"
        } else {
            "check the server, the URL, and that its user owns the database"
        };
        Failure::new(
            format!("cannot use the ledger in {}: {cause}", self.name()),
            help,
        )
    }

    pub fn name(&self) -> String {
        let config = &self.config;
        let database = config.get_dbname().or(config.get_user());
        let host = match config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.clone(),
            #[cfg(unix)]
            Some(Host::Unix(folder)) => folder.display().to_string(),
            None => "no host".to_owned(),
        };
        format!("the database `{}` at {host}", database.unwrap_or_default())
    }

    pub(super) fn tls(&self) -> Result<MakeRustlsConnect> {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|error| self.failure(error))?;

        let builder = if self.config.get_ssl_mode() == SslMode::Disable {
            builder.with_root_certificates(RootCertStore::empty())
        } else if let Some(file) = &self.root_certificates {
            builder.with_root_certificates(self.read_roots(file)?)
        } else {
            let verified = builder.with_platform_verifier();
            verified.map_err(|error| self.failure(error))?
        };
        Ok(MakeRustlsConnect::new(builder.with_no_client_auth()))
    }

    fn read_roots(&self, file: &Path) -> Result<RootCertStore> {
        let unread =
            |cause: &dyn Display| self.failure(format!("cannot read {}: {cause}", file.display()));
        let mut roots = RootCertStore::empty();
        for certificate in CertificateDer::pem_file_iter(file).map_err(|it| unread(&it))? {
            let certificate = certificate.map_err(|error| unread(&error))?;
            roots.add(certificate).map_err(|error| unread(&error))?;
        }
        Ok(roots)
    }
}

fn malformed() -> Failure {
    Failure::new(
        "the ledger's URL is malformed, or has an option that reach does not know",
        "write `postgres://USER:PASSWORD@HOST/DATABASE`, with each part percent-encoded",
    )
}

/// Every mode but `disable` needs TLS, and checks the certificate and its name.
fn read_mode(mode: &str) -> Result<SslMode> {
    match mode {
        "disable" => Ok(SslMode::Disable),
        "allow" | "prefer" | "require" | "verify-ca" | "verify-full" => Ok(SslMode::Require),
        _ => Err(Failure::new(
            "the ledger's URL has an unknown `sslmode`",
            "write `sslmode=verify-full` or `sslmode=disable`",
        )),
    }
}
