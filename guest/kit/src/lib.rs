//! What every layer of tools needs, in plain Rust: definitions, lenient arguments, pages, cursors
//! and errors. It knows nothing of WIT bindings or of files.

mod arguments;
mod cursor;
mod error;
mod page;
mod settings;
mod tool;
mod toolbox;

pub use arguments::Arguments;
pub use cursor::{decode_token, encode_token};
pub use error::{Code, Error, Result, excerpt};
pub use page::{Attachment, Page, Room};
pub use settings::Settings;
pub use tool::{Call, Definition, Effect, Param, Tool, Type};
pub use toolbox::{FETCH, Output, Toolbox};
