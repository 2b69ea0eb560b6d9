//! Tests of the engine and the history on a drive like a Mac's, whose cache only a slow full sync flushes.
//! Nothing but that one system call is simulated.

use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rustix::io::Errno;

use crate::{Grant, History, Runtime, Sandbox};

const FULL_SYNC_TIME: Duration = Duration::from_millis(18);

/// What a full sync does in the test that is running.
type FullSync = Box<dyn FnMut() -> Result<(), Errno> + Send>;
static SIMULATED: Mutex<Option<FullSync>> = Mutex::new(None);

pub fn is_simulated() -> bool {
    SIMULATED.lock().unwrap().is_some()
}

pub fn full_sync(_: &File) -> Result<(), Errno> {
    SIMULATED.lock().unwrap().as_mut().map_or(Ok(()), |full_sync| full_sync())
}

/// A root of files that hold `old`.
struct Scratch {
    top: tempfile::TempDir,
    sandbox: Sandbox,
}

impl Scratch {
    fn new(files: usize, has_history: bool) -> Self {
        static RUNTIME: std::sync::LazyLock<Runtime> = std::sync::LazyLock::new(|| {
            // The other tests' cache, in `target/tmp`.
            let cache = std::env::current_exe().unwrap().ancestors().nth(3).unwrap().join("tmp/compiled");
            Runtime::builder().cache(Some(cache)).build().unwrap()
        });
        let top = tempfile::tempdir().unwrap();
        let root = top.path().join("root");
        std::fs::create_dir(&root).unwrap();
        (0..files).for_each(|number| std::fs::write(root.join(number.to_string()), "old").unwrap());
        let grant = Grant::new().root(root);
        let grant = if has_history { grant.history(History::new(top.path().join("history"))) } else { grant };
        Self { sandbox: RUNTIME.sandbox(grant).unwrap(), top }
    }

    /// Also returns how many files held `new` at each full sync, to which `answer` is given.
    fn simulate<T>(&self, answer: Result<(), Errno>, work: impl FnOnce(&Sandbox) -> T) -> (T, Vec<usize>) {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let (root, (sender, seen)) = (self.top.path().join("root"), std::sync::mpsc::channel());
        *SIMULATED.lock().unwrap() = Some(Box::new(move || {
            std::thread::sleep(FULL_SYNC_TIME);
            sender.send(count_new(&root)).unwrap();
            answer
        }));
        let done = work(&self.sandbox);
        *SIMULATED.lock().unwrap() = None;
        (done, seen.iter().collect())
    }

    fn count_new(&self) -> usize {
        count_new(&self.top.path().join("root"))
    }
}

fn count_new(root: &Path) -> usize {
    let holds_new =
        |number: usize| std::fs::read(root.join(number.to_string())).ok().map(|text| text.ends_with(b"new"));
    (0..).map_while(holds_new).filter(|holds| *holds).count()
}

#[test]
fn many_files_take_one_full_sync_before_the_swaps_and_a_few_after() {
    for has_history in [false, true] {
        let scratch = Scratch::new(2000, has_history);
        let (replaced, seen) = scratch.simulate(Ok(()), |files| files.replace_text(".", "old", "new"));
        replaced.unwrap();
        assert_eq!(seen[0], 0, "the staged files and the journal are flushed first");
        // The swaps and the journal's last line. A new history adds its folders, its tables and the entry.
        let most = if has_history { 10 } else { 2 };
        assert!(
            (2..=most).contains(&seen[1..].len()) && seen[1..].iter().all(|new| *new == 2000),
            "{seen:?}"
        );
    }
}

#[test]
fn a_write_and_an_append_end_with_a_full_sync() {
    let scratch = Scratch::new(2, false);
    assert_eq!(scratch.simulate(Ok(()), |files| files.write("0", "new").unwrap()).1, [0, 1]);
    assert_eq!(scratch.simulate(Ok(()), |files| files.append("1", "new").unwrap()).1, [2]);
}

#[test]
fn a_disk_without_a_full_sync_takes_writes_and_a_history() {
    for errno in [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL] {
        let scratch = Scratch::new(3, true);
        scratch.simulate(Err(errno), |files| files.replace_text(".", "old", "new")).0.unwrap();
        assert_eq!(scratch.count_new(), 3);
    }
}

#[test]
fn a_failed_full_sync_fails_the_call() {
    let scratch = Scratch::new(3, false);
    assert!(scratch.simulate(Err(Errno::IO), |files| files.replace_text(".", "old", "new")).0.is_err());
    assert!(scratch.simulate(Err(Errno::IO), |files| files.append("0", "new")).0.is_err());
    assert_eq!(scratch.count_new(), 0);
}
