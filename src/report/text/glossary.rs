//! Definitions of terms that a newcomer may not know. The page shows each at its first use.

/// Each term's lower-case stem, and its definition.
const TERMS: [(&str, &str); 14] = [
    ("round", "In a round, each player takes one turn."),
    (
        "expected length",
        "The expected length is the average number of rounds, over all the ways that a game can go.",
    ),
    (
        "seed",
        "A seed is the number that fixes what is random: the simulated dice, and any board or rule that is drawn.",
    ),
    (
        "median",
        "A median is the middle value: half of the seeds, or of the games, give less, and half more.",
    ),
    ("95% interval", "A 95% interval holds the true value 19 times in 20."),
    ("job", "A job is one game with one value of every setting, the seed included."),
    (
        "variance",
        "The variance measures how much the logarithms of the lengths differ from each other.",
    ),
    (
        "rank correlation",
        "A rank correlation is +1 if more of a feature always means a longer game, −1 if always a shorter one, and 0 if it says nothing.",
    ),
    ("endless", "An endless game has a non-zero probability of never ending."),
    (
        "check value",
        "A check value lies beyond the swept range. It is measured only to test the laws, which are not fitted to it.",
    ),
    ("infeasible", "An infeasible row has values that cannot go together."),
    ("percentile", "The 99th percentile is the length that 99 games in 100 do not pass."),
    (
        "standard error",
        "A standard error is the typical distance of a simulated value from the true one.",
    ),
    (
        " z ",
        "z is the simulated mean minus the exact one, in units of its typical error; it should mostly lie between −2 and 2.",
    ),
];

pub struct Glossary {
    unexplained: Vec<(&'static str, &'static str)>,
}

impl Glossary {
    pub fn new() -> Self {
        Self { unexplained: TERMS.into() }
    }

    /// Returns the definitions of the terms in `text` that have not been explained yet.
    pub fn explain(&mut self, text: &str) -> String {
        let text = format!(" {} ", text.to_lowercase().replace(['(', '“'], " "));
        let used = self
            .unexplained
            .extract_if(.., |(term, _)| text.contains(&format!(" {}", term.trim_start())));
        used.map(|(_, meaning)| meaning).collect::<Vec<&str>>().join(" ")
    }
}
