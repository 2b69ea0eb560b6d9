//! The thread that reads stdin, and hands each message to rmcp.

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, GetExtensions, RequestId};
use tokio::sync::mpsc;

use super::backlog::Backlog;
use super::output::{Answers, BatchId};
use super::{Lanes, Local};
use crate::mcp::message::{Message, Received, TooLarge, id_of};

const PIPE_SIZE: usize = 64 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

pub struct Input {
    pub longest_line: u64,
    pub lanes: Arc<Lanes>,
    pub backlog: Arc<Backlog>,
    pub answers: Arc<Answers>,
    pub messages: mpsc::Sender<ClientJsonRpcMessage>,
}

impl Input {
    /// rmcp learns that the input has ended only when every request has been answered.
    pub fn run(self) {
        if let Err(error) = self.read_lines() {
            tracing::error!(%error, "cannot read from stdin");
        }
        self.backlog.wait_until_empty();
    }

    fn read_lines(&self) -> io::Result<()> {
        let mut stdin = io::BufReader::with_capacity(PIPE_SIZE, io::stdin().lock());
        loop {
            let mut line = Vec::new();
            if stdin.by_ref().take(self.longest_line).read_until(b'\n', &mut line)? == 0 {
                return Ok(());
            }
            let is_too_long = line.len() as u64 == self.longest_line && !line.ends_with(b"\n");
            if line.starts_with(BYTE_ORDER_MARK) {
                line.drain(..BYTE_ORDER_MARK.len());
            }
            if is_too_long {
                stdin.skip_until(b'\n')?;
                let reason = format!("the message is over {} bytes. Send less.", self.longest_line);
                self.refuse(TooLarge { id: id_of(&line), reason })?;
            } else if !line.trim_ascii().is_empty() {
                match Received::new(line) {
                    Ok(received) => self.accept(received)?,
                    Err(too_large) => self.refuse(too_large)?,
                }
            }
        }
    }

    fn refuse(&self, TooLarge { id, reason }: TooLarge) -> io::Result<()> {
        self.answers.refuse(ErrorData::invalid_request(format!("too-large: {reason}"), None), id, None)
    }

    fn accept(&self, received: Received) -> io::Result<()> {
        let batch = received.is_batch.then(|| self.answers.open_batch());
        for message in received.messages {
            self.pass_on(message, batch)?;
        }
        batch.map_or(Ok(()), |batch| self.answers.close_batch(batch))
    }

    fn pass_on(&self, message: Message, batch: Option<BatchId>) -> io::Result<()> {
        match serde_json::from_slice(&message.envelope) {
            Ok(ClientJsonRpcMessage::Request(mut request)) => {
                let charge = Arc::new(self.backlog.wait_for_room(message.cost()));
                request.id = self.answers.expect(request.id, batch, charge.clone());
                let caller =
                    Local { lanes: self.lanes.clone(), arguments: message.arguments, _charge: charge };
                request.request.extensions_mut().insert(Arc::new(caller));
                self.send(ClientJsonRpcMessage::Request(request));
            }
            Ok(ClientJsonRpcMessage::Notification(mut notification)) => {
                if let ClientNotification::CancelledNotification(cancelled) = &mut notification.notification {
                    let Some(own_id) = self.cancel(message.cancels)? else { return Ok(()) };
                    cancelled.params.request_id = Some(own_id);
                }
                self.send(ClientJsonRpcMessage::Notification(notification));
            }
            // The server asks nothing, so an answer can only be a stray.
            Ok(ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_)) => {}
            Err(error) => {
                let error = if error.is_data() {
                    ErrorData::invalid_request("not a JSON-RPC 2.0 request of MCP", None)
                } else {
                    ErrorData::parse_error(format!("not valid JSON: {error}"), None)
                };
                self.answers.refuse(error, message.id, batch)?;
            }
        }
        Ok(())
    }

    fn cancel(&self, id: Option<RequestId>) -> io::Result<Option<RequestId>> {
        id.map_or(Ok(None), |id| self.answers.cancel(&id))
    }

    fn send(&self, message: ClientJsonRpcMessage) {
        // If rmcp has stopped, the process is about to end.
        let _ = self.messages.blocking_send(message);
    }
}
