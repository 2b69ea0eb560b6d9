//! `sum`, `total` and `avg`. SQLite's own count a word as 0, and add binary noise to amounts of money.

use rusqlite::functions::{Aggregate, Context, WindowAggregate};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Error, Result};

use crate::values::number::{self, Mark};
use crate::values::{quoted, text};

/// Starts the message about a value that is no number.
pub const MET_TEXT: &str = "a sum or average met ";
const MILLION: f64 = 1e6;
/// Below this, a float tells all millionths apart.
const END_OF_MILLIONTHS: f64 = 4e9;

#[derive(Clone, Copy)]
pub enum Sum {
    Plain,
    Total,
    Average,
}

#[derive(Default)]
pub struct Addends {
    count: i64,
    reals: i64,
    /// The exact sum of the values that have up to six decimals.
    millionths: i128,
    /// The sum of the others, and its error, by Neumaier's method.
    rest: (f64, f64),
}

impl Addends {
    /// `sign` is -1 when a value leaves a window.
    #[inline]
    fn add(&mut self, value: ValueRef<'_>, sign: i64) -> Result<()> {
        match value {
            ValueRef::Null => return Ok(()),
            ValueRef::Integer(whole) => {
                self.millionths += i128::from(whole) * i128::from(sign * MILLION as i64)
            }
            ValueRef::Real(real) => self.add_real(real * sign as f64, sign),
            ValueRef::Text(_) | ValueRef::Blob(_) => {
                let text = text(value);
                let number = number::parse(text.trim(), Mark::Point).filter(|number| number.is_plain);
                let number =
                    number.ok_or_else(|| failure(format!("{MET_TEXT}{}, which is text.", quoted(&text))))?;
                return self.add(number.whole.map_or(ValueRef::Real(number.real), ValueRef::Integer), sign);
            }
        }
        self.count += sign;
        Ok(())
    }

    fn add_real(&mut self, real: f64, sign: i64) {
        self.reals += sign;
        let millionths = (real * MILLION).round_ties_even();
        if real.abs() < END_OF_MILLIONTHS && millionths / MILLION == real {
            self.millionths += i128::from(millionths as i64);
            return;
        }
        let (before, error) = self.rest;
        let after = before + real;
        let lost = if before.abs() >= real.abs() { before - after + real } else { real - after + before };
        self.rest = (after, if lost.is_finite() { error + lost } else { error });
    }

    fn real(&self) -> f64 {
        self.millionths as f64 / MILLION + self.rest.0 + self.rest.1
    }
}

impl Aggregate<Addends, Value> for Sum {
    fn init(&self, _: &mut Context<'_>) -> Result<Addends> {
        Ok(Addends::default())
    }

    fn step(&self, context: &mut Context<'_>, addends: &mut Addends) -> Result<()> {
        addends.add(context.get_raw(0), 1)
    }

    fn finalize(&self, _: &mut Context<'_>, mut addends: Option<Addends>) -> Result<Value> {
        self.value(addends.as_mut())
    }
}

impl WindowAggregate<Addends, Value> for Sum {
    fn value(&self, addends: Option<&mut Addends>) -> Result<Value> {
        Ok(match (self, addends.filter(|addends| addends.count > 0)) {
            (Self::Total, None) => Value::Real(0.0),
            (_, None) => Value::Null,
            (Self::Average, Some(addends)) => Value::Real(addends.real() / addends.count as f64),
            (Self::Plain, Some(addends)) if addends.reals == 0 => {
                let whole = i64::try_from(addends.millionths / MILLION as i128);
                Value::Integer(whole.map_err(|_| {
                    failure("a sum is too large for an integer. total() gives a real.".into())
                })?)
            }
            (_, Some(addends)) => Value::Real(addends.real()),
        })
    }

    fn inverse(&self, context: &mut Context<'_>, addends: &mut Addends) -> Result<()> {
        addends.add(context.get_raw(0), -1)
    }
}

pub fn failure(message: String) -> Error {
    Error::UserFunctionError(message.into())
}
