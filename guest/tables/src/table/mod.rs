//! A table: the files that one name in FROM stands for, as typed columns.

pub mod column;
mod listing;
mod paths;
mod profile;
pub mod report;
pub mod rows;
mod survey;
mod totals;
mod typing;
mod unsettled;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use rootbound_kit::{Code, Error, Result, excerpt};

use self::column::{Column, Kind};
use self::profile::Profile;
use self::survey::Findings;
use self::typing::Habits;
use crate::options::Options;
use crate::source::record::MAX_COLUMNS;
use crate::source::{self, Request, Source};
use crate::tree::{Entry, Tree};

/// The column in which a glob's table names each row's file.
const FILE_COLUMN: &str = "filename";

pub struct Table {
    tree: Arc<dyn Tree>,
    /// As the query has it, options included.
    pub name: String,
    options: Options,
    /// Until the survey, their types are those of the first rows.
    pub columns: Vec<Column>,
    /// The columns that the query reads, in order.
    pub used: Vec<usize>,
    sources: Vec<Source>,
    /// For each source, the field that holds each column. [`FILE_COLUMN`] comes after these.
    fields: Vec<Vec<Option<u16>>>,
    /// Only `files` has these, and no sources.
    entries: Option<Vec<Entry>>,
    /// For the columns of the first source whose first rows repeat themselves: how many values those have.
    varieties: HashMap<usize, u64>,
    habits: Habits,
    /// Those of each source alone, if there are several.
    own_habits: Vec<Habits>,
    findings: Findings,
    notes: Vec<String>,
    /// Why a file in `files` could not be looked at.
    unreadable: OnceLock<String>,
    /// What stopped a scan. SQLite passes on only a message.
    pub failure: OnceLock<Error>,
}

impl Table {
    pub fn open(tree: &Arc<dyn Tree>, name: &str) -> Result<Self> {
        let (location, options) = Options::split(name)?;
        let mut table = Self {
            tree: tree.clone(),
            name: name.into(),
            options,
            columns: Vec::new(),
            used: Vec::new(),
            sources: Vec::new(),
            fields: Vec::new(),
            entries: None,
            varieties: HashMap::new(),
            habits: Habits::default(),
            own_habits: Vec::new(),
            findings: Findings::default(),
            notes: Vec::new(),
            unreadable: OnceLock::new(),
            failure: OnceLock::new(),
        };
        let (start, folder) =
            location.split_once('#').map_or((location, None), |(start, rest)| (start, Some(rest)));
        if start.eq_ignore_ascii_case(listing::NAME) {
            let (entries, notes) = listing::list(&**tree, folder, table.options.includes_ignored)?;
            table.findings.rows = entries.len() as u64;
            (table.columns, table.entries, table.notes) = (listing::columns(), Some(entries), notes);
        } else {
            table.add_sources(location)?;
        }
        Ok(table)
    }

