//! Ctrl-C and SIGTERM.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::base::cancel::CancelToken;
use crate::cli::terminal::print_stderr;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How long the work gets to store what it has and stop by itself.
const GRACE_PERIOD: Duration = Duration::from_millis(700);

/// For work whose result is still to be worked out and written when it is stopped.
const LONG_GRACE_PERIOD: Duration = Duration::from_secs(10);
static HAS_LONG_GRACE: AtomicBool = AtomicBool::new(false);

static WAS_CTRL_C: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn extend_grace_period() {
    HAS_LONG_GRACE.store(true, Ordering::Relaxed);
}

/// Work that does not look at the returned flag is ended all the same, which is safe because every
/// stored file appears whole or not at all.
pub fn install_handlers(message: &'static str) -> CancelToken {
    let cancel = CancelToken::default();
    // Without a handler, the signal still ends the program.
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

/// A script's shell has its background jobs ignore SIGINT, so that Ctrl-C spares them. Only Linux
/// tells this without unsafe code.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok())
        .is_some_and(|mask| (mask >> (signal - 1)) & 1 == 1)
}

/// Dies of Ctrl-C, since a shell goes on with its loop or script after a program that only exits.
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
