//! The single values of a config file. Each error completes a sentence about its key.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use crate::tokens::check_tenant;
use crate::values::{parse_count, parse_duration, parse_size, settle_path};

/// This keeps later sums of times and counts from overflowing.
const MAX_COUNT: u64 = 1_000_000_000;

/// Defines a type that holds a `$inner`, which `$parse` reads from the text of the value.
macro_rules! scalar {
    ($(#[$attribute:meta])* $name:ident($inner:ty) = $parse:expr) => {
        #[derive(Clone, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
        #[serde(try_from = "String")]
        $(#[$attribute])*
        pub struct $name(pub $inner);

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                $parse(text).map(Self)
            }
        }
    };
}

scalar!(
    #[derive(Copy, Default)]
    Flag(bool) = flag
);
scalar!(
    #[derive(Copy)]
    Count(u64) = count
);
scalar!(
    #[derive(Copy)]
    Size(u64) = size
);
scalar!(
    #[derive(Copy)]
    Span(Duration) = span
);
scalar!(Text(String) = text);
scalar!(AbsolutePath(PathBuf) = absolute_path);
scalar!(MountName(String) = mount_name);
scalar!(TenantId(String) = tenant_id);
scalar!(Origin(String) = origin);

fn flag(text: String) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err("must be true or false".into()),
    }
}

fn count(text: String) -> Result<u64, String> {
    let count = parse_count(&text).ok().filter(|count| *count <= MAX_COUNT);
    count.ok_or_else(|| format!("must be a whole number from 1 to {MAX_COUNT}"))
}

fn size(text: String) -> Result<u64, String> {
    parse_size(&text).map_err(|why| format!("is wrong: {why}"))
}

fn span(text: String) -> Result<Duration, String> {
    let span = parse_duration(&text).filter(|span| !span.is_zero());
    span.ok_or_else(|| "must be a length of time with its unit, such as 14d or 12h".into())
}

fn text(text: String) -> Result<String, String> {
    if text.is_empty() {
        Err("must be text. Put it in quotes if it starts with * or !".into())
    } else {
        Ok(text)
    }
}

/// A server's working folder is up to its client, so a relative path would be a gamble.
fn absolute_path(text: String) -> Result<PathBuf, String> {
    let path = settle_path(text.into())?;
    if path.is_absolute() { Ok(path) } else { Err("must be an absolute path".into()) }
}

fn mount_name(name: String) -> Result<String, String> {
    if name == "." { Err("needs a plain name and a `path`".into()) } else { Ok(name) }
}

fn tenant_id(id: String) -> Result<String, String> {
    check_tenant(&id).map_err(|why| format!("is wrong: {why}"))?;
    Ok(id)
}

/// An `Origin` header has no path, so one that is given here is dropped.
fn origin(given: String) -> Result<String, String> {
    let given = text(given)?;
    let Some((scheme, rest)) = given.split_once("://") else {
        return Err(format!("needs a scheme in {:?}, such as https://", given.trim_end_matches('/')));
    };
    Ok(format!("{scheme}://{}", rest.split_once('/').map_or(rest, |(host, _)| host)))
}
