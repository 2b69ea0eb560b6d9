//! The MCP server, whatever the transport. It knows no tool: it lists and calls what a sandbox offers.
//!
//! The client has no say in the grant. In particular, its MCP Roots are never asked for.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use rootbound::{Attachment, Error, Output, Sandbox};
use serde_json::json;

/// Room for the JSON-RPC around a call's arguments.
pub const ENVELOPE: u64 = 64 << 10;

/// Parsed, the two bytes of `0,` take hundreds, so a limit on bytes does not bound memory.
const MAX_VALUES: usize = 100_000;

/// Whose request it is, and how their call is run.
pub trait Caller: Send + Sync + 'static {
    fn sandbox(&self) -> &Sandbox;

    /// Dropping the future stops the call.
    fn call(
        self: Arc<Self>,
        tool: String,
        arguments: String,
    ) -> impl Future<Output = Result<Output, Error>> + Send;
}

pub struct Server<C> {
    /// The caller on stdio. Over HTTP, each request brings its own.
    pub caller: Option<Arc<C>>,
    pub json: bool,
}

impl<C: Caller> Server<C> {
    fn caller(&self, context: &RequestContext<RoleServer>) -> Result<Arc<C>, ErrorData> {
        let of_request = || context.extensions.get::<hyper::http::request::Parts>()?.extensions.get();
        let caller = self.caller.as_ref().or_else(of_request);
        caller.cloned().ok_or_else(|| ErrorData::internal_error("the request has no grant", None))
    }
}

impl<C: Caller> ServerHandler for Server<C> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("rootbound", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(definitions(self.caller(&context)?.sandbox())))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = serde_json::to_string(&request.arguments.unwrap_or_default()).unwrap_or_default();
        let call = self.caller(&context)?.call(request.name.into(), arguments);
        let result = match context.ct.run_until_cancelled(call).await {
            None => return Err(ErrorData::internal_error("the request was cancelled", None)),
            Some(Err(error)) => {
                CallToolResult::error(vec![ContentBlock::text(error_text(&error, self.json))])
            }
            Some(Ok(output)) => {
                let images =
                    output.attachments.iter().map(|file| ContentBlock::image(base64(file), &file.media_type));
                CallToolResult::success(images.chain([ContentBlock::text(output.text)]).collect())
            }
        };
        Ok(result.into())
    }
}

pub fn definitions(sandbox: &Sandbox) -> Vec<Tool> {
    let define = |tool: &rootbound::Tool| {
        let mut hints = ToolAnnotations::new().read_only(!tool.writes).open_world(false);
        // The other two mean nothing for a tool that only reads, and definitions cost context.
        if tool.writes {
            hints = hints.destructive(tool.destructive).idempotent(tool.idempotent);
        }
        // The runtime has checked that it parses.
        let schema: JsonObject = serde_json::from_str(&tool.input_schema).unwrap_or_default();
        Tool::new(tool.name.clone(), tool.description.clone(), schema).with_annotations(hints)
    };
    sandbox.tools().map(define).collect()
}

pub fn error_text(error: &Error, as_json: bool) -> String {
    if as_json {
        json!({"error": error.to_string(), "code": error.code().as_str()}).to_string()
    } else {
        error.to_string()
    }
}

pub fn base64(file: &Attachment) -> String {
    STANDARD.encode(&file.bytes)
}

/// For a message that has yet to be parsed.
pub fn check_value_count(json: &[u8]) -> Result<(), String> {
    if json.len() > MAX_VALUES && count_values(json) > MAX_VALUES {
        return Err(format!("The message holds over {MAX_VALUES} JSON values."));
    }
    Ok(())
}

/// Each value in a list or object follows a bracket or a comma that is not in a string.
fn count_values(json: &[u8]) -> usize {
    let (mut count, mut in_string, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'[' | b'{' | b',' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
