//! What every layer of tools needs, in plain Rust: definitions, lenient arguments, pages, cursors,
//! errors, and the judge of slips. It knows nothing of WIT bindings or of files.

mod arguments;
mod cursor;
mod error;
mod output;
mod page;
pub mod readings;
mod settings;
pub mod slips;
mod tool;
mod toolbox;
pub mod unread;

pub use arguments::{Argument, Keyed, Label, OneOrMore, Param, Positive, Record, Type, Value};
pub use cursor::{FETCH, decode_token, encode_token};
pub use error::{Code, Error, Result, excerpt};
pub use output::Output;
pub use page::{Attachment, Page, Room, remarks};
pub use settings::Settings;
pub use tool::{Call, Definition, Effect, Tool};
pub use toolbox::{Toolbox, tool_called};
