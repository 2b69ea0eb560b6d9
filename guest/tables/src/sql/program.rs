//! What a query does with its columns, read from SQLite's bytecode.
//!
//! By then SQLite has resolved every name, alias and subquery. One pass follows values through registers and
//! temporary tables. The opcodes can change with SQLite's version; the tests of `checks` would show that.

use std::collections::HashMap;
use std::rc::Rc;

use rusqlite::{Connection, Result};

/// What a register is known to hold.
#[derive(Clone, Default, PartialEq)]
pub enum Held {
    #[default]
    Unknown,
    Null,
    Integer,
    Real,
    /// The result of a function.
    Text,
    Literal(Rc<str>),
    /// A table's number, and its column's.
    Column(usize, usize),
    Record(Rc<[Held]>),
}

pub enum Use {
    Read(usize, usize),
    Arithmetic(Held),
    IntegerDivision,
    /// To a number; with `true`, by a type that SQLite does not know, such as DATE.
    Cast(Held, bool),
    Comparison(Held, Relation, Held),
    /// The value that a function works on.
    Argument(String, Held),
    /// A key of ORDER BY, GROUP BY or DISTINCT.
    Key(Held),
}

/// Bytecode often tests the opposite of what was written, so opposites are one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    /// `<` or `>=`.
    Less,
    /// `>` or `<=`.
    Greater,
}

struct Instruction {
    opcode: String,
    p: [i64; 3],
    p4: String,
}

#[derive(Default)]
struct Cursor {
    table: Option<usize>,
    keys: usize,
    /// The records that are put into a temporary table.
    records: Vec<Rc<[Held]>>,
}

struct Machine<'a> {
    /// Replaces a column by `Integer` or `Real` if it is one.
    number_in: &'a dyn Fn(usize, usize) -> Option<Held>,
    registers: HashMap<i64, Held>,
    cursors: HashMap<i64, Cursor>,
    /// The cursors that read another's rows.
    aliases: HashMap<i64, i64>,
    last_written: i64,
    /// By address: what the other branches of a CASE or coalesce() left in a register.
    joins: HashMap<i64, Vec<(i64, Held)>>,
    uses: Vec<Use>,
}

const TEXT_FUNCTIONS: &str = "strftime date time datetime date_of substr substring upper lower trim ltrim rtrim \
    replace printf format concat typeof";
const INTEGER_FUNCTIONS: &str =
    "count length instr unixepoch row_number rank dense_rank ntile json_array_length";
const REAL_FUNCTIONS: &str = "avg total round julianday number median";
/// These return one of their first argument's values.
const CHOOSING_FUNCTIONS: &str = "min max nullif";

pub fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

pub fn uses(
    connection: &Connection,
    sql: &str,
    number_in: &dyn Fn(usize, usize) -> Option<Held>,
) -> Result<Vec<Use>> {
    let mut statement = connection.prepare(&format!("EXPLAIN {sql}"))?;
    let program = statement.query_map([], |row| {
        let p4 = crate::values::text(row.get_ref(5)?).into();
        Ok(Instruction { opcode: row.get(1)?, p: [row.get(2)?, row.get(3)?, row.get(4)?], p4 })
    })?;
    let program = program.collect::<Result<Vec<_>>>()?;
    let (registers, cursors, aliases, joins, uses) = Default::default();
    let mut machine = Machine { number_in, registers, cursors, aliases, last_written: 0, joins, uses };
    // The first instruction jumps to the constants, which come last.
    let constants = program.first().map_or(0, |first| first.p[1] as usize).min(program.len());
    for address in (constants..program.len()).chain(0..constants) {
        for (register, other) in machine.joins.remove(&(address as i64)).unwrap_or_default() {
            let held = machine.either(machine.get(register), other);
            machine.set(register, held);
        }
        machine.step(&program[address]);
    }
    Ok(machine.uses)
}

