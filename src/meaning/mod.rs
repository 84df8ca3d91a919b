//! What the name of an input or a field suggests. It steers advice and severities, and never a
//! decision.

mod words;

mod authority;
mod private;

pub use authority::{APPROVALS, CLAIMS, claims_authority};
pub use private::{is_credential, is_harmless_token, is_private, is_private_format};
pub use words::words;
