use super::conversion::Conversion;
use super::problem::{Outcome, Problem};

pub fn could_be(_: &[u8]) -> bool {
    false
}

pub fn convert(_: &[u8], _: &mut Conversion<'_>) -> Outcome<()> {
    Err(Problem::Unknown)
}
