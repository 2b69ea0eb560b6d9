//! The guest's memory: one sum for all memories and tables, since a component can have several.

use wasmtime::ResourceLimiter;

use crate::wall::fault::Limit;
use crate::wall::seats::{LARGEST_HELPER, SMALL_CALL, Seat, Seating};
use crate::wall::stop::Stop;

/// The most core instances, memories or tables in one component.
const MAX_PARTS: usize = 64;
const NO_SEAT: &str = "no seat is spare.";

pub struct Memory {
    used: u64,
    most: u64,
    stop: Stop,
    seating: Seating,
    /// What it has taken to grow large.
    seats: Vec<Seat>,
}

impl Memory {
    pub fn new(most: u64, stop: Stop) -> Self {
        Self { used: 0, most, stop, seating: Seating::Unlimited, seats: Vec::new() }
    }

    pub fn assign(&mut self, most: u64, stop: Stop, seating: Seating) -> Result<(), Limit> {
        self.most = most;
        self.stop = stop;
        self.seating = seating;
        self.grow(0)
    }

    pub fn is_large(&self) -> bool {
        self.used > SMALL_CALL
    }

    /// A helper ends even amid a task, once another call has taken the last seat.
    pub fn check_seats(&self) -> Result<(), Limit> {
        match &self.seating {
            Seating::Helper(seats) if seats.are_all_taken() => Err(Limit::new(NO_SEAT)),
            _ => Ok(()),
        }
    }

    pub fn take_seats(&mut self) -> Vec<Seat> {
        std::mem::take(&mut self.seats)
    }

    fn grow(&mut self, bytes: usize) -> Result<(), Limit> {
        self.used = self.used.saturating_add(bytes as u64);
        Limit::check("memory", self.used, self.most)?;
        match &self.seating {
            Seating::Call(seats) if self.is_large() && self.seats.is_empty() => {
                self.seats.push(seats.take_large(&self.stop)?);
            }
            Seating::Helper(seats) => {
                while (self.seats.len() as u64) < self.used / SMALL_CALL {
                    self.seats.push(seats.take_spare().ok_or(Limit::new(NO_SEAT))?);
                }
            }
            Seating::UnseatedHelper => Limit::check("memory", self.used, LARGEST_HELPER)?,
            Seating::Call(_) | Seating::Unlimited => {}
        }
        Ok(())
    }
}

impl ResourceLimiter for Memory {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired - current)?;
        Ok(true)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow((desired - current).saturating_mul(size_of::<usize>()))?;
        Ok(true)
    }

    fn instances(&self) -> usize {
        MAX_PARTS
    }

    fn tables(&self) -> usize {
        MAX_PARTS
    }

    fn memories(&self) -> usize {
        MAX_PARTS
    }
}
