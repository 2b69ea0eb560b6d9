//! wasmtime, set up to make a fresh instance cheap.

use wasmtime::{Config, Enabled, Engine, InstanceAllocationStrategy, PoolingAllocationConfig};

use crate::sys;

/// Calls at once, across all sandboxes. Further calls wait.
pub const CALLS: usize = 100;
/// A call starts at most three of the embedded parts. The rest is for helpers and the prepared instance.
const MEMORIES: u32 = 4 * CALLS as u32;
/// How much of a used memory is reset by copying, which is quicker than faulting it in again.
const KEEP_RESIDENT: usize = 4 << 20;

/// The settings that shape compiled code. Precompiled code loads only if it was made with the same.
pub fn code_settings() -> Config {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .debug_symbols(false)
        .native_unwind_info(sys::NEEDS_UNWIND_TABLES);
    config
}

pub fn new() -> wasmtime::Result<Engine> {
    let mut config = code_settings();
    if !sys::CAN_RESET_MEMORY {
        return Engine::new(&config);
    }
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(MEMORIES)
        .total_memories(MEMORIES)
        .total_tables(MEMORIES * 4)
        .total_core_instances(MEMORIES * 8)
        .total_stacks(0)
        .table_elements(100_000)
        .max_unused_warm_slots(0)
        .linear_memory_keep_resident(KEEP_RESIDENT)
        .table_keep_resident(KEEP_RESIDENT)
        .pagemap_scan(Enabled::Auto);
    if !PoolingAllocationConfig::is_pagemap_scan_available() {
        // Without knowing which pages were written, all of this much is copied after every call.
        pool.linear_memory_keep_resident(0).table_keep_resident(0);
    }

    // The pool reserves a terabyte of address space. Where that is capped, memories are mapped as
    // they grow, and compiled code checks their bounds itself.
    Engine::new(config.clone().allocation_strategy(InstanceAllocationStrategy::Pooling(pool))).or_else(
        |error| {
            tracing::debug!(%error, "no room for an instance pool");
            Engine::new(
                config
                    .memory_reservation(0)
                    .memory_reservation_for_growth(16 << 20)
                    .memory_guard_size(64 << 10),
            )
        },
    )
}
