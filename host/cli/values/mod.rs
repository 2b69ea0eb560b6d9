//! The values that flags and config files share, as people and programs write them.

mod mount;
mod numbers;
mod paths;
mod times;
mod variables;

pub use self::mount::{Mount, TENANT, fill_tenant, parse_mount};
pub use self::numbers::{parse_count, parse_size};
pub use self::paths::{parse_path, placeholder, settle_path};
pub use self::times::{parse_duration, parse_end, parse_moment};
pub use self::variables::{escape, expand};
