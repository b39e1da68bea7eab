//! The progress bar: on a terminal only, and only once the work has taken a while.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use ingrain::{Progress, printable};
use ingrain_launch::Event;

const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

const WITH_TOTAL: &str = "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}";
/// For a stream, whose end is not known.
const WITHOUT_TOTAL: &str = "{spinner} {bytes}, {bytes_per_sec}";

enum State {
    Waiting,
    Shown(ProgressBar),
    Over,
}

static STATE: Mutex<State> = Mutex::new(State::Waiting);

/// Shows `progress` until [`remove`] is called.
pub fn watch(progress: Progress) {
    if io::stderr().is_terminal() {
        // If no thread can start, the job runs without a bar.
        let _ = thread::Builder::new().spawn(move || {
            thread::sleep(DELAY);
            while draw(&progress) {
                thread::sleep(TICK);
            }
        });
    }
}

/// Shows the compiling of a launcher. The bar goes when the function that this returns is dropped.
pub fn for_compiling(say: fn(&str)) -> impl Fn(Event) + Sync {
    let shown = Mutex::new(ProgressBar::hidden());
    move |event| {
        let mut bar = shown.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Started { target, compiler, steps } => {
                bar.finish_and_clear();
                say(&format!("compiling the launcher for {target} with {compiler}; later builds will reuse it"));
                *bar = ProgressBar::new(steps as u64).with_finish(indicatif::ProgressFinish::AndClear);
                bar.set_style(style("{wide_bar} {pos} of {len} {elapsed}"));
                bar.enable_steady_tick(TICK);
            }
            Event::Step => bar.inc(1),
            Event::Diagnostics(text) => {
                _ = bar.suspend(|| text.lines().try_for_each(|line| writeln!(io::stderr(), "{}", printable(line))));
            }
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

/// Leaves the line clear for a message or the prompt.
pub fn remove() {
    let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
    if let State::Shown(bar) = std::mem::replace(&mut *state, State::Over) {
        bar.finish_and_clear();
    }
}

/// Returns whether to go on.
fn draw(progress: &Progress) -> bool {
    let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
    let done = progress.done();
    let total = progress.total();
    match &*state {
        // Until something has been read, the user may be typing the input.
        State::Waiting if done > 0 => *state = State::Shown(ProgressBar::new(total)),
        State::Waiting => {}
        State::Shown(bar) => {
            bar.set_style(style(if done < total { WITH_TOTAL } else { WITHOUT_TOTAL }));
            bar.update(|shown| {
                shown.set_len(total);
                shown.set_pos(done);
            });
        }
        State::Over => return false,
    }
    true
}
