//! The rules that a plan asks about paths and trees. Nothing here changes a root.

mod copies;
mod deny_write;
mod guards;
mod moves;
mod quota;
mod removal;

pub use self::copies::check_copy;
pub use self::deny_write::DenyWrite;
pub use self::guards::{Hidden, check_move as check_guarded_move};
pub use self::moves::{check_move, check_reach};
pub use self::quota::{ENTRY_COST, Quota, cost};
pub use self::removal::check_removal;
