//! One root's history on disk: a SQLite database, and beside it the large contents and the markers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Weak;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::catalog::About;
use super::model::{Header, Step, microseconds};
use crate::stop::Limit;
use crate::sys::{self, Disk, Id, OwnFolder};

const DATABASE: &str = "history.sqlite";
const LOG: &str = "history.sqlite-wal";
const JOURNAL: &str = "history.sqlite-journal";
/// An empty file whose time is that of the latest change that could not be recorded. It needs no room on a full disk.
pub const MISSED: &str = "missed";
/// The first release kept the id of the call that it was in the middle of in this file.
const RUNNING: &str = "running";
/// The clocks of machines that share a history may differ by this much.
const SKEW: Duration = Duration::from_mins(5);
const FORMAT: usize = UPGRADES.len();

/// Each makes the next format of the one before, in one transaction.
const UPGRADES: [&str; 2] = [include_str!("format-1.sql"), include_str!("format-2.sql")];

/// The cache is small because a server has a connection for each tenant. Temporary tables stay in
/// memory because the second wall allows no other folder.
const SETTINGS: &str = "
    PRAGMA cache_size = -128; PRAGMA temp_store = MEMORY; PRAGMA fullfsync = ON; PRAGMA trusted_schema = OFF;
    PRAGMA wal_autocheckpoint = 512; PRAGMA journal_size_limit = 4194304;
";
const WITH_LOG: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;";
/// The log needs shared memory, which machines do not have.
const WITH_JOURNAL: &str = "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL;";

pub type Result<T> = std::result::Result<T, Trouble>;

/// Each completes a sentence about a history.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Trouble {
    #[error("has format {0}, and this Rootbound knows only up to {FORMAT}. Upgrade it")]
    Newer(usize),
    #[error("is damaged ({0}). Move or delete it to start a new one")]
    Damaged(String),
    #[error("is full: it is at history.maxSize")]
    Full,
    #[error("has no room on its disk. `rootbound history` shows what takes it")]
    NoRoom,
    #[error("cannot keep a file that cannot be read")]
    Unkeepable,
    #[error("cannot keep a file's own encryption, or a stream over 1 MiB")]
    Unrestorable,
    #[error("cannot be used: {0}")]
    Unusable(String),
    #[error("was not written, because {0}")]
    Stopped(Limit),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// It outlives a kill, and a power cut once anything later is on disk.
    Written,
    OnDisk,
}

pub struct Store {
    pub path: PathBuf,
    pub(super) folder: OwnFolder,
    database: Connection,
    id: Id,
    /// What this connection knows the history to say of itself.
    pub(super) about: RefCell<Option<About>>,
    /// Content that an undo has merged, by its hash.
    pub(super) lent: RefCell<HashMap<String, Weak<[u8]>>>,
}

