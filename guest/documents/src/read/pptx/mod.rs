use super::conversion::Conversion;
use super::package::Package;
use super::problem::{Outcome, Problem};

pub fn convert(_: &mut Package<'_>, _main: &str, _: &mut Conversion<'_>) -> Outcome<()> {
    Err(Problem::Unknown)
}
