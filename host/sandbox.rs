//! Calls under one grant, each in a fresh instance.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use wasmtime::Store;
use wasmtime::component::Instance;

use crate::audit::{self, Record};
use crate::bindings::Settings;
use crate::commit::{Caller, Recorder};
use crate::error::bounded;
use crate::history::{GrantHolder, Stores, random_id};
use crate::stop::{Cancel, Limit};
use crate::tool_call::ToolCall;
use crate::wall::{
    self, Activity, Answer, Bounds, Changes, Helpers, Holder, Offer, Outcome, Session, State, plain_name,
};
use crate::{Code, Error, Grant, Limits, Output, Runtime, SetupError, Tool, sys};

/// The tools under one [`Grant`]. It is cheap to clone, and calls may run in parallel. A sandbox and its clones are one
/// session, which is kept from replacing a file that someone else has changed since the session saw it.
///
/// Its methods block. In async code, use [`Self::call_async`] or [`Self::unblock`].
#[derive(Clone)]
pub struct Sandbox {
    pub(crate) shared: Arc<Shared>,
    /// What the guest is told with each call.
    pub(crate) settings: Arc<Settings>,
    pub(crate) cancel: Cancel,
    /// What the agent has seen, unless the calls come from several.
    pub(crate) session: Option<Arc<Session>>,
    /// The name that the MCP client gave.
    pub(crate) client: Option<Arc<str>>,
}

/// A folder that a sandbox reaches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Root {
    /// `.` for the root, otherwise the mount's name.
    pub name: String,
    /// Where it is, with links resolved.
    pub path: PathBuf,
    /// Whether writing tools may change it.
    pub writable: bool,
}

pub(crate) struct Shared {
    pub runtime: Runtime,
    pub grant: Grant,
    pub bounds: Arc<Bounds>,
    pub history: Option<Arc<Stores>>,
    holder: Option<Arc<dyn Holder>>,
    pub is_read_only: bool,
}

/// What a call is, for the lock and the audit log.
pub(crate) struct Request<'a> {
    pub name: &'a str,
    pub writes: bool,
    pub shows: bool,
    pub is_typed: bool,
    pub paths: &'a dyn Fn() -> Vec<String>,
}

impl Sandbox {
    pub(crate) fn new(runtime: Runtime, grant: Grant) -> Result<Self, SetupError> {
        let loaded = &runtime.0;
        Offer {
            tools: &loaded.tools,
            named: grant.tools.as_deref(),
            is_read_only: false,
            has_own_history: true,
        }
        .require_known_names()?;
        if grant.max_bytes == Some(0) || grant.max_chars == Some(0) {
            return Err(SetupError::Grant("maxBytes and maxChars must be at least 1".into()));
        }
        let protected = grant.protected.iter().chain(&loaded.file).map(PathBuf::as_path);
        let protected: Vec<_> = protected.chain(grant.audit.as_ref().map(|log| log.path())).collect();
        let open_log = || grant.audit.iter().try_for_each(|log| log.open());
        let bounds = Arc::new(Bounds::new(&grant, &protected, &loaded.caches, open_log)?);
        let is_read_only = !bounds.roots.iter().any(|root| root.writable);
        let settings = Arc::new(settings(&grant, &bounds));
        let history =
            grant.history.as_ref().map(|history| Arc::new(Stores::new(history, &bounds, grant.is_trial)));
        let holder = history.as_ref().map(|stores| Arc::new(GrantHolder::new(stores, &grant, &bounds)) as _);
        let shared = Arc::new(Shared { runtime, grant, bounds, history, holder, is_read_only });
        let session = Some(Arc::new(Session::new(random_id())));
        let sandbox = Self { shared, settings, cancel: Cancel::default(), session, client: None };
        if !sandbox.shared.grant.is_trial {
            wall::recover_unless_locked(&sandbox.shared.bounds, sandbox.recorder().as_ref());
        }
        Ok(sandbox)
    }

