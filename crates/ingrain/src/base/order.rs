//! Sorting that is compiled once.
//!
//! The standard library compiles its sort again for each type and comparison. Those copies were a tenth of the code
//! that a build script waits for.

use std::cmp::Ordering;

/// A stable sort.
pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut sources = sorted_positions(items.len(), &|a, b| compare(&items[a], &items[b]));
    // Each cycle of the permutation is rotated once. A position that is done becomes its own source.
    for start in 0..items.len() {
        let mut at = start;
        while sources[at] != start {
            let source = std::mem::replace(&mut sources[at], at);
            items.swap(at, source);
            at = source;
        }
        sources[at] = at;
    }
}

pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

pub(crate) fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

fn sorted_positions(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<_> = (0..len).collect();
    positions.sort_by(|&a, &b| compare(a, b));
    positions
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        for len in 0..200 {
            let mut ours: Vec<_> = (0..len).map(|at| (at * at * 7919 % 31, at)).collect();
            let mut expected = ours.clone();
            expected.sort_by_key(|item| item.0);
            super::sort_by_key(&mut ours, |item| item.0);
            assert_eq!(ours, expected);
        }
    }
}
