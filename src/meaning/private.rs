//! Names and formats that say secret or personal data.

use super::words::has_phrase;
use crate::text;

/// A name that ends in one of these, without case or punctuation, is a credential's.
const CREDENTIAL_ENDINGS: [&str; 28] = [
    "accesskey",
    "accesstoken",
    "admintoken",
    "apikey",
    "apitoken",
    "appkey",
    "apptoken",
    "authentication",
    "authkey",
    "authorization",
    "authtoken",
    "bearertoken",
    "bottoken",
    "consumerkey",
    "credential",
    "credentials",
    "masterkey",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "privatetoken",
    "refreshtoken",
    "secret",
    "secretkey",
    "securitytoken",
    "sessiontoken",
    "subscriptionkey",
];

/// Names that are a credential's only when they stand alone: `page_token` is none.
const CREDENTIAL_NAMES: [&str; 7] = [
    "auth",
    "bearer",
    "idtoken",
    "jwt",
    "pwd",
    "token",
    "usertoken",
];

/// What a token can be for, other than signing in.
const OTHER_TOKENS: [&str; 10] = [
    "client",
    "continuation",
    "cursor",
    "idempotency",
    "lock",
    "next",
    "page",
    "pagination",
    "request",
    "sync",
];

/// Words that say secret or personal data, anywhere in a name.
#[rustfmt::skip]
const PHRASES: &[&str] = &[
    "account number", "address", "addresses", "api key", "api keys", "bank account", "birth",
    "birthdate", "birthday", "card number", "cookie", "credential", "credentials", "credit card",
    "cvc", "cvv", "diagnosis", "dob", "driver license", "drivers license", "e mail", "email",
    "emails", "encryption key", "ethnicity", "family name", "first name", "firstname", "full name",
    "gender", "given name", "iban", "id card", "id number", "ip", "last name", "lastname",
    "latitude", "longitude", "medical", "mobile", "national id", "otp", "pan", "passcode",
    "passport", "password", "passwords", "phone", "phones", "pin", "postal code", "postcode",
    "private key", "recovery code", "recovery codes", "routing number", "salary", "secret",
    "secrets", "session id", "signing key", "social security", "ssn", "street", "surname", "tax id",
    "tax number", "telephone", "totp", "zip code",
];

/// The same in Chinese, which has no spaces: password, key, identity card, mobile, telephone,
/// email, address and bank card.
#[rustfmt::skip]
const CHINESE_WORDS: &[&str] = &["密码", "密钥", "身份证", "手机", "电话", "邮箱", "地址", "银行卡"];

const FORMATS: [&str; 5] = ["email", "idn-email", "ipv4", "ipv6", "password"];

/// `folded` is a name without case or punctuation.
pub fn is_credential(folded: &str) -> bool {
    CREDENTIAL_NAMES.contains(&folded) || ends_with_any(folded, &CREDENTIAL_ENDINGS)
}

/// `owner` is what stands before `token` in a name, without case or punctuation.
pub fn is_harmless_token(owner: &str) -> bool {
    ends_with_any(owner, &OTHER_TOKENS)
}

pub fn is_private(name: &str) -> bool {
    let folded = text::fold(name);
    let token_owner = folded.strip_suffix("token");
    is_credential(&folded)
        || token_owner.is_some_and(|owner| !is_harmless_token(owner))
        || has_phrase(name, PHRASES)
        || CHINESE_WORDS.iter().any(|word| name.contains(word))
}

/// For a schema's `format`. Specs also make up their own, such as `phone` and `credit-card`.
pub fn is_private_format(format: &str) -> bool {
    FORMATS.contains(&format) || is_private(format)
}

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}
