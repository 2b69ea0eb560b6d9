//! MCP over stdin and stdout, one message a line.
//!
//! rmcp's own transport passes over a line that is not JSON, which leaves its sender waiting. This
//! one answers every bad line with an error, and goes on.

mod backlog;
mod input;
mod lanes;
mod line;
mod output;

use std::io;
use std::sync::Arc;

use anyhow::Result;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use rootbound::{Error, Output, Runtime, RuntimeBuilder, Sandbox, internal};
use tokio::sync::mpsc;

use self::backlog::Charge;
use self::input::Input;
use self::lanes::{Lanes, MAX_READING};
use self::output::Answers;
use crate::config::Config;
use crate::mcp::message::ENVELOPE;
use crate::mcp::{Call, Caller, Server};
use crate::sys::allocator;

/// One request.
struct Local {
    lanes: Arc<Lanes>,
    arguments: Option<String>,
    _charge: Arc<Charge>,
}

struct Stdio {
    received: mpsc::Receiver<ClientJsonRpcMessage>,
    answers: Arc<Answers>,
    runtime: Runtime,
}

pub fn with_permits(runtime: RuntimeBuilder) -> RuntimeBuilder {
    internal::with_permits(runtime, MAX_READING + 1, 1)
}

pub fn serve(runtime: Runtime, sandbox: Sandbox, config: &Config) -> Result<()> {
    allocator::return_large_blocks();
    let lanes = Arc::new(Lanes::new(sandbox));
    let answers = Arc::new(Answers::default());
    let (messages, received) = mpsc::channel(1);
    let input = Input {
        longest_line: config.grant()?.max_argument_bytes().saturating_add(ENVELOPE),
        lanes,
        backlog: Arc::default(),
        answers: answers.clone(),
        messages,
    };
    std::thread::spawn(move || input.run());

    let server = Server::<Local>::new(Arc::new(config.clone()));
    // On one thread, calls reach their lanes in the order in which they came.
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        match server.serve(Stdio { received, answers, runtime }).await {
            Ok(service) => service.waiting().await.map(drop).map_err(Into::into),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    })
}

impl Caller for Local {
    fn sandbox(&self) -> &Sandbox {
        &self.lanes.sandbox
    }

    async fn call(self: Arc<Self>, call: Call) -> Option<Result<Output, Error>> {
        let _turn = self.lanes.wait_for_turn(call.writes()).await;
        let Call { sandbox, tool, parsed_arguments } = call;
        // The charge goes with the call, so the server does not end while a cancelled one cleans up.
        let request = self.clone();
        let run = move |sandbox: &Sandbox| {
            sandbox.call(&tool, request.arguments.as_ref().unwrap_or(&parsed_arguments))
        };
        Some(sandbox.unblock(run).await)
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let written = self.answers.send(message);
        // The client is now busy with the answer.
        self.runtime.prepare();
        std::future::ready(written)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.received.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
