//! MCP over stdin and stdout, one message a line.
//!
//! rmcp's own transport passes over a line that is not JSON, which leaves its sender waiting. This
//! one answers every bad line with an error, and goes on.

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;

use anyhow::Result;
use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer, ServiceExt};
use rootbound::{Error, Output, Runtime, Sandbox};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use tokio::sync::{Semaphore, mpsc};

use crate::config::Config;
use crate::mcp::{Caller, ENVELOPE, Server, check_value_count};

/// Further calls wait, so that a burst cannot take all memory.
const MAX_RUNNING: usize = 16;
const PIPE_SIZE: usize = 64 << 10;

struct Local {
    sandbox: Sandbox,
    running: Semaphore,
}

struct Stdio {
    received: mpsc::Receiver<ClientJsonRpcMessage>,
    runtime: Runtime,
}

pub fn serve(runtime: Runtime, sandbox: Sandbox, config: &Config) -> Result<()> {
    let longest = config.grant()?.max_argument_bytes().saturating_add(ENVELOPE);
    let (messages, received) = mpsc::channel(1);
    std::thread::spawn(move || {
        if let Err(error) = read_messages(longest, &messages) {
            tracing::error!(%error, "cannot read from stdin");
        }
    });
    let server = Server {
        caller: Some(Arc::new(Local { sandbox, running: Semaphore::new(MAX_RUNNING) })),
        json: config.json,
    };
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        match server.serve(Stdio { received, runtime }).await {
            Ok(service) => service.waiting().await.map(drop).map_err(Into::into),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    })
}

impl Caller for Local {
    fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    async fn call(self: Arc<Self>, tool: String, arguments: String) -> Result<Output, Error> {
        let _turn = self.running.acquire().await;
        self.sandbox.call_async(tool, arguments).await
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let written = write(&message);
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

fn write(message: &ServerJsonRpcMessage) -> io::Result<()> {
    // In pieces, so that the client reads a long answer while the rest is being escaped.
    let mut stdout = io::BufWriter::with_capacity(PIPE_SIZE, io::stdout().lock());
    serde_json::to_writer(&mut stdout, message)?;
    stdout.write_all(b"\n")?;
    stdout.flush()
}

fn read_messages(longest: u64, messages: &mpsc::Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut stdin = io::BufReader::with_capacity(PIPE_SIZE, io::stdin().lock());
    loop {
        let mut line = Vec::new();
        if stdin.by_ref().take(longest).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let is_too_long = line.len() as u64 == longest && !line.ends_with(b"\n");
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii();
        let error = if is_too_long {
            stdin.skip_until(b'\n')?;
            ErrorData::invalid_request(
                format!("too-large: the message is over {longest} bytes. Send less."),
                None,
            )
        } else if let Err(reason) = check_value_count(line) {
            ErrorData::invalid_request(format!("too-large: {reason}"), None)
        } else {
            match serde_json::from_slice(line) {
                // The server asks nothing, so an answer can only be a stray.
                Ok(ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_)) => continue,
                Ok(message) => {
                    let _ = messages.blocking_send(message);
                    continue;
                }
                Err(_) if line.is_empty() => continue,
                Err(error) if error.is_data() => {
                    ErrorData::invalid_request("not a JSON-RPC 2.0 request of MCP", None)
                }
                Err(error) => ErrorData::parse_error(format!("not valid JSON: {error}"), None),
            }
        };
        write(&ServerJsonRpcMessage::error(error, id_of(line)))?;
    }
}

/// The id of a message that may be broken or cut off after it.
fn id_of(line: &[u8]) -> Option<RequestId> {
    struct Finder<'a>(&'a mut Option<RequestId>);

    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
            while entries.next_key::<String>()?.is_some_and(|key| key != "id") {
                entries.next_value::<IgnoredAny>()?;
            }
            entries.next_value().map(|id| *self.0 = id)
        }
    }

    let mut id = None;
    let _ = serde_json::Deserializer::from_slice(line).deserialize_map(Finder(&mut id));
    id
}
