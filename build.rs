//! Gives the program an identifier of its source code, and copies the built-in experiments.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What can change the program's output. A sweep tracks the text of its game files by itself.
const SOURCES: [&str; 3] = ["src", "Cargo.toml", "Cargo.lock"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        hash_tree(Path::new(source), &mut hasher)?;
    }
    println!("cargo::rustc-env=BOARDSWEEP_BUILD={:016x}", hasher.finish());

    // Users edit these files between sweeps. The program embeds copies, which Cargo does not watch,
    // so that an edit does not rebuild it. A sweep prefers the file in `experiments/` to its copy.
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    for path in entries(Path::new("experiments"))? {
        if let Some(name) = path.file_name()
            && path.is_file()
            && path.extension().is_some_and(|it| it == "toml")
        {
            fs::write(out.join(name), fs::read(&path)?)?;
        }
    }
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    path.hash(hasher);
    if path.is_dir() {
        entries(path)?.iter().try_for_each(|entry| hash_tree(entry, hasher))?;
    } else if path.is_file() {
        fs::read(path)?.hash(hasher);
    }
    Ok(())
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    paths.sort();
    Ok(paths)
}
