//! Which die makes the classic game shortest? Run it with `cargo run --release --example best_die`.

use boardsweep::{Error, Game};

fn main() -> Result<(), Error> {
    let classic = Game::new("snakes").with("board", "classic");
    let (mut best, mut least) = (0, f64::INFINITY);
    for faces in 2..=20 {
        let mean =
            classic.clone().with("die", faces).solve()?.number("mean").unwrap_or(f64::INFINITY);
        if mean < least {
            (best, least) = (faces, mean);
        }
    }
    let simulated =
        classic.with("die", best).simulate(1_000_000)?.number("sim_mean").unwrap_or(f64::NAN);
    println!(
        "A die of {best} faces: {least:.4} turns exactly, and {simulated:.4} in a million games."
    );
    Ok(())
}
