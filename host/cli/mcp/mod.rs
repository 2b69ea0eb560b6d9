//! The MCP server, whatever the transport. It knows no tool: it lists and calls what a sandbox offers.
//!
//! The client has no say in the grant. In particular, its MCP Roots are never asked for.

mod clients;
mod instructions;
pub mod message;

use std::marker::PhantomData;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hyper::header::USER_AGENT;
use hyper::http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, DiscoverResult, Implementation,
    InitializeRequestParams, InitializeResult, JsonObject, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use rootbound::{Attachment, Error, Output, Sandbox, internal};
use serde_json::json;

use self::instructions::instructions;
use crate::config::Config;

/// In plain text, a file's last line can pass for a note or a cursor. So for a whole read, the packages
/// set this in the call's `_meta`.
const WANTS_JSON: &str = "rootbound/json";
/// The packages set this for a program's own reads and writes, which need no model's pages and hold no slips.
const IS_TYPED: &str = "rootbound/typed";

/// Whose request it is, and how their call is run. The transport attaches one to each request.
pub trait Caller: Send + Sync + 'static {
    fn sandbox(&self) -> &Sandbox;

    /// Returns `None` if the call was cancelled. Dropping the future stops the call too.
    fn call(self: Arc<Self>, call: Call) -> impl Future<Output = Option<Result<Output, Error>>> + Send;
}

pub struct Call {
    /// The caller's sandbox, with pages that fit the client.
    pub sandbox: Sandbox,
    pub tool: String,
    /// The arguments that rmcp saw. The transport has the real ones, if it took them out.
    pub parsed_arguments: String,
}

pub struct Server<C> {
    config: Arc<Config>,
    caller: PhantomData<C>,
}

impl Call {
    pub fn known_tool(&self) -> Option<&rootbound::Tool> {
        let name = self.tool.strip_prefix("fs.").unwrap_or(&self.tool);
        self.sandbox.tools().find(|tool| tool.name == name)
    }

    pub fn writes(&self) -> bool {
        self.known_tool().is_some_and(|tool| tool.writes)
    }
}

impl<C: Caller> Server<C> {
    pub fn new(config: Arc<Config>) -> Self {
        Self { config, caller: PhantomData }
    }

    fn caller(context: &RequestContext<RoleServer>) -> Result<&Arc<C>, ErrorData> {
        let over_http = || context.extensions.get::<Parts>()?.extensions.get();
        let caller = context.extensions.get().or_else(over_http);
        caller.ok_or_else(|| ErrorData::internal_error("the request has no grant", None))
    }

    fn instructions(&self, context: &RequestContext<RoleServer>) -> Result<String, ErrorData> {
        Ok(instructions(&self.config, Self::caller(context)?.sandbox()))
    }

    fn fit_to_client(sandbox: &Sandbox, context: &RequestContext<RoleServer>) -> Sandbox {
        let by_name = || clients::page_limit(&context.client_info()?.name);
        let by_user_agent = || {
            let user_agent = context.extensions.get::<Parts>()?.headers.get(USER_AGENT)?;
            clients::page_limit(user_agent.to_str().ok()?)
        };
        clients::fit(sandbox, by_name().or_else(by_user_agent))
    }
}

impl<C: Caller> ServerHandler for Server<C> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("rootbound", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        context.peer.set_peer_info(request.clone());
        Ok(self.negotiate_initialize(&request)?.with_instructions(self.instructions(&context)?))
    }

    async fn discover(&self, context: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        let info = self.get_info().with_instructions(self.instructions(&context)?);
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(definitions(Self::caller(&context)?.sandbox())))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = Self::caller(&context)?.clone();
        let is_set = |flag: &str| context.meta.get(flag).is_some_and(|value| value == true);
        let mut sandbox = if is_set(IS_TYPED) {
            internal::with_setting(caller.sandbox().clone(), "asIs", true)
        } else {
            Self::fit_to_client(caller.sandbox(), &context)
        };
        let wants_json = is_set(WANTS_JSON);
        if wants_json {
            sandbox = internal::with_setting(sandbox, "json", true);
        }
        let call = Call {
            sandbox,
            tool: request.name.into(),
            parsed_arguments: serde_json::to_string(&request.arguments.unwrap_or_default())
                .unwrap_or_default(),
        };
        let result = match context.ct.run_until_cancelled(caller.call(call)).await.flatten() {
            None => return Err(ErrorData::internal_error("the request was cancelled", None)),
            Some(Err(error)) => {
                let text = error_text(&error, self.config.json || wants_json);
                CallToolResult::error(vec![ContentBlock::text(text)])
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
