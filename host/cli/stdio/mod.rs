//! MCP over stdin and stdout, one message a line. One thread reads and answers all but the calls, and
//! another waits for the calls and answers those.

mod input;
mod lanes;
mod output;

use std::sync::{Arc, Mutex};

use anyhow::Result;
use rootbound::{Runtime, RuntimeBuilder, Sandbox, internal};
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot};

use self::lanes::{Lanes, MAX_READING};
use self::output::Reply;
use crate::config::Config;
use crate::mcp::cancellations::{Cancellations, unless_cancelled};
use crate::mcp::message::{ENVELOPE, Received, Request};
use crate::mcp::{Call, Session, Step};
use crate::sys::allocator;

/// The memory of the calls that are not answered yet. While it is full, no more input is read.
const MAX_BACKLOG: usize = 40 << 20;
/// About how much memory a waiting call takes besides its text.
const CALL_OVERHEAD: usize = 8 << 10;
const ONLY_CLIENT: &str = "";

struct Server<'a> {
    session: Session<'a>,
    runtime: Runtime,
    lanes: Arc<Lanes>,
    /// One permit for each byte.
    backlog: Arc<Semaphore>,
    cancellations: Cancellations,
    tasks: Handle,
}

pub fn with_permits(runtime: RuntimeBuilder) -> RuntimeBuilder {
    internal::with_permits(runtime, MAX_READING + 1, 1)
}

/// Returns when stdin has ended and every call has been answered.
pub fn serve(runtime: Runtime, sandbox: Sandbox, config: &Config) -> Result<()> {
    allocator::return_large_blocks();
    let longest_line = config.grant()?.max_argument_bytes().saturating_add(ENVELOPE);
    // On one thread, calls reach their lanes in the order in which they came.
    let tasks = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let backlog = Arc::new(Semaphore::new(MAX_BACKLOG));
    let mut server = Server {
        session: Session { config, sandbox: &sandbox, client: None },
        runtime,
        lanes: Arc::new(Lanes::new(sandbox.clone())),
        backlog: backlog.clone(),
        cancellations: Cancellations::default(),
        tasks: tasks.handle().clone(),
    };
    let (has_ended, end_of_input) = oneshot::channel();
    std::thread::scope(|scope| {
        scope.spawn(|| has_ended.send(input::read_lines(longest_line, |received| server.accept(received))));
        if let Err(error) = tasks.block_on(end_of_input)? {
            tracing::error!(%error, "cannot read from stdin");
        }
        Ok(tasks.block_on(backlog.acquire_many(MAX_BACKLOG as u32)).map(drop)?)
    })
}

impl Server<'_> {
    fn accept(&mut self, Received { messages, is_batch }: Received) {
        let reply = Arc::new(Reply { runtime: self.runtime.clone(), batch: is_batch.then(Mutex::default) });
        for message in messages {
            match message {
                Err(answer) => reply.send(answer),
                // Of several calls with one id, the newest is meant.
                Ok(Request { cancels: Some(id), .. }) => {
                    self.cancellations.find(ONLY_CLIENT, &id).last().inspect(|token| token.cancel());
                }
                Ok(notification) if notification.id.is_null() => {}
                Ok(request) => match self.session.handle(request) {
                    Step::Answer(answer) => reply.send(answer),
                    Step::Call(call) => self.start(call, reply.clone()),
                },
            }
        }
    }

    fn start(&self, call: Call, reply: Arc<Reply>) {
        let text = call.arguments.len() + call.tool.len() + 2 * call.id.as_str().map_or(0, str::len);
        // A call that is larger than the whole backlog waits until it is alone.
        let bytes = MAX_BACKLOG.min(CALL_OVERHEAD + text) as u32;
        let room = Arc::new(self.tasks.block_on(self.backlog.clone().acquire_many_owned(bytes)));
        let (lanes, token) = (self.lanes.clone(), self.cancellations.register(ONLY_CLIENT, &call.id));
        self.tasks.spawn(async move {
            let run = async {
                let _turn = lanes.wait_for_turn(call.writes()).await;
                // The call shares the room, so that the server does not end while a cancelled one cleans up.
                let room = room.clone();
                call.run(move |_, _| drop(room)).await
            };
            if let Some(answer) = unless_cancelled(&token, run).await {
                reply.send(answer);
            }
            // Dropping `reply` can write a batch, which must come before the server may end.
            drop((reply, room));
        });
    }
}
