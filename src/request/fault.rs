//! Why a call makes no request.

pub enum Fault {
    /// The model can mend this, by giving another value.
    InvalidArgument(String),
    /// HTTP cannot carry what the spec describes.
    Unsendable(&'static str),
}
