use super::conversion::Conversion;
use super::package::Package;
use super::problem::{Outcome, Problem};
pub fn convert_xls(_: &[u8], _: &mut Conversion<'_>) -> Outcome<()> {
    Err(Problem::Unknown)
}
pub fn convert_ods(_: &mut Package<'_>, _: &mut Conversion<'_>) -> Outcome<()> {
    Err(Problem::Unknown)
}
pub fn convert_xlsx(_: &mut Package<'_>, _: &str, _: &mut Conversion<'_>) -> Outcome<()> {
    Err(Problem::Unknown)
}
