//! A connection that can only read the given tables, and its errors in words for an agent.

use std::sync::Arc;

use rootbound_kit::{Code, Error, excerpt};
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode};

use super::{functions, module};
use crate::table::Table;

/// SQLite's heap is limited to 160 of the instance's 256 MiB, so that running out is an error with advice.
/// Temporary files are in memory too, but a sorter that writes to them packs its rows into a third of the space.
const SETUP: &str = "PRAGMA hard_heap_limit = 167772160; PRAGMA temp_store = FILE; PRAGMA query_only = ON;";
const LIMITS: [(Limit, i32); 4] = [
    (Limit::SQLITE_LIMIT_LENGTH, 16 << 20),
    (Limit::SQLITE_LIMIT_SQL_LENGTH, 1 << 20),
    (Limit::SQLITE_LIMIT_VDBE_OP, 200_000),
    (Limit::SQLITE_LIMIT_ATTACHED, 0),
];

pub fn open(tables: &[Arc<Table>], sql: &str, seed: u64) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    connection.execute_batch(SETUP)?;
    for (limit, most) in LIMITS {
        connection.set_limit(limit, most)?;
    }
    // Otherwise a misspelt "column" is a string.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    functions::register(&connection, seed)?;
    rusqlite::vtab::series::load_module(&connection)?;
    for (number, table) in tables.iter().enumerate() {
        module::register(&connection, number, table, words(sql).contains("group by"))?;
    }
    connection.authorizer(Some(|context: AuthContext<'_>| match context.action {
        AuthAction::Function { function_name: "load_extension" } => Authorization::Deny,
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }))?;
    Ok(connection)
}

/// `sql` in lower case and with single spaces, to look for keywords in.
pub fn words(sql: &str) -> String {
    sql.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn message(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    }
}

pub fn only_select() -> Error {
    Error::invalid(
        "only one SELECT statement can run, which may start with WITH. To save its answer, use write_table. To see \
         a table's columns: SELECT * FROM 'data.csv' LIMIT 5.",
    )
}

pub fn explain(error: &rusqlite::Error, tables: &[Arc<Table>]) -> Error {
    if let Some(failure) = tables.iter().find_map(|table| table.failure.get()) {
        return failure.clone();
    }
    let message = message(error);
    let says = |words: &[&str]| words.iter().any(|words| message.contains(words));
    let is_no_select = matches!(error, rusqlite::Error::MultipleStatement | rusqlite::Error::Empty);
    let message = message[..message.floor_char_boundary(500)].trim_end_matches('.');
    match error.sqlite_error_code() {
        Some(ErrorCode::OutOfMemory | ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => Error::new(
            Code::LIMIT,
            "the query ran out of memory. Narrow it: filter with WHERE, sort or group fewer columns, add a LIMIT, \
             and give each join and recursion a condition.",
        ),
        Some(ErrorCode::TooBig) => Error::new(
            Code::LIMIT,
            "a value is over 16 MiB, or the query over 1 MiB. Narrow what group_concat() or JSON functions gather.",
        ),
        _ if is_no_select
            || says(&["not authorized", "authorization denied", "may not be", "cannot modify"]) =>
        {
            only_select()
        }
        _ if says(&["no such column", "cannot join using column"]) => {
            let message = message.split(" - should this be").next().unwrap_or_default();
            let columns: String = tables.iter().map(|table| format!(" {}", table.overview())).collect();
            Error::invalid(format!("{message}. Text takes 'single quotes'.{columns}"))
        }
        _ if says(&["local time unavailable"]) => Error::invalid(
            "no time zone is known, so 'localtime' and 'utc' cannot work. Add hours instead: '+2 hours'.",
        ),
        _ if says(&["has two readings"]) => Error::new(Code::AMBIGUOUS, format!("{message}.")),
        _ if says(&["syntax error", "unrecognized token", "incomplete input"]) => Error::invalid(format!(
            "{message}. The SQL is SQLite's. A path takes single quotes, FROM 'data/a.csv', and a column that is a \
             keyword or has spaces double ones."
        )),
        _ => Error::invalid(format!("{message}.")),
    }
}

/// For a name that is no file, or that SQLite splits because it has no quotes.
pub fn no_such_table(name: &str) -> Error {
    let advice = "A table is a path in single quotes, such as FROM 'data/a.csv', or `files`.";
    Error::new(Code::NOT_FOUND, format!("there is no table {}. {advice}", excerpt(name)))
}