    /// Columns of several files are matched by name.
    fn add_sources(&mut self, location: &str) -> Result<()> {
        let paths::Paths { paths, part, is_glob, notes } = paths::find(&*self.tree, location)?;
        let request = Request { name: &self.name, part, options: &self.options, is_glob };
        let (mut names, mut profiles, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        for path in &paths {
            let (source, sample) = Source::open(&*self.tree, path, &request)?;
            let mut fields = Vec::new();
            for (name, field) in &source.layout.columns {
                let column = *places.entry(name.to_ascii_lowercase()).or_insert_with(|| {
                    names.push(name.clone());
                    profiles.push(Profile::default());
                    names.len() - 1
                });
                fields.resize(names.len(), None);
                fields[column] = Some(*field as u16);
                if self.sources.is_empty() {
                    let variety =
                        sample.iter().map(|record| record.cell(*field).text).collect::<HashSet<_>>().len();
                    self.varieties
                        .extend((variety * 10 < sample.len() * 9).then_some((column, variety as u64)));
                }
                for record in &sample {
                    profiles[column].add(
                        record.cell(*field),
                        rowid(self.sources.len(), record.row),
                        self.options.dates,
                    );
                }
            }
            if names.len() + usize::from(is_glob) > MAX_COLUMNS {
                return Err(source::too_wide(location));
            }
            if paths.len() > 1 {
                let profile = |(_, field): &(String, usize)| {
                    let mut profile = Profile::default();
                    sample.iter().for_each(|record| profile.add(record.cell(*field), 0, self.options.dates));
                    profile
                };
                let own: Vec<_> = source.layout.columns.iter().map(profile).collect();
                self.own_habits.push(Habits::of(&own));
            }
            self.sources.push(source);
            self.fields.push(fields);
        }
        if names.is_empty() {
            return Err(Error::invalid(format!("{} has no columns: it is empty.", excerpt(&self.name))));
        }
        self.fields.iter_mut().for_each(|fields| fields.resize(names.len(), None));
        (self.habits, self.notes) = (Habits::of(&profiles), notes);
        self.columns =
            names.iter().zip(&profiles).map(|(name, profile)| typing::decide(self, name, profile)).collect();
        if is_glob {
            let name = std::iter::successors(Some(FILE_COLUMN.to_owned()), |name| Some(format!("{name}_")));
            self.columns.extend(
                name.filter(|name| !places.contains_key(name))
                    .take(1)
                    .map(|name| Column::new(name, Kind::Text)),
            );
        }
        Ok(())
    }

    /// Reads all rows, to give the `used` columns their types.
    pub fn survey(&mut self, used: Vec<usize>) -> Result<()> {
        self.used = used;
        let Some(width) = self.fields.first().map(Vec::len) else { return Ok(()) };
        let blank: Vec<_> = self
            .used
            .iter()
            .filter(|column| **column < width)
            .map(|column| (*column, Profile::default()))
            .collect();
        let (mut profiles, mut findings) = (blank.clone(), Findings::default());
        for index in 0..self.sources.len() {
            self.sources[index].left_out = survey::survey(self, index, &mut profiles, &mut findings, true)?;
        }
        if self.sources.iter().any(|source| !source.left_out.is_empty()) {
            (profiles, findings.rows) = (blank, 0);
            for index in 0..self.sources.len() {
                survey::survey(self, index, &mut profiles, &mut findings, false)?;
            }
        }
        self.findings = findings;
        for (column, profile) in &profiles {
            self.columns[*column] = typing::decide(self, &self.columns[*column].name, profile);
        }
        self.notes.extend(profiles.iter().find_map(|(column, profile)| self.unnamed_total(*column, profile)));
        Ok(())
    }

    pub fn row_count(&self) -> u64 {
        self.findings.rows
    }

    /// A guess at how many different values a column has.
    pub fn variety(&self, column: usize) -> u64 {
        self.varieties.get(&column).copied().unwrap_or(self.row_count())
    }

    /// Adds the files' sizes and times to `hasher`, or fails if they changed while they were read.
    pub fn stamp(&self, hasher: &mut crc32fast::Hasher) -> Result<()> {
        for Source { path, stamp, .. } in &self.sources {
            if source::stamp(&*self.tree, path)? != *stamp {
                let message = format!("{} changed while it was read. Repeat the call.", excerpt(path));
                return Err(Error::new(Code::CHANGED, message));
            }
            hasher.update(format!("{path}{stamp:?}").as_bytes());
        }
        Ok(())
    }

    /// The source of a row, and its own habits.
    fn origin(&self, rowid: i64) -> (&Source, Habits) {
        let index = (rowid >> u32::BITS) as usize;
        (&self.sources[index], self.own_habits.get(index).copied().unwrap_or(self.habits))
    }

    /// Such as `row 7 of "a.csv"`.
    fn place(&self, rowid: i64) -> String {
        let path = self.sources.get((rowid >> u32::BITS) as usize).map_or("", |source| &source.path);
        format!("row {} of {}", rowid as u32, excerpt(path))
    }
}

/// In the first source, it is the row's number.
fn rowid(source: usize, row: u32) -> i64 {
    (source as i64) << u32::BITS | i64::from(row)
}
