//! Answers, as lines on stdout.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rootbound::Runtime;

use crate::mcp::answer::Answer;

/// Half of a pipe, so that the client reads one part of a long line while the next is made.
const BUFFER: usize = 32 << 10;
/// The bytes of the answers that wait in all batches.
static HELD: AtomicUsize = AtomicUsize::new(0);

/// Where the answers to one line of input go. A batch's are written when the last of its calls drops this.
pub struct Reply {
    pub runtime: Runtime,
    pub batch: Option<Mutex<Vec<u8>>>,
}

impl Reply {
    pub fn send(&self, answer: Answer) {
        let Some(batch) = &self.batch else { return self.write_line(|stdout| answer.write(stdout)) };
        let mut list = batch.lock().unwrap_or_else(PoisonError::into_inner);
        let before = list.len();
        answer.add_to_batch(&mut list, HELD.load(Ordering::SeqCst));
        HELD.fetch_add(list.len() - before, Ordering::SeqCst);
    }

    fn write_line(&self, write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>) {
        let mut stdout = BufWriter::with_capacity(BUFFER, io::stdout().lock());
        if let Err(error) = write(&mut stdout).and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()) {
            tracing::error!(%error, "cannot write to stdout");
        }
        // The client is now busy with the answer. The lock on stdout lets one thread at a time prepare.
        self.runtime.prepare();
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        let list = self.batch.take().unwrap_or_default().into_inner().unwrap_or_else(PoisonError::into_inner);
        if !list.is_empty() {
            HELD.fetch_sub(list.len(), Ordering::SeqCst);
            self.write_line(|stdout| stdout.write_all(&list).and_then(|()| stdout.write_all(b"]")));
        }
    }
}