impl Store {
    /// Returns `None` if there is no history at `path`.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let store = Self::open_unchanged(path)?;
        store.iter().try_for_each(Self::upgrade).map(|()| store)
    }

    /// Like [`Self::open`], but an older format stays. Only its entries' headers and its size can be read.
    pub fn open_unchanged(path: &Path) -> Result<Option<Self>> {
        if !Self::exists(path)? {
            return Ok(None);
        }
        let store = Self::connect(path, OwnFolder::open(path)?)?;
        Ok((store.format()? > 0).then_some(store))
    }

    pub(super) fn exists(path: &Path) -> io::Result<bool> {
        let disk = Disk::at(path);
        disk.refresh_path(path);
        disk.refresh_path(&path.join(DATABASE));
        path.join(DATABASE).try_exists()
    }

    /// Only the holder of the root's write lock may do this.
    pub(super) fn open_or_make(path: &Path) -> Result<Self> {
        let folder = OwnFolder::make(path)?;
        if folder.stat(DATABASE)?.is_none() {
            // SQLite would let others read it, and gives its other files the same mode.
            folder.put(DATABASE, b"")?;
        }
        let store = Self::connect(path, folder)?;
        let is_new = store.format()? == 0;
        if is_new {
            store.database.execute_batch("PRAGMA auto_vacuum = INCREMENTAL;")?;
            store.suit_the_disk()?;
        }
        store.upgrade()?;
        if is_new {
            store.folder.sync()?;
        }
        Ok(store)
    }

    /// A kill leaves it in the old format or the new.
    pub(super) fn upgrade(&self) -> Result<()> {
        if self.format()? == FORMAT {
            return Ok(());
        }
        self.transaction(Durability::OnDisk, || {
            // Another process may have been quicker.
            let upgrades = UPGRADES[self.format()?..].concat();
            Ok(self.database.execute_batch(&format!("{upgrades} PRAGMA user_version = {FORMAT};"))?)
        })
    }

    fn connect(path: &Path, folder: OwnFolder) -> Result<Self> {
        let id = folder.stat(DATABASE)?.ok_or(io::Error::from(io::ErrorKind::NotFound))?.id;
        // By the journal, SQLite sees that a writer was killed. Looking at it drops a cached view.
        folder.stat(JOURNAL)?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let database = Connection::open_with_flags(path.join(DATABASE), flags)?;
        database.busy_timeout(Duration::from_secs(20))?;
        database.set_prepared_statement_cache_capacity(48);
        database.execute_batch(SETTINGS)?;
        let store = Self {
            path: path.into(),
            folder,
            database,
            id,
            about: RefCell::default(),
            lent: RefCell::default(),
        };
        if store.format()? > 0 {
            store.suit_the_disk()?;
        }
        Ok(store)
    }

    /// A history that has been moved to another kind of disk is converted.
    fn suit_the_disk(&self) -> Result<()> {
        Ok(self.database.execute_batch(if self.has_log() { WITH_LOG } else { WITH_JOURNAL })?)
    }

    fn has_log(&self) -> bool {
        self.folder.disk == Disk::Local
    }

    /// It is 0 for a database that has no tables yet. This fails if the format is not known.
    pub(super) fn format(&self) -> Result<usize> {
        match self.value::<u32>("PRAGMA user_version", ())?.unwrap_or(0) as usize {
            known @ ..=FORMAT => Ok(known),
            newer => Err(Trouble::Newer(newer)),
        }
    }

    /// Whether the user has not deleted or replaced it since it was opened.
    pub(super) fn is_in_place(&self) -> bool {
        sys::stat_path(&self.path.join(DATABASE)).is_ok_and(|stat| stat.id == self.id)
    }

    /// Does all of `work` or none.
    pub fn transaction<T>(&self, durability: Durability, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.execute("BEGIN IMMEDIATE", ())?;
        let done = work().and_then(|value| self.execute("COMMIT", ()).map(|()| value));
        if done.is_err() {
            // After some errors, SQLite has done this already.
            let _ = self.execute("ROLLBACK", ());
        } else if durability == Durability::OnDisk {
            self.sync()?;
        }
        done
    }

    /// Puts every transaction so far on disk.
    fn sync(&self) -> Result<()> {
        if !self.has_log() {
            return Ok(());
        }
        // This is what `synchronous = FULL` adds. SQLite would sync the file's times too, which costs as
        // much again, and changing that setting discards every prepared statement.
        Ok(sys::sync_data(&self.folder.open_file(LOG)?)?)
    }

    pub fn find(&self, id: &str) -> Result<Option<Header>> {
        Ok(self.records("SELECT json, crc32 FROM entries WHERE id = ?", [id])?.pop())
    }

    /// The entries of the call that began at `time`.
    pub(super) fn sequences_at(&self, time: i64) -> Result<Vec<i64>> {
        let query = "SELECT sequence FROM entries WHERE time = ?";
        self.rows(query, [time], |row| Ok(row.get(0)?))
    }

    /// The sequence of the first entry from `time` on. One that a wrong clock has dated ahead is not the first.
    pub(super) fn first_since(&self, time: SystemTime) -> Result<Option<i64>> {
        let query = "SELECT min(sequence) FROM entries INDEXED BY entries_by_time WHERE time BETWEEN ? AND ? AND sequence > ?";
        // Real time reaches such an entry in the end. It shows by the next one, which is more than a day older.
        let is_ahead = "SELECT (SELECT time FROM entries WHERE sequence = ?1) - time > 86400000000
            FROM entries WHERE sequence > ?1 ORDER BY sequence LIMIT 1";
        let ([from, to], mut after) = ([time, SystemTime::now() + SKEW].map(microseconds), i64::MIN);
        loop {
            match self.value(query, [from, to, after])?.flatten() {
                Some(first) if self.value(is_ahead, [first])? == Some(Some(true)) => after = first,
                first => return Ok(first),
            }
        }
    }

    pub(super) fn first_of_session(&self, session: &str) -> Result<Option<i64>> {
        Ok(self.value("SELECT min(sequence) FROM entries WHERE session = ?", [session])?.flatten())
    }

    pub fn oldest(&self) -> Result<Option<Header>> {
        Ok(self.records("SELECT json, crc32 FROM entries ORDER BY sequence LIMIT 1", ())?.pop())
    }

    pub fn newest_before(&self, sequence: i64) -> Result<Option<Header>> {
        let query = "SELECT json, crc32 FROM entries WHERE sequence < ? ORDER BY sequence DESC LIMIT 1";
        Ok(self.records(query, [sequence])?.pop())
    }

    #[cfg(feature = "cli")]
    pub fn count(&self) -> Result<u32> {
        Ok(self.value("SELECT count(*) FROM entries", ())?.unwrap_or(0))
    }

    pub fn put_header(&self, header: &Header) -> Result<()> {
        let (json, crc32) = encode(header);
        let statement = "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)";
        self.execute(
            statement,
            (header.sequence, &header.id, json, crc32, header.time, &header.caller.session),
        )
    }

    pub fn remove_entry(&self, sequence: i64) -> Result<()> {
        self.execute("DELETE FROM steps WHERE sequence = ?", [sequence])?;
        self.execute("DELETE FROM entries WHERE sequence = ?", [sequence])
    }

    /// Oldest first.
    pub(super) fn steps(&self, sequence: i64) -> Result<Vec<Step>> {
        self.records("SELECT json, crc32 FROM steps WHERE sequence = ? ORDER BY position", [sequence])
    }

    pub(super) fn put_step(&self, sequence: i64, step: &Step) -> Result<()> {
        let (json, crc32) = encode(step);
        self.execute("REPLACE INTO steps VALUES (?, ?, ?, ?)", (sequence, step.position, json, crc32))
    }

    pub(super) fn is_running(&self, id: &str) -> bool {
        let text = self.folder.open_file(RUNNING).and_then(|file| io::read_to_string(file.take(64)));
        text.is_ok_and(|text| text.starts_with(id))
    }

    pub(super) fn last_missed(&self) -> Option<SystemTime> {
        self.folder.open_file(MISSED).ok()?.metadata().ok()?.modified().ok()
    }

    pub(super) fn execute(&self, statement: &str, parameters: impl Params) -> Result<()> {
        self.rows(statement, parameters, |_| Ok(())).map(drop)
    }

    pub(super) fn value<T: rusqlite::types::FromSql>(
        &self,
        query: &str,
        parameters: impl Params,
    ) -> Result<Option<T>> {
        Ok(self.database.prepare_cached(query)?.query_row(parameters, |row| row.get(0)).optional()?)
    }

    pub(super) fn rows<T>(
        &self,
        query: &str,
        parameters: impl Params,
        convert: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.database.prepare_cached(query)?.query_and_then(parameters, convert)?.collect()
    }

    fn records<T: DeserializeOwned>(&self, query: &str, parameters: impl Params) -> Result<Vec<T>> {
        self.rows(query, parameters, |row| decode(&row.get::<_, String>(0)?, row.get(1)?))
    }
}

impl Trouble {
    /// The whole sentence, about the history at `path`.
    pub fn about(&self, path: &Path) -> String {
        format!("the history in {} {self}", path.display())
    }
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::NoRoom,
            _ => Self::Unusable(error.to_string()),
        }
    }
}

impl From<rusqlite::Error> for Trouble {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            // The last two are for a missing table, and for a value of the wrong type.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) | None => {
                Self::Damaged(error.to_string())
            }
            Some(ErrorCode::DiskFull) => Self::NoRoom,
            Some(_) => Self::Unusable(error.to_string()),
        }
    }
}

/// SQLite does not notice a changed byte within a value, and an undo must not act on one.
fn encode(record: &impl Serialize) -> (String, u32) {
    let json = serde_json::to_string(record).expect("the model has only text keys");
    let crc32 = crc32fast::hash(json.as_bytes());
    (json, crc32)
}

fn decode<T: DeserializeOwned>(json: &str, crc32: u32) -> Result<T> {
    if crc32fast::hash(json.as_bytes()) != crc32 {
        return Err(Trouble::Damaged("a record does not match its checksum".into()));
    }
    serde_json::from_str(json).map_err(|error| Trouble::Damaged(error.to_string()))
}
