//! The guest's memory: one sum for all memories and tables, since a component can have several.

use wasmtime::ResourceLimiter;

use crate::stop::{Limit, Stop};
use crate::wall::permits::{Admission, LARGEST_HELPER, Permit, SMALL_CALL};

/// The most core instances, memories or tables in one component.
const MAX_PARTS: usize = 64;
const NO_PERMIT: &str = "no permit is spare.";

pub struct Memory {
    used: u64,
    /// What the host holds for the guest, such as the content of its steps. It has the same limit again.
    held: u64,
    most: u64,
    stop: Stop,
    admission: Admission,
    /// What it has taken to grow large.
    permits: Vec<Permit>,
}

impl Memory {
    pub fn new(most: u64, stop: Stop) -> Self {
        Self { used: 0, held: 0, most, stop, admission: Admission::Unlimited, permits: Vec::new() }
    }

    pub fn assign(&mut self, most: u64, stop: Stop, admission: Admission) -> Result<(), Limit> {
        self.most = most;
        self.stop = stop;
        self.admission = admission;
        self.grow(0)
    }

    pub fn is_large(&self) -> bool {
        self.used + self.held > SMALL_CALL
    }

    /// A helper ends even amid a task, once another call has taken the last permit.
    pub fn check_permits(&self) -> Result<(), Limit> {
        match &self.admission {
            Admission::Helper(permits) if permits.are_all_taken() => Err(Limit::new(NO_PERMIT)),
            _ => Ok(()),
        }
    }

    pub fn take_permits(&mut self) -> Vec<Permit> {
        std::mem::take(&mut self.permits)
    }

    pub fn hold(&mut self, bytes: usize) -> Result<(), Limit> {
        self.held += bytes as u64;
        Limit::check("memory", self.held, self.most)?;
        self.grow(0)
    }

    pub fn release(&mut self, bytes: usize) {
        self.held -= bytes as u64;
    }

    fn grow(&mut self, bytes: usize) -> Result<(), Limit> {
        self.used = self.used.saturating_add(bytes as u64);
        Limit::check("memory", self.used, self.most)?;
        match &self.admission {
            Admission::Call(permits) if self.is_large() && self.permits.is_empty() => {
                self.permits.push(permits.take_large(&self.stop)?);
            }
            Admission::Helper(permits) => {
                while (self.permits.len() as u64) < self.used / SMALL_CALL {
                    self.permits.push(permits.take_spare().ok_or(Limit::new(NO_PERMIT))?);
                }
            }
            Admission::HelperWithoutPermits => Limit::check("memory", self.used, LARGEST_HELPER)?,
            Admission::Call(_) | Admission::Unlimited => {}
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
