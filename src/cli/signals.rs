//! Ctrl-C and SIGTERM.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::base::stop::Stop;
use crate::base::terminal::say;

const POLL: Duration = Duration::from_millis(50);

/// How long the work gets to store what it has and stop by itself.
const GRACE: Duration = Duration::from_millis(700);

/// Work that does not look at the returned flag is ended all the same, which is safe because every
/// stored file appears whole or not at all.
pub fn watch(message: &'static str) -> Stop {
    let stop = Stop::default();
    for signal in [SIGINT, SIGTERM] {
        // Without a handler, the signal still ends the program.
        let _ = signal_hook::flag::register(signal, Arc::clone(&stop.signalled));
    }
    let watched = stop.clone();
    thread::spawn(move || {
        while !watched.is_signalled() {
            thread::sleep(POLL);
        }
        thread::sleep(GRACE);
        exit(message)
    });
    stop
}

pub fn exit(message: &str) -> ! {
    static ONLY_ONCE: Mutex<()> = Mutex::new(());
    let _held = ONLY_ONCE.lock();
    say(message);
    std::process::exit(130)
}
