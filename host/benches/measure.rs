//! Taking and showing times.

use std::time::{Duration, Instant};

use anyhow::Result;

/// One run of a piece of work, which checks its answer and says how long the work alone took.
pub type Trial<'a> = Box<dyn FnMut() -> Result<Duration> + 'a>;

/// Each trial's median. They take turns in a random order, so that noise falls on all alike.
pub fn medians<const N: usize>(rounds: usize, mut trials: [Trial<'_>; N]) -> Result<[Duration; N]> {
    let (mut times, mut random) = ([const { Vec::new() }; N], fastrand::Rng::with_seed(0));
    let mut order: Vec<_> = (0..N).collect();
    let warm_up = rounds.div_ceil(5);
    for round in 0..warm_up + rounds {
        random.shuffle(&mut order);
        for index in order.iter().copied() {
            let time = trials[index]()?;
            times[index].extend((round >= warm_up).then_some(time));
        }
    }
    Ok(times.map(|mut times| percentile(&mut times, 50)))
}

pub fn percentile(times: &mut [Duration], percent: usize) -> Duration {
    times.sort();
    times[times.len() * percent / 100]
}

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let started = Instant::now();
    work().map(|value| (started.elapsed(), value))
}

pub fn show(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 0.001.. => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{:.0} µs", seconds * 1e6),
    }
}

/// `field` is `VmRSS` or `VmHWM`.
pub fn megabytes(process: u32, field: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find(|line| line.starts_with(field)).unwrap_or_default();
    Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<f64>()? * 1024.0 / 1e6)
}

pub fn header(columns: &[&str]) {
    row(columns);
    println!("|{}", "---|".repeat(columns.len()));
}

pub fn row(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}
