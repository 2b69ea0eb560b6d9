//! The entries that `glob` picks, by the rules of `grep`. fast-glob does the matching, since globset would bring
//! a second engine for regular expressions into the component.

use fast_glob::{glob_match, validate};
use rootbound_kit::{Error, Result, excerpt, readings};

const MAX_PATTERN: usize = 4096;

#[derive(Default)]
pub struct Filter {
    /// An entry is picked if it matches one of these, or if there are none.
    wanted: Vec<Glob>,
    /// The globs with a leading `!`.
    unwanted: Vec<Glob>,
}

struct Glob {
    readings: Vec<String>,
    /// A pattern without a slash is about the name, at any depth.
    is_by_name: bool,
    /// A final slash picks what is in those folders.
    wants_folders: bool,
}

impl Filter {
    pub fn new(patterns: &[&str]) -> Result<Self> {
        if patterns.iter().map(|pattern| pattern.len()).sum::<usize>() > MAX_PATTERN {
            return Err(Error::invalid(format!("`glob` is over {MAX_PATTERN} bytes long. Shorten it.")));
        }
        let mut filter = Self::default();
        for pattern in patterns.iter().flat_map(|pattern| readings::items(pattern)) {
            match pattern.strip_prefix('!') {
                Some(rest) => filter.unwanted.push(Glob::new(rest)?),
                None => filter.wanted.push(Glob::new(&pattern)?),
            }
        }
        Ok(filter)
    }

    pub fn is_empty(&self) -> bool {
        self.wanted.is_empty() && self.unwanted.is_empty()
    }

    pub fn picks(&self, path: &str, is_folder: bool) -> bool {
        let above = || path.match_indices('/').map(|(end, _)| &path[..end]);
        let in_folder =
            |glob: &Glob| above().chain(is_folder.then_some(path)).any(|folder| glob.matches(folder));
        let wants = |glob: &Glob| match glob.wants_folders {
            true => in_folder(glob),
            false => glob.matches(path) && (!is_folder || glob.readings[0].ends_with("**")),
        };
        let rules_out = |glob: &Glob| in_folder(glob) || (!glob.wants_folders && glob.matches(path));
        (self.wanted.is_empty() || self.wanted.iter().any(wants)) && !self.unwanted.iter().any(rules_out)
    }
}

impl Glob {
    fn new(pattern: &str) -> Result<Self> {
        let rest = pattern.strip_suffix('/').unwrap_or(pattern);
        let relative = rest.trim_start_matches("./").trim_start_matches('/');
        // A further `!` is part of a name, and fast-glob would negate by it.
        let escape = if relative.starts_with('!') { "\\" } else { "" };
        let mut readings = readings::of(relative);
        readings.iter_mut().for_each(|reading| reading.insert_str(0, escape));
        let error = validate(&readings[0]).err();
        readings.retain(|reading| validate(reading).is_ok());
        match error.filter(|_| readings.is_empty()) {
            Some(error) => {
                Err(Error::invalid(format!("the glob {} is not valid: {error}.", excerpt(pattern))))
            }
            None => Ok(Self {
                readings,
                is_by_name: !rest.contains('/'),
                wants_folders: rest.len() < pattern.len(),
            }),
        }
    }

    fn matches(&self, path: &str) -> bool {
        let path = if self.is_by_name { path.rsplit('/').next().unwrap_or(path) } else { path };
        self.readings.iter().any(|reading| glob_match(reading, path))
    }
}
