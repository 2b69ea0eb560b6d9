//! A table as a virtual table of SQLite.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_int};
use std::sync::Arc;

use rusqlite::vtab::{
    Context, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor, sqlite3_vtab,
    sqlite3_vtab_cursor,
};
use rusqlite::{Connection, Error, Result};

use super::groups::{self, Groups, Key};
use super::index::Index;
use crate::table::Table;
use crate::table::column::{Column, Kind};
use crate::table::rows::Rows;

#[repr(C)]
struct Virtual {
    base: sqlite3_vtab,
    /// Its place among the query's tables.
    number: usize,
    table: Arc<Table>,
    /// Whether the query has a GROUP BY. SQLite can ask for its order as it does for that of an ORDER BY.
    is_grouped: bool,
    plans: RefCell<Vec<Plan>>,
}

/// One place in the query that reads the table. Its first run reads the files. If there is a second, the place
/// is the inner side of a join, and the rows are loaded once and looked up from then on.
struct Plan {
    /// The columns that must equal values from outer rows.
    keys: Vec<usize>,
    /// The order in which rows were promised.
    order: Vec<Key>,
    has_run: bool,
    index: Option<Arc<Index>>,
}

#[repr(C)]
struct Cursor<'a> {
    base: sqlite3_vtab_cursor,
    owner: &'a Virtual,
    /// Absent at the end.
    rows: RefCell<Option<Box<dyn Rows + 'a>>>,
}

#[allow(unsafe_code, reason = "only `base` is not `Send`, and its pointers belong to the connection")]
unsafe impl Send for Virtual {}

/// A module is also a table of its own name, so no statement has to create one.
pub fn register(connection: &Connection, number: usize, table: &Arc<Table>, is_grouped: bool) -> Result<()> {
    const MODULE: Module<Virtual> = Module::eponymous_only_module();
    connection.create_module(&*table.name, &MODULE, Some((number, table.clone(), is_grouped)))
}

#[allow(unsafe_code, reason = "SQLite takes the struct for its first field, which `repr(C)` puts first")]
unsafe impl VTab for Virtual {
    type Aux = (usize, Arc<Table>, bool);
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        aux: Option<&Self::Aux>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let (number, table, is_grouped) = aux.cloned().ok_or(Error::InvalidQuery)?;
        let columns =
            table.columns.iter().map(|column| format!("{} {}", column.quoted_name(), column.declared_type()));
        let schema = CString::new(format!("CREATE TABLE x({})", columns.collect::<Vec<_>>().join(",")))?;
        Ok((
            schema.into(),
            Self { base: sqlite3_vtab::default(), number, table, is_grouped, plans: RefCell::default() },
        ))
    }

    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        let mut keys = Vec::new();
        let equal = |constraint: rusqlite::vtab::IndexConstraint<'_>| {
            let is_equality = constraint.operator() == IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ;
            usize::try_from(constraint.column()).ok().filter(|_| is_equality && constraint.is_usable())
        };
        let columns: Vec<_> = info.constraints().map(equal).collect();
        for (at, column) in columns.into_iter().enumerate() {
            // One scan serves a constant or an IN list. SQLite tests every constraint again in any case.
            if let Some(column) = column
                && info.rhs_value(at)?.is_none()
                && !info.is_in_constraint(at)?
                && info.collation(at)? == "BINARY"
            {
                keys.push(column);
                info.constraint_usage(at).set_argv_index(keys.len() as c_int);
            }
        }
        // A cost that grows faster than the rows makes the smaller table the inner one, which is held in memory.
        let rows = self.table.row_count() as f64 + 100.0;
        info.set_estimated_cost(rows * rows.sqrt() * if keys.is_empty() { 2.0 } else { 1.0 });
        info.set_estimated_rows(if keys.is_empty() { rows as i64 } else { 1 });
        let order = self.order(info).filter(|_| keys.is_empty() && self.is_grouped).unwrap_or_default();
        info.set_order_by_consumed(!order.is_empty());
        // `program` reads this from the bytecode.
        info.set_idx_str(&format!("table {}", self.number))?;
        let mut plans = self.plans.borrow_mut();
        info.set_idx_num(plans.len() as c_int);
        plans.push(Plan { keys, order, has_run: false, index: None });
        Ok(true)
    }

    fn open(&self) -> Result<Cursor<'_>> {
        Ok(Cursor { base: sqlite3_vtab_cursor::default(), owner: self, rows: RefCell::default() })
    }
}

impl Virtual {
    /// Columns whose order is in doubt are left to SQLite's sorter, where `checks` sees them.
    fn order(&self, info: &IndexInfo) -> Option<Vec<Key>> {
        let key = |term: rusqlite::vtab::OrderBy<'_>| {
            let column = usize::try_from(term.column()).ok()?;
            let Column { doubt, kind, .. } = &self.table.columns[column];
            (doubt.is_none() && *kind != Kind::Digits)
                .then_some(Key { column, is_descending: term.is_order_by_desc() })
        };
        let keys: Vec<_> = info.order_bys().map(key).collect::<Option<_>>()?;
        let groups = keys.iter().map(|key| self.table.variety(key.column)).fold(1, u64::saturating_mul);
        (groups.min(self.table.row_count()) <= groups::MAX_GROUPS).then_some(keys)
    }
    #[cold]
    fn fail(&self, error: rootbound_kit::Error) -> Error {
        Error::ModuleError(self.table.failure.get_or_init(|| error).message.clone())
    }
}

#[allow(unsafe_code, reason = "SQLite takes the struct for its first field, which `repr(C)` puts first")]
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, plan: c_int, _: Option<&CStr>, values: &Filters<'_>) -> Result<()> {
        let (owner, table) = (self.owner, &*self.owner.table);
        let plan = &mut owner.plans.borrow_mut()[plan as usize];
        if std::mem::replace(&mut plan.has_run, true) && plan.index.is_none() {
            plan.index = Some(Arc::new(Index::load(table, &plan.keys).map_err(|error| owner.fail(error))?));
        }
        let matches = plan.index.as_ref().map(|index| index.find(&table.used, values.iter()));
        let scan = move || matches.clone().map_or_else(|| table.rows(), |matches| Box::new(matches));
        *self.rows.get_mut() = Some(match &plan.order[..] {
            [] => scan(),
            order => Box::new(Groups::new(Box::new(scan), &table.used, order.into(), groups::MAX_SIZE)),
        });
        self.next()
    }

    fn next(&mut self) -> Result<()> {
        let rows = self.rows.get_mut();
        if let Some(open) = rows
            && !open.advance().map_err(|error| self.owner.fail(error))?
        {
            *rows = None;
        }
        Ok(())
    }

    fn eof(&self) -> bool {
        self.rows.borrow().is_none()
    }

    fn column(&self, context: &mut Context, column: c_int) -> Result<()> {
        let Some(rows) = &mut *self.rows.borrow_mut() else { return Ok(()) };
        context.set_result(rows.value(column as usize).map_err(|error| self.owner.fail(error))?)
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.rows.borrow().as_ref().map_or(0, |rows| rows.rowid()))
    }
}
