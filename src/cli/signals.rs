//! Handles Ctrl-C and SIGTERM: cancels the work, and exits if it does not stop in time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::base::cancel::CancelToken;
use crate::cli::terminal::print_stderr;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The time that cancelled work has to store its results and return.
const GRACE_PERIOD: Duration = Duration::from_millis(700);

/// The grace period for work that still computes and writes a result after it is cancelled.
const LONG_GRACE_PERIOD: Duration = Duration::from_secs(10);
static HAS_LONG_GRACE: AtomicBool = AtomicBool::new(false);

static WAS_CTRL_C: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn extend_grace_period() {
    HAS_LONG_GRACE.store(true, Ordering::Relaxed);
}

/// Returns a token that the signals cancel. After the grace period, the process prints `message`
/// and exits even if the work ignores the token. That is safe because files are stored atomically.
pub fn install_handlers(message: &'static str) -> CancelToken {
    let cancel = CancelToken::default();
    // If registering a handler fails, the signal's default action still ends the program.
    for signal in [SIGINT, SIGTERM].into_iter().filter(|signal| !is_ignored(*signal)) {
        if signal == SIGINT {
            let _ = signal_hook::flag::register(SIGINT, Arc::clone(&WAS_CTRL_C));
        }
        let _ = signal_hook::flag::register(signal, Arc::clone(&cancel.signalled));
    }
    let watched = cancel.clone();
    thread::spawn(move || {
        while !watched.is_signalled() {
            thread::sleep(POLL_INTERVAL);
        }
        thread::sleep(if HAS_LONG_GRACE.load(Ordering::Relaxed) {
            LONG_GRACE_PERIOD
        } else {
            GRACE_PERIOD
        });
        exit(message)
    });
    cancel
}

/// Whether the process ignores the signal. A script's shell makes its background jobs ignore SIGINT
/// so that they survive Ctrl-C. Only Linux exposes this without unsafe code, as a mask in which bit
/// n − 1 stands for signal n.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok())
        .is_some_and(|mask| (mask >> (signal - 1)) & 1 == 1)
}

/// Prints `message` and ends the process. After Ctrl-C it re-raises SIGINT, because a shell
/// continues its loop or script if the program merely exits.
pub fn exit(message: &str) -> ! {
    static EXIT_LOCK: Mutex<()> = Mutex::new(());
    let _guard = EXIT_LOCK.lock();
    super::status::stop();
    print_stderr(message);
    #[cfg(unix)]
    if WAS_CTRL_C.load(Ordering::SeqCst) {
        let _ = signal_hook::low_level::emulate_default_handler(SIGINT);
    }
    std::process::exit(130)
}
