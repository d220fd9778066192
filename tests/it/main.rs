//! Tests that drive the real binary. They are one program, since each would link polars again.

mod agreement;
mod bad_input;
mod board_files;
mod case_tables;
mod chains;
mod checks;
mod columns;
mod commands;
mod decks;
mod design;
mod design_layout;
mod docs;
mod effects;
mod expressions;
mod extremes;
mod figures;
mod findings;
mod game_language;
mod game_simulation;
mod game_sweeps;
mod grids;
mod input;
mod known_values;
mod large_jobs;
mod laws;
mod layout;
mod library;
#[cfg(unix)]
mod ownership;
mod partial_results;
mod precision;
mod printing;
mod races;
mod report;
mod reruns;
#[cfg(unix)]
mod resuming;
mod safety;
mod scores;
mod show;
mod show_formats;
#[cfg(unix)]
mod slurm;
mod special_squares;
mod stored_results;
mod support;
mod sweeps;
mod values;
mod waiting;
