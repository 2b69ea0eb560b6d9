//! The lines of stdin, as messages.

use std::io::{self, BufRead, Read};

use crate::mcp::answer::{Answer, Fault};
use crate::mcp::message::{self, Received, TooLarge, id_of};

const PIPE_SIZE: usize = 64 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// Reads until stdin ends. A bad line becomes an invalid message, so that its sender is not left waiting.
pub fn read_lines(longest: u64, mut accept: impl FnMut(Received)) -> io::Result<()> {
    let mut stdin = io::BufReader::with_capacity(PIPE_SIZE, io::stdin().lock());
    loop {
        let mut line = Vec::new();
        if stdin.by_ref().take(longest).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let is_too_long = line.len() as u64 == longest && !line.ends_with(b"\n");
        if line.starts_with(BYTE_ORDER_MARK) {
            line.drain(..BYTE_ORDER_MARK.len());
        }
        if is_too_long {
            stdin.skip_until(b'\n')?;
            let reason = format!("the message is over {longest} bytes. Send less.");
            accept(refusal(TooLarge { id: id_of(&line), reason }));
        } else if !line.trim_ascii().is_empty() {
            accept(message::parse(line).unwrap_or_else(refusal));
        }
    }
}

fn refusal(TooLarge { id, reason }: TooLarge) -> Received {
    let fault = Fault::InvalidRequest(format!("too-large: {reason}"));
    Received { messages: vec![Err(Answer::error(id, fault))], is_batch: false }
}
