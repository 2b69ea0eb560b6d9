//! Reading one file.

mod bytes;
mod details;
mod image;
pub mod lines;
mod pages;

pub use self::bytes::read_base64;
pub use self::details::{hash, inspect, require_hash};
pub use self::image::read_image;
pub use self::pages::{Position, Range, Reading, TextPage, read};
