//! As lookup.c, from Rust.

use std::ffi::{CString, c_char, c_int};
use std::hint::black_box;
use std::time::Instant;

use ingrain_runtime::Bundle;

const ROUNDS: usize = 101;

static ASSETS: Bundle = ingrain_runtime::__linked_bundle!("assets", "assets_anchor");

type Text = *const c_char;
type Compare = unsafe extern "C" fn(&Text, &Text) -> c_int;

unsafe extern "C" {
    fn strcmp(left: Text, right: Text) -> c_int;
    fn bsearch(key: &Text, base: *const Text, count: usize, size: usize, compare: Compare) -> *const Text;
}

unsafe extern "C" fn compare(left: &Text, right: &Text) -> c_int {
    // SAFETY: both point into a `CString`.
    unsafe { strcmp(*left, *right) }
}

/// The call is indirect, so that no check is hoisted out of the loop.
fn time_each(queries: &[CString], look_up: &dyn Fn(&CString)) -> f64 {
    let start = Instant::now();
    queries.iter().for_each(black_box(look_up));
    start.elapsed().as_secs_f64() * 1e9 / queries.len() as f64
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() {
    let queries: Vec<_> = std::io::stdin().lines().map(|line| CString::new(line.unwrap()).unwrap()).collect();
    let mut copies = queries.clone();
    copies.sort();
    let sorted: Vec<_> = copies.iter().map(|path| path.as_ptr()).collect();

    let with_ingrain = |path: &CString| _ = black_box(ASSETS.find(path.as_bytes()).unwrap().data());
    let with_bsearch = |path: &CString| {
        // SAFETY: `sorted` is sorted, and `copies` outlives it.
        let found = unsafe { bsearch(&path.as_ptr(), sorted.as_ptr(), sorted.len(), size_of::<Text>(), compare) };
        assert!(!black_box(found).is_null());
    };
    let round = |_| (time_each(&queries, &with_ingrain), time_each(&queries, &with_bsearch));
    let (ours, theirs) = (0..ROUNDS).map(round).unzip();
    println!("{} {}", median(ours), median(theirs));
}