    /// The tools that this grant offers.
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.offer().offered()
    }

    /// The folders that this grant reaches.
    pub fn roots(&self) -> Vec<Root> {
        let roots = self.shared.bounds.roots.iter();
        roots
            .map(|root| Root { name: root.name.clone(), path: root.real.clone(), writable: root.writable })
            .collect()
    }

    /// What is likely not as the grant's author meant it, such as a pattern that can match nothing.
    pub fn warnings(&self) -> &[String] {
        &self.shared.bounds.warnings
    }

    /// The id by which the history knows this sandbox's calls, for [`Selection::session`](crate::Selection::session).
    pub fn session(&self) -> &str {
        self.session.as_ref().map_or("", |session| &session.id)
    }

    /// What one call may use.
    pub fn limits(&self) -> &Limits {
        &self.shared.bounds.limits
    }

    /// Calls a tool as an agent does. `arguments` is a JSON object.
    pub fn call(&self, tool: &str, arguments: &str) -> Result<Output, Error> {
        let name = plain_name(tool);
        let tool = self.offer().admit(name).and_then(|tool| self.check_size(arguments.len()).map(|()| tool));
        let paths = || audit::requested_paths(arguments);
        let (writes, shows) = tool.as_ref().map_or((false, false), |tool| (tool.writes, tool.shows));
        let is_typed = self.setting("asIs").is_some();
        let request = Request { name, writes, shows, is_typed, paths: &paths };
        if tool.as_ref().is_ok_and(|tool| tool.is_of_host) {
            let (started, mut activity) = (Instant::now(), Activity::default());
            let output = self.call_history_tool(name, arguments, &mut activity);
            self.audit(&request, &activity, output.as_ref().err().map(Error::code), started);
            return output.map_err(|error| within_cap(error, self.shared.grant.max_chars));
        }
        let has_parts = tool.as_ref().is_ok_and(|tool| tool.has_parts && !tool.writes);
        let answered = self.run_with_helpers(&request, tool.map(drop), |store, instance, helpers| {
            let call = ToolCall { loaded: &self.shared.runtime.0, settings: &self.settings, name, arguments };
            let answer =
                if has_parts { call.in_parts(store, instance, helpers) } else { call.whole(store, instance) };
            let answer = answer?.map(Output::new);
            let size = answer.as_ref().map_or_else(|error| error.message.len() as u64, Output::size);
            Limit::check("bytesReturned", size, self.limits().bytes_returned)?;
            Ok(answer)
        });
        let (output, changes) = answered?;
        Ok(Output { entry: changes.entry, ..output.with_note(changes.note, self.setting("json").is_some()) })
    }

    /// [`Self::call`] for any async executor. Dropping the future stops the call.
    pub async fn call_async(
        &self,
        tool: impl Into<String>,
        arguments: impl Into<String>,
    ) -> Result<Output, Error> {
        let (tool, arguments) = (tool.into(), arguments.into());
        self.unblock(move |sandbox| sandbox.call(&tool, &arguments)).await
    }

    /// Runs blocking calls on another thread, for any async executor. Dropping the future stops
    /// the call that is running and fails those that follow.
    pub async fn unblock<T: Send + 'static>(&self, calls: impl FnOnce(&Self) -> T + Send + 'static) -> T {
        struct CancelOnDrop(Cancel);
        impl Drop for CancelOnDrop {
            fn drop(&mut self) {
                self.0.cancel();
            }
        }
        let guard = CancelOnDrop(Cancel::default());
        let sandbox = Self { cancel: guard.0.clone(), ..self.clone() };
        blocking::unblock(move || calls(&sandbox)).await
    }

    pub(crate) fn setting(&self, wanted: &str) -> Option<&str> {
        self.settings.iter().rfind(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
    }

    pub(crate) fn caller(&self, tool: &str) -> Caller {
        Caller {
            tool: bounded(tool),
            tenant: self.shared.grant.tenant.clone(),
            session: self.session.as_ref().map(|session| session.id.clone()),
            client: self.client.as_deref().map(String::from),
            is_undo: false,
            approved_as: None,
        }
    }

    fn offer(&self) -> Offer<'_> {
        let Shared { runtime, grant, is_read_only, history, .. } = &*self.shared;
        let has_own_history = history.is_some() && self.session.is_some();
        Offer {
            tools: &runtime.0.tools,
            named: grant.tools.as_deref(),
            is_read_only: *is_read_only,
            has_own_history,
        }
    }

    fn recorder(&self) -> Option<Arc<dyn Recorder>> {
        self.shared.history.clone().map(|stores| stores as _)
    }

    pub(crate) fn check_size(&self, size: usize) -> Result<(), Error> {
        let most = self.shared.grant.max_argument_bytes();
        if size as u64 > most {
            return Err(Error::new(
                Code::TooLarge,
                format!("the arguments are over {most} bytes. Send less at a time."),
            ));
        }
        Ok(())
    }

    /// Runs `call` if the request was `admitted`, and audits it either way. Also returns what it changed.
    pub(crate) fn run<T>(
        &self,
        request: &Request<'_>,
        admitted: Result<(), Error>,
        call: impl FnOnce(&mut Store<State>, &Instance) -> Answer<T>,
    ) -> Result<(T, Changes), Error> {
        self.run_with_helpers(request, admitted, |store, instance, _| call(store, instance))
    }

    fn run_with_helpers<T>(
        &self,
        request: &Request<'_>,
        admitted: Result<(), Error>,
        call: impl FnOnce(&mut Store<State>, &Instance, &Helpers<'_>) -> Answer<T>,
    ) -> Result<(T, Changes), Error> {
        let Shared { runtime: Runtime(loaded), bounds, grant, .. } = &*self.shared;
        let started = Instant::now();
        let wanted = wall::Request {
            writes: request.writes,
            is_audited: grant.audit.is_some(),
            cancel: self.cancel.clone(),
            history: self.recorder(),
            shows: request.shows,
            is_typed: request.is_typed,
            session: self.session.clone(),
            caller: self.caller(request.name),
            holder: self.shared.holder.clone(),
        };
        let Outcome { result, activity } = match admitted {
            Ok(()) => loaded.wall.run(bounds, &wanted, call),
            Err(error) => Outcome { result: Err(error), activity: Activity::default() },
        };
        self.audit(request, &activity, result.as_ref().err().map(Error::code), started);
        result.map(|value| (value, activity.changes)).map_err(|error| within_cap(error, grant.max_chars))
    }

    pub(crate) fn audit(
        &self,
        request: &Request<'_>,
        activity: &Activity,
        failure: Option<Code>,
        started: Instant,
    ) {
        let grant = &self.shared.grant;
        if let Some(log) = &grant.audit {
            log.append(&Record {
                tenant: grant.tenant.as_deref(),
                tool: request.name,
                requested: &(request.paths)(),
                activity,
                failure,
                duration: started.elapsed(),
            });
        }
    }
}

