//! The tasks of one call and their results, in the order of the whole result. Both are the guest's text.

use std::collections::BTreeMap;

/// Past either bound no more tasks are given out, and the call itself does the rest.
const MAX_TASKS: usize = 4096;
const MAX_BYTES: usize = 4 << 20;

/// A task's place in the order. The tasks that it leaves get its own key with a number added.
pub type Key = Vec<usize>;

/// What came of a task. `wit/parts.wit` describes the fields.
pub struct Part {
    pub result: String,
    pub fill: f32,
    pub rest: Vec<String>,
}

pub struct TaskQueue {
    slots: BTreeMap<Key, Slot>,
    bytes: usize,
}

enum Slot {
    Waiting(String),
    Running,
    Done {
        result: String,
        fill: f32,
    },
    /// The guest has no part for it, so nothing after it is of use.
    Declined,
}

impl TaskQueue {
    /// The empty task stands for the whole call.
    pub fn new() -> Self {
        Self { slots: [(Key::new(), Slot::Waiting(String::new()))].into(), bytes: 0 }
    }

    /// The first task that waits, so that the work stays close to where the page may end.
    pub fn take(&mut self) -> Option<(Key, String)> {
        let (key, task) = self.waiting().next().map(|(key, task)| (key.clone(), task.clone()))?;
        self.slots.insert(key.clone(), Slot::Running);
        Some((key, task))
    }

    pub fn put_back(&mut self, key: Key, task: String) {
        self.slots.insert(key, Slot::Waiting(task));
    }

    pub fn record(&mut self, key: Key, part: Option<Part>) {
        let with_key = |task: &String| task.len() + size_of_val(&key[..]);
        let size = |part: &Part| part.result.len() + part.rest.iter().map(with_key).sum::<usize>();
        let fits = |part: &Part| {
            self.slots.len() + part.rest.len() <= MAX_TASKS && self.bytes + size(part) <= MAX_BYTES
        };
        let Some(part) = part.filter(fits) else {
            self.slots.insert(key, Slot::Declined);
            return;
        };
        self.bytes += size(&part);
        for (number, task) in part.rest.into_iter().enumerate() {
            self.slots.insert([&key[..], &[number]].concat(), Slot::Waiting(task));
        }
        self.slots.insert(key, Slot::Done { result: part.result, fill: part.fill });
    }

    pub fn count_waiting(&self) -> usize {
        self.waiting().count()
    }

    pub fn is_complete(&self) -> bool {
        self.needed().all(|(_, slot)| matches!(slot, Slot::Done { .. }))
    }

    /// The results from the start, without a gap. No task is given out after this.
    pub fn close(&mut self) -> Vec<String> {
        let count = self.needed().count();
        let slots = std::mem::take(&mut self.slots).into_values().take(count);
        slots
            .map_while(|slot| if let Slot::Done { result, .. } = slot { Some(result) } else { None })
            .collect()
    }

    fn waiting(&self) -> impl Iterator<Item = (&Key, &String)> {
        self.needed()
            .filter_map(|(key, slot)| if let Slot::Waiting(task) = slot { Some((key, task)) } else { None })
    }

    /// The slots up to where the page is known to be full.
    fn needed(&self) -> impl Iterator<Item = (&Key, &Slot)> {
        let mut filled = 0.0;
        self.slots.iter().take_while(move |(_, slot)| {
            let is_needed = filled < 1.0 && !matches!(slot, Slot::Declined);
            if let Slot::Done { fill, .. } = slot {
                filled += fill;
            }
            is_needed
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part(result: &str, fill: f32, rest: &[&str]) -> Option<Part> {
        Some(Part { result: result.into(), fill, rest: rest.iter().map(ToString::to_string).collect() })
    }

    #[test]
    fn results_keep_their_order_and_end_with_the_page() {
        let mut queue = TaskQueue::new();
        let (whole, _) = queue.take().unwrap();
        queue.record(whole, part("a", 0.25, &["b", "d", "e"]));
        let [(b, _), (d, _)] = [queue.take().unwrap(), queue.take().unwrap()];
        queue.record(d, part("d", 0.75, &[]));
        assert!(queue.take().is_none() && !queue.is_complete());
        queue.record(b, part("b", 0.0, &["c"]));
        let (c, task) = queue.take().unwrap();
        queue.record(c, part(&task, 0.0, &[]));
        assert!(queue.is_complete());
        assert_eq!(queue.close(), ["a", "b", "c", "d"]);
    }

    #[test]
    fn a_guest_that_splits_for_ever_is_cut_off() {
        let mut queue = TaskQueue::new();
        while let Some((key, _)) = queue.take() {
            queue.record(key, part("", f32::MIN, &[""; 100]));
        }
        assert!(queue.is_complete() && queue.close().len() < MAX_TASKS / 100 + 1);
    }
}
