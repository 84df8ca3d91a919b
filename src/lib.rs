pub mod diagnostic;
pub mod source;
pub mod text;
pub mod value;