impl std::fmt::Debug for Sandbox {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Sandbox").field("grant", &self.shared.grant).finish_non_exhaustive()
    }
}

/// These shape the guest's wording. Nothing depends on its heeding them.
fn settings(grant: &Grant, bounds: &Bounds) -> Settings {
    let mut settings = vec![("maxBytes".into(), grant.content_size().to_string())];
    settings.extend(grant.max_chars.map(|chars| ("maxChars".into(), chars.to_string())));
    settings.extend(grant.json.then(|| ("json".into(), "true".into())));
    settings.extend(grant.tools.as_ref().map(|tools| ("tools".into(), tools.join(","))));
    settings.extend(sys::HAS_WINDOWS_PATHS.then(|| ("windows".into(), "true".into())));
    // A reading call's preopens are all read-only, so they cannot tell it which mounts are.
    for root in bounds.roots.iter().filter(|root| !root.writable) {
        settings.push((format!("readOnly:{}", root.name), "true".into()));
    }
    for root in &bounds.roots {
        settings.extend(
            root.git_ignores_case().map(|ignores| (format!("ignoreCase:{}", root.name), ignores.to_string())),
        );
        let aliases = [&root.real].into_iter().chain((root.given != root.real).then_some(&root.given));
        let aliases = aliases.filter_map(|path| path.to_str().map(sys::paths::with_slashes));
        settings.extend(aliases.map(|path| (format!("alias:{}", root.name), path.into())));
    }
    settings
}

fn within_cap(error: Error, max_chars: Option<u64>) -> Error {
    let prefix = error.code().as_str().len() + ": ".len();
    match max_chars.map(|cap| (cap as usize).saturating_sub(prefix)) {
        Some(room) if error.message().chars().nth(room).is_some() => {
            let start = error.message().chars().take(room.saturating_sub(1));
            Error::new(error.code(), start.chain(['…']).collect::<String>())
        }
        _ => error,
    }
}
