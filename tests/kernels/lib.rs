//! The files of the `roll` engine, with the least that they need around them.
#![allow(dead_code)]

#[path = "../../src/base"]
mod base {
    pub mod cancel;
    pub mod random;

    /// The real error type brings in the rendering of source files.
    pub mod error {
        pub type Result<T> = std::result::Result<T, Error>;

        #[derive(Debug)]
        pub enum Kind {
            Interrupted,
        }

        #[derive(Debug)]
        pub struct Error(String);

        impl Error {
            pub fn new(_: Kind, message: impl Into<String>) -> Self {
                Self(message.into())
            }

            pub fn input(message: impl Into<String>) -> Self {
                Self(message.into())
            }

            pub fn infeasible(message: impl Into<String>) -> Self {
                Self(message.into())
            }

            pub fn hint(self, _: impl Into<String>) -> Self {
                self
            }
        }

        impl std::fmt::Display for Error {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.0)
            }
        }
    }

    pub mod text {
        pub fn join_list(words: &[&str], _: &str) -> String {
            words.join(", ")
        }

        pub fn suggest(_: &str, known: &[&str]) -> String {
            known.join(", ")
        }
    }
}

#[path = "../../src/model"]
mod model {
    pub mod simulation;
    pub mod table;
}

#[path = "../../src/engine"]
mod engine {
    mod power;
    pub mod roll;
    pub mod tally;
    mod threads;
}
