//! Finds the files of a glob that leave a reading open, which another file must not settle unnoticed.

use super::Table;
use super::profile::{Example, First, Fit, Profile};

/// What a profile held before a source was added: for numbers, then for dates.
pub struct Before([(First, i64); 2]);

fn parts(profile: &mut Profile) -> [(&mut First, i64, &mut Vec<Example>); 2] {
    let lead = |fits: &[Fit; 2]| fits[0].count as i64 - fits[1].count as i64;
    let Profile { numbers, dates, .. } = profile;
    [
        (&mut numbers.two_readings, lead(&numbers.fits), &mut numbers.unsettled),
        (&mut dates.two_readings, lead(&dates.fits), &mut dates.unsettled),
    ]
}

impl Before {
    pub fn take(profile: &mut Profile) -> Self {
        Self(parts(profile).map(|(two_readings, lead, _)| (std::mem::take(two_readings), lead)))
    }

    /// Of sources that are written alike, one example is kept.
    pub fn restore(self, table: &Table, profile: &mut Profile) {
        let manner = |example: &Example| {
            let (source, habits) = table.origin(example.rowid);
            (source.delimiter(), habits, example.text.contains(','))
        };
        for ((earlier, lead_before), (two_readings, lead, unsettled)) in
            self.0.into_iter().zip(parts(profile))
        {
            if let Some(example) = &two_readings.0
                && table.sources.len() > 1
                && lead == lead_before
                && unsettled.iter().all(|other| manner(other) != manner(example))
            {
                unsettled.push(example.clone());
            }
            two_readings.0 = earlier.0.or(two_readings.0.take());
        }
    }
}
