//! The answers that the client is owed.
//!
//! rmcp sees each request under a number of our own, so that it answers each even if ids repeat.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};

use super::backlog::Charge;
use super::line::{write_json, write_message};
use crate::mcp::message::{fits_in_batch, join_batch, left_out_of_batch, to_json};

pub type BatchId = i64;

#[derive(Default)]
pub struct Answers(Mutex<Owed>);

#[derive(Default)]
struct Owed {
    last_number: i64,
    requests: BTreeMap<i64, Request>,
    batches: BTreeMap<BatchId, Batch>,
    /// The bytes of the answers that wait in all batches.
    held: usize,
}

struct Request {
    id: RequestId,
    batch: Option<BatchId>,
    _charge: Arc<Charge>,
}

struct Batch {
    answers: Vec<Vec<u8>>,
    /// Its unanswered requests, and one more while it is still being read.
    open: usize,
}

impl Answers {
    pub fn open_batch(&self) -> BatchId {
        let mut owed = self.lock();
        let id = owed.next_number();
        owed.batches.insert(id, Batch { answers: Vec::new(), open: 1 });
        id
    }

    pub fn close_batch(&self, batch: BatchId) -> io::Result<()> {
        self.finish_one_of(batch)
    }

    /// Returns the id that rmcp is to see.
    pub fn expect(&self, id: RequestId, batch: Option<BatchId>, charge: Arc<Charge>) -> RequestId {
        let mut owed = self.lock();
        let number = owed.next_number();
        owed.requests.insert(number, Request { id, batch, _charge: charge });
        if let Some(batch) = batch.and_then(|batch| owed.batches.get_mut(&batch)) {
            batch.open += 1;
        }
        RequestId::Number(number)
    }

    /// Gives up the newest request with the client's `id`, and returns the id that rmcp saw.
    pub fn cancel(&self, id: &RequestId) -> io::Result<Option<RequestId>> {
        let found =
            self.lock().requests.iter().rfind(|(_, request)| request.id == *id).map(|(number, _)| *number);
        let Some(number) = found else { return Ok(None) };
        let request = self.lock().requests.remove(&number);
        if let Some(batch) = request.as_ref().and_then(|request| request.batch) {
            self.finish_one_of(batch)?;
        }
        Ok(Some(RequestId::Number(number)))
    }

    /// Answers a message that rmcp does not get.
    pub fn refuse(&self, error: ErrorData, id: Option<RequestId>, batch: Option<BatchId>) -> io::Result<()> {
        let message = ServerJsonRpcMessage::error(error, id.clone());
        match batch {
            Some(batch) => self.lock().hold(batch, &message, id),
            None => write_message(message)?,
        }
        Ok(())
    }

    pub fn send(&self, mut message: ServerJsonRpcMessage) -> io::Result<()> {
        let id = match &mut message {
            ServerJsonRpcMessage::Response(response) => Some(&mut response.id),
            ServerJsonRpcMessage::Error(error) => error.id.as_mut(),
            _ => None,
        };
        let Some(id) = id else { return write_message(message) };
        let RequestId::Number(number) = *id else { return Ok(()) };
        // A request that has been cancelled is owed nothing.
        let Some(request) = self.lock().requests.remove(&number) else { return Ok(()) };
        *id = request.id.clone();
        let Some(batch) = request.batch else { return write_message(message) };
        self.lock().hold(batch, &message, Some(request.id.clone()));
        self.finish_one_of(batch)
    }

    fn finish_one_of(&self, id: BatchId) -> io::Result<()> {
        let Some(answers) = self.lock().take_if_complete(id).filter(|answers| !answers.is_empty()) else {
            return Ok(());
        };
        write_json(join_batch(&answers))
    }

    fn lock(&self) -> MutexGuard<'_, Owed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Owed {
    fn next_number(&mut self) -> i64 {
        self.last_number += 1;
        self.last_number
    }

    fn hold(&mut self, batch: BatchId, message: &ServerJsonRpcMessage, id: Option<RequestId>) {
        let Some(batch) = self.batches.get_mut(&batch) else { return };
        let answer = to_json(message);
        let answer = if fits_in_batch(self.held, &answer) { answer } else { left_out_of_batch(id) };
        self.held += answer.len();
        batch.answers.push(answer);
    }

    fn take_if_complete(&mut self, id: BatchId) -> Option<Vec<Vec<u8>>> {
        let batch = self.batches.get_mut(&id)?;
        batch.open -= 1;
        if batch.open > 0 {
            return None;
        }
        let answers = self.batches.remove(&id)?.answers;
        self.held -= answers.iter().map(Vec::len).sum::<usize>();
        Some(answers)
    }
}