impl Machine<'_> {
    fn step(&mut self, Instruction { opcode, p: [p1, p2, p3], p4 }: &Instruction) {
        let (p1, p2, p3) = (*p1, *p2, *p3);
        match &**opcode {
            "Integer" | "Int64" | "Rowid" | "NewRowid" | "Sequence" | "Not" | "IsTrue" | "BitNot"
            | "ZeroOrNull" => {
                self.set(p2, Held::Integer);
            }
            "And" | "Or" | "BitAnd" | "BitOr" | "ShiftLeft" | "ShiftRight" => self.set(p3, Held::Integer),
            "Real" => self.set(p2, Held::Real),
            "String8" => self.set(p2, Held::Literal(p4.as_str().into())),
            "Concat" => self.set(p3, Held::Text),
            "Blob" | "Variable" | "IdxRowid" => self.set(p2, Held::Unknown),
            "Null" => (p2..=p3.max(p2)).for_each(|register| self.set(register, Held::Null)),
            "SCopy" | "IntCopy" | "Copy" | "Move" => {
                let count = if opcode == "Copy" { p3 + 1 } else { p3.max(1) };
                (0..count).for_each(|step| self.set(p2 + step, self.get(p1 + step)));
            }
            "Goto" | "NotNull" => {
                let register = if opcode == "Goto" { self.last_written } else { p1 };
                let held = self.get(register);
                self.joins.entry(p2).or_default().push((register, held));
            }
            "Add" | "Subtract" | "Multiply" | "Divide" | "Remainder" => {
                let operands = [self.get(p1), self.get(p2)];
                let numbers = operands.each_ref().map(|held| self.number(held));
                let are_integers = numbers == [Held::Integer, Held::Integer];
                self.uses.extend(operands.map(Use::Arithmetic));
                self.uses.extend((are_integers && opcode == "Divide").then_some(Use::IntegerDivision));
                let other = if numbers.contains(&Held::Real) { Held::Real } else { Held::Unknown };
                self.set(p3, if are_integers { Held::Integer } else { other });
            }
            "Cast" => {
                // The letters are SQLite's affinities.
                let (held, is_number) = match p2 as u8 {
                    b'B' => (Held::Text, false),
                    b'D' => (Held::Integer, true),
                    b'E' => (Held::Real, true),
                    letter => (Held::Unknown, letter == b'C'),
                };
                self.uses.extend(is_number.then(|| Use::Cast(self.get(p1), held == Held::Unknown)));
                self.set(p1, held);
            }
            "Eq" | "Ne" => self.uses.push(Use::Comparison(self.get(p3), Relation::Equal, self.get(p1))),
            "Lt" | "Ge" => self.uses.push(Use::Comparison(self.get(p3), Relation::Less, self.get(p1))),
            "Gt" | "Le" => self.uses.push(Use::Comparison(self.get(p3), Relation::Greater, self.get(p1))),
            "Function" | "PureFunc" | "AggStep" => self.call(p4, p2, p3),
            "AggValue" => self.set(p3, self.get(p1)),
            "MakeRecord" => {
                self.set(p3, Held::Record((p1..p1 + p2).map(|register| self.get(register)).collect()))
            }
            _ => self.step_on_cursor(opcode, [p1, p2, p3], p4),
        }
    }

    fn step_on_cursor(&mut self, opcode: &str, [p1, p2, p3]: [i64; 3], p4: &str) {
        match opcode {
            "VFilter" => {
                self.cursor(p1).table = p4.strip_prefix("table ").and_then(|number| number.parse().ok())
            }
            "VColumn" => {
                let table = self.cursor(p1).table;
                self.uses.extend(table.map(|table| Use::Read(table, p2 as usize)));
                self.set(p3, table.map_or(Held::Unknown, |table| Held::Column(table, p2 as usize)));
            }
            "SorterOpen" | "OpenEphemeral" => {
                let keys = p4.strip_prefix("k(").and_then(|rest| rest.split([',', ')']).next()?.parse().ok());
                self.cursor(p1).keys = keys.unwrap_or(0);
            }
            "SorterInsert" | "IdxInsert" | "Insert" => {
                let Held::Record(record) = self.get(p2) else { return };
                let keys = self.cursor(p1).keys;
                self.uses.extend(record.iter().take(keys).cloned().map(Use::Key));
                self.cursor(p1).records.push(record);
            }
            "SorterData" => self.aliases.extend([(p3, p1)]),
            "OpenDup" => self.aliases.extend([(p1, p2)]),
            "Column" => {
                let fields = self.fields(p1, p2 as usize).into_iter();
                self.set(p3, fields.reduce(|one, other| self.either(one, other)).unwrap_or_default());
            }
            "Found" | "NotFound" => {
                let (wanted, members) = (self.get(p3), self.fields(p1, 0));
                let others = members.into_iter().filter(|member| *member != wanted);
                self.uses
                    .extend(others.map(|member| Use::Comparison(wanted.clone(), Relation::Equal, member)));
            }
            _ => {}
        }
    }

    /// `function` is a name and a count of arguments: `sum(1)`.
    fn call(&mut self, function: &str, first_argument: i64, result: i64) {
        let name = function.split('(').next().unwrap_or_default();
        let argument = if function.ends_with("(0)") { Held::Unknown } else { self.get(first_argument) };
        let held = match name {
            "sum" | "abs" => self.number(&argument),
            _ if is_among(CHOOSING_FUNCTIONS, name) => argument.clone(),
            _ if is_among(TEXT_FUNCTIONS, name) => Held::Text,
            _ if is_among(INTEGER_FUNCTIONS, name) => Held::Integer,
            _ if is_among(REAL_FUNCTIONS, name) => Held::Real,
            _ => Held::Unknown,
        };
        // The date comes after the format.
        let argument = if name == "strftime" { self.get(first_argument + 1) } else { argument };
        self.uses.push(Use::Argument(name.into(), argument));
        self.set(result, held);
    }

    /// What holds for a value that comes from one of two places.
    fn either(&self, one: Held, other: Held) -> Held {
        match (self.number(&one), self.number(&other), one, other) {
            (.., one, other) if one == other => one,
            (.., Held::Null, held) | (.., held, Held::Null) => held,
            (Held::Integer, Held::Integer, ..) => Held::Integer,
            (Held::Integer | Held::Real, Held::Integer | Held::Real, ..) => Held::Real,
            // As in `coalesce(amount, 0)`.
            (.., column @ Held::Column(..), Held::Integer | Held::Real)
            | (.., Held::Integer | Held::Real, column @ Held::Column(..)) => column,
            _ => Held::Unknown,
        }
    }

    fn number(&self, held: &Held) -> Held {
        match held {
            Held::Integer | Held::Real => held.clone(),
            Held::Column(table, column) => (self.number_in)(*table, *column).unwrap_or_default(),
            _ => Held::Unknown,
        }
    }

    fn fields(&mut self, cursor: i64, field: usize) -> Vec<Held> {
        self.cursor(cursor).records.iter().filter_map(|record| record.get(field).cloned()).collect()
    }

    fn cursor(&mut self, number: i64) -> &mut Cursor {
        self.cursors.entry(self.aliases.get(&number).copied().unwrap_or(number)).or_default()
    }

    fn get(&self, register: i64) -> Held {
        self.registers.get(&register).cloned().unwrap_or_default()
    }

    fn set(&mut self, register: i64, held: Held) {
        self.registers.insert(register, held);
        self.last_written = register;
    }
}
