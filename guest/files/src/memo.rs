//! Results that are costly to make, kept for an instance that does several parts of one search.
//!
//! An ordinary call uses only results whose key holds all that they depend on, so its answer does not
//! depend on what an instance did before.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// It keeps the `N` that were used last.
pub struct Memo<K, V, const N: usize>(RefCell<VecDeque<(K, Rc<V>)>>);

impl<K: PartialEq, V, const N: usize> Memo<K, V, N> {
    pub const fn new() -> Self {
        Self(RefCell::new(VecDeque::new()))
    }

    pub fn get_or_make<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<Rc<V>, E> {
        let mut kept = self.0.borrow_mut();
        let known = kept.iter().position(|(known, _)| *known == key);
        let value = match known.and_then(|index| kept.remove(index)) {
            Some((_, value)) => value,
            None => {
                kept.truncate(N - 1);
                Rc::new(make()?)
            }
        };
        kept.push_front((key, value.clone()));
        Ok(value)
    }
}
