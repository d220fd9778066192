//! The output flags that `board` and `design` share, which write a board file and pictures.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use crate::base::error::{Error, Result};
use crate::base::text::format_significant;
use crate::cli::output::{Output, check_extension};
use crate::cli::terminal::warn;
use crate::games::snakes::file;
use crate::games::snakes::picture::page::{Paper, sheet};
use crate::games::snakes::picture::shading::Shading;
use crate::games::snakes::picture::{Decoration, picture};
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::stats::PlayingTime;
use crate::plot;

#[derive(Args)]
#[command(next_help_heading = "Files (- is standard output)")]
pub struct BoardFiles {
    /// Save the board to a file, as JSON, YAML or CSV according to the extension, and otherwise as
    /// TOML
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Write a picture of the board as SVG
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    /// Write a picture of the board as PNG
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,

    /// Write a printable PDF page with the board and its rules
    #[arg(long, value_name = "FILE")]
    pdf: Option<PathBuf>,

    /// Paper size for --pdf; if it is given, --svg and --png also write whole pages [default: a4]
    #[arg(long, value_name = "PAPER", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Paper::VARIANTS).try_map(|it| it.parse::<Paper>()))]
    paper: Option<Paper>,

    /// Title above the board in --pdf, --svg and --png
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
}

impl BoardFiles {
    pub fn paths(&self) -> Vec<(&'static str, Option<&PathBuf>)> {
        vec![
            ("--svg", self.svg.as_ref()),
            ("--png", self.png.as_ref()),
            ("--pdf", self.pdf.as_ref()),
            ("--save", self.save.as_ref()),
        ]
    }

    /// Validates the flags and paths up front, so that a mistake does not waste a long computation.
    pub fn check(&self) -> Result<()> {
        let has_picture = self.svg.is_some() || self.png.is_some() || self.pdf.is_some();
        for (flag, is_given) in
            [("--paper", self.paper.is_some()), ("--title", self.title.is_some())]
        {
            if is_given && !has_picture {
                return Err(Error::input(format!("`{flag}` needs a picture to write"))
                    .hint("add `--pdf FILE`"));
            }
        }
        for (flag, path) in self.paths() {
            let Some(path) = path else { continue };
            match flag {
                "--save" => check_extension(flag, path, &["toml", "json", "yaml", "csv"])?,
                _ => check_extension(flag, path, &[&flag[2..]])?,
            }
            let folder = path.parent().filter(|folder| *folder != Path::new(""));
            if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
                let (name, folder) = (path.display(), folder.display());
                return Err(Error::failed(format!(
                    "cannot write {name}: there is no folder {folder}"
                )));
            }
        }
        Ok(())
    }

    pub fn write(
        &self,
        rules: &Snakes,
        times: &[PlayingTime],
        shading: Option<&Shading>,
    ) -> Result<()> {
        let decoration = Decoration { title: self.title.as_deref(), shading };
        if let Some(path) = &self.save {
            Output::save(path, file::write(path, rules.board()).as_bytes())?;
        }
        let mut page: Option<String> = None;
        if self.pdf.is_some() || self.paper.is_some() {
            page = Some(self.page(rules, times, decoration));
        }
        if let (Some(path), Some(page)) = (&self.pdf, &page) {
            Output::save(path, &plot::pdf::pdf(page)?)?;
        }
        if self.svg.is_none() && self.png.is_none() {
            return Ok(());
        }
        let svg = match page {
            Some(page) if self.paper.is_some() => page,
            _ => picture(rules.board(), rules.house().start, decoration),
        };
        if let Some(path) = &self.svg {
            Output::save(path, svg.as_bytes())?;
        }
        if let Some(path) = &self.png {
            Output::save(path, &plot::png(&svg)?)?;
        }
        Ok(())
    }

    fn page(&self, rules: &Snakes, times: &[PlayingTime], decoration: Decoration<'_>) -> String {
        let paper = self.paper.unwrap_or(Paper::A4);
        let sheet = sheet(rules, paper, times, decoration);
        if sheet.has_small_squares() {
            let advice = if paper == Paper::A3 { "" } else { "; `--paper a3` makes them larger" };
            let side = format_significant(sheet.square, 2);
            warn(&format!("the squares are {side} mm wide, which is small for a token{advice}"));
        }
        sheet.svg
    }
}
