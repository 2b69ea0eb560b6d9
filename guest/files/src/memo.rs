//! Results that are costly to make, kept for an instance that does several parts of one search.
//!
//! The key holds all that the result depends on, so no answer depends on what an instance did before.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rootbound_kit::Result;

/// It keeps the `N` newest.
pub struct Memo<K, V, const N: usize>(RefCell<VecDeque<(K, Rc<V>)>>);

impl<K: PartialEq, V, const N: usize> Memo<K, V, N> {
    pub const fn new() -> Self {
        Self(RefCell::new(VecDeque::new()))
    }

    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<Rc<V>> {
        let mut kept = self.0.borrow_mut();
        if let Some((_, value)) = kept.iter().find(|(known, _)| *known == key) {
            return Ok(value.clone());
        }
        kept.truncate(N - 1);
        let value = Rc::new(make()?);
        kept.push_front((key, value.clone()));
        Ok(value)
    }
}
