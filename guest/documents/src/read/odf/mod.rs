use super::conversion::Conversion;
use super::package::Package;
use super::problem::{Outcome, Problem};

pub enum Kind {
    Text,
    Slides,
    Sheets,
}

impl Kind {
    pub fn of(package: &mut Package<'_>) -> Outcome<Self> {
        match package.read("mimetype")?.trim().rsplit('.').next() {
            Some("text") => Ok(Self::Text),
            Some("presentation") => Ok(Self::Slides),
            Some("spreadsheet") => Ok(Self::Sheets),
            _ => Err(Problem::Unknown),
        }
    }
}

pub fn convert_text(_: &mut Package<'_>, _: &mut Conversion<'_>) -> Outcome<()> {
    Err(Problem::Unknown)
}

pub fn convert_slides(_: &mut Package<'_>, _: &mut Conversion<'_>) -> Outcome<()> {
    Err(Problem::Unknown)
}
