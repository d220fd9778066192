//! Reading an experiment file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::axis::{AxisReader, GridAxis, Resolved};
use super::overrides::Override;
use super::plot::presentation;
use super::{Case, Experiment, Lengths, Variable, find_variable, variable_names};
use crate::base::error::{Error, Result};
use crate::base::node::{Entry, Node};
use crate::base::source::Source;
use crate::base::words::{shorten, suggest};
use crate::formula::RESERVED;
use crate::games::params::Param;

pub const KEYS: [&str; 9] =
    ["name", "title", "grid", "vars", "case", "where", "over", "lengths", "plot"];
pub const LENGTHS: [&str; 3] = ["seen", "all", "none"];

const MAX_POINTS: u64 = 10_000_000;
const MAX_NAME_BYTES: usize = 200;

/// For `[vars]`, `over` and `[[plot]]`, each of which costs a column or a picture.
const MAX_LISTED: usize = 100;

/// Axes are in the order of their place in the file. One from `--set` follows the others of the
/// table that it would be written into, as it does in the stored copy of the experiment.
type Order = (usize, usize);

impl Experiment {
    /// `stem` is the default name.
    pub fn parse(
        source: Arc<Source>,
        path: Option<PathBuf>,
        stem: &str,
        overrides: Vec<Override>,
    ) -> Result<Self> {
        let root = Node::from_toml(&source)?;
        let top = root.entries("an experiment")?;
        let find = |key: &str| top.iter().find(|entry| entry.name() == key);
        let section = |key: &str| {
            find(key).map_or(Ok(&[][..]), |entry| entry.value.entries(&format!("`{key}`")))
        };
        let list = |key: &str| find(key).map_or(&[][..], |entry| entry.value.items());
        let text = |key: &str| {
            find(key)
                .map(|entry| {
                    entry.value.text(&format!("`{key}`")).map(|text| (text, &entry.value.place))
                })
                .transpose()
        };

        let vars = own_variables(section("vars")?)?;
        let mut given: Vec<(Order, Variable, &Entry)> = Vec::new();
        let loose = top.iter().filter(|entry| !KEYS.contains(&entry.name().as_str()));
        for (entry, is_loose) in loose
            .map(|entry| (entry, true))
            .chain(section("grid")?.iter().map(|entry| (entry, false)))
        {
            let variable = variable_of(entry, &[], is_loose)?;
            if given.iter().any(|(_, earlier, _)| *earlier == variable) {
                return Err(entry
                    .error(format!("`{}` is given both above `[grid]` and in it", entry.name())));
            }
            given.push(((entry.key_place.span.start, 0), variable, entry));
        }
        given.extend(
            section("vars")?.iter().enumerate().map(|(index, entry)| {
                ((entry.key_place.span.start, 0), Variable::Own(index), entry)
            }),
        );

        let grid_end = section("grid")?
            .last()
            .or(find("grid"))
            .map_or(usize::MAX, |entry| entry.key_place.span.start);
        let mut set: Vec<Variable> = Vec::new();
        for Override(entry) in &overrides {
            let variable = variable_of(entry, &vars, false)?;
            if set.contains(&variable) {
                return Err(entry
                    .error(format!("`{}` is set twice", entry.name()))
                    .hint("give all its values at once, with commas between them"));
            }
            set.push(variable);
            match given.iter_mut().find(|(_, earlier, _)| *earlier == variable) {
                Some(slot) => slot.2 = entry,
                None => given.push(((grid_end, set.len()), variable, entry)),
            }
        }
        given.sort_by_key(|(order, _, _)| *order);

        let folder = path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let mut reader =
            AxisReader { vars: &vars, boards: Default::default(), warnings: Vec::new() };
        let read = |&(_, variable, entry): &(Order, Variable, &Entry)| {
            reader
                .axis(variable, entry, if set.contains(&variable) { Path::new("") } else { folder })
                .map(Arc::new)
        };
        let grid: Vec<Arc<GridAxis>> = given.iter().map(read).collect::<Result<_>>()?;
        let mut cases: Vec<Case> = list("case")
            .iter()
            .map(|case| read_case(case, &grid, &set, &mut reader, folder))
            .collect::<Result<_>>()?;
        match find("case") {
            None => cases.push(Case { name: None, axes: grid, first_point: 0 }),
            Some(entry) if cases.is_empty() => {
                return Err(entry.error("`case` has an empty list, so there would be no jobs"));
            }
            Some(_) => {}
        }
        let AxisReader { boards, mut warnings, .. } = reader;
        warnings.extend(
            (top.is_empty() && overrides.is_empty()).then(|| {
                format!("{} sets nothing, so it is one job with every default", source.name)
            }),
        );

        let name = match text("name")? {
            Some((name, place)) => check_name(name).map_err(|error| error.at(place))?,
            None => stem.to_owned(),
        };
        let lengths = match find("lengths")
            .map(|entry| entry.value.word("`lengths`", &LENGTHS))
            .transpose()?
        {
            Some("all") => Lengths::All,
            Some("none") => Lengths::None,
            _ => Lengths::Seen,
        };
        Ok(Self {
            points: number_points(&mut cases)?,
            condition: text("where")?
                .map(|(text, place)| Resolved::new(text, place, &vars))
                .transpose()?,
            over: read_over(list("over"))?,
            plots: presentation(&source)?.1,
            overridden: Default::default(),
            name,
            path,
            source,
            vars,
            cases,
            lengths,
            warnings,
            overrides,
            boards,
        })
    }
}

/// A name is one folder within the output folder.
pub fn check_name(name: &str) -> Result<String> {
    let name = name.trim();
    let fault = if name.len() > MAX_NAME_BYTES {
        "is over the limit of 200 bytes"
    } else if name.contains(|c: char| c == '/' || c == '\\' || c.is_control()) {
        "has a slash or a control character"
    } else if name.chars().all(|c| c == '.') {
        "has no letters"
    } else {
        return Ok(name.to_owned());
    };
    Err(Error::input(format!("the name {:?} {fault}", shorten(name, 40)))
        .hint("a name is one folder; `--out` says where it goes"))
}

pub fn read_over(items: &[Node]) -> Result<Vec<u64>> {
    let mut over: Vec<u64> = Vec::new();
    for node in within_limit(items, "values of `over`")? {
        let rounds = u64::try_from(node.integer("`over`")?)
            .map_err(|_| node.not_a("`over`", "0 or more"))?;
        if !over.contains(&rounds) {
            over.push(rounds);
        }
    }
    Ok(over)
}

pub fn within_limit<'a>(items: &'a [Node], what: &str) -> Result<&'a [Node]> {
    match items.get(MAX_LISTED) {
        Some(extra) => Err(extra.error(format!("this is over the limit of {MAX_LISTED} {what}"))),
        None => Ok(items),
    }
}

fn own_variables(entries: &[Entry]) -> Result<Vec<String>> {
    let check = |(index, entry): (usize, &Entry)| {
        let name = entry.name();
        let is_name = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if index == MAX_LISTED {
            Err(entry.error(format!("this is over the limit of {MAX_LISTED} variables")))
        } else if Param::named(&name).is_some() {
            Err(entry.error(format!("`{name}` is a parameter")).hint("move it to `[grid]`"))
        } else if KEYS.contains(&name.as_str()) {
            Err(misplaced(entry))
        } else if !is_name || RESERVED.contains(&name.as_str()) {
            Err(entry
                .error(format!("`{}` cannot name a variable", entry.key))
                .hint("use letters, digits and `_`, and no word that formulas use"))
        } else {
            Ok(name)
        }
    };
    entries.iter().enumerate().map(check).collect()
}

fn misplaced(entry: &Entry) -> Error {
    entry
        .error(format!("`{}` is not a parameter", entry.name()))
        .hint("it belongs at the top of the experiment file, above the first `[table]`")
}

fn variable_of(entry: &Entry, vars: &[String], is_at_top: bool) -> Result<Variable> {
    let name = entry.name();
    find_variable(&name, vars).ok_or_else(|| {
        if KEYS.contains(&name.as_str()) {
            return misplaced(entry);
        }
        let mut names = variable_names(vars);
        names.extend(KEYS.iter().filter(|_| is_at_top));
        let hint = match suggest(&name, &names) {
            near if near.ends_with('?') => near,
            all => format!("{all}; a number of your own goes under `[vars]`"),
        };
        entry.error(format!("unknown key `{}`", entry.key)).hint(hint)
    })
}

fn read_case(
    table: &Node,
    grid: &[Arc<GridAxis>],
    set: &[Variable],
    reader: &mut AxisReader<'_>,
    folder: &Path,
) -> Result<Case> {
    let mut case = Case { name: None, axes: grid.to_vec(), first_point: 0 };
    for entry in table.entries("a case")? {
        if entry.name() == "name" {
            case.name = Some(entry.value.text("a case's `name`")?.into());
            continue;
        }
        let variable = variable_of(entry, reader.vars, false)?;
        if set.contains(&variable) {
            continue;
        }
        let axis = Arc::new(reader.axis(variable, entry, folder)?);
        match case.axes.iter_mut().find(|earlier| earlier.variable == variable) {
            Some(slot) => *slot = axis,
            None => case.axes.push(axis),
        }
    }
    Ok(case)
}

fn number_points(cases: &mut [Case]) -> Result<u32> {
    let mut total: u64 = 0;
    for case in cases {
        case.first_point = total as u32;
        total = total.saturating_add(
            case.axes.iter().fold(1, |points: u64, axis| points.saturating_mul(axis.count)),
        );
        if total > MAX_POINTS {
            let error = Error::input(
                "the grid is over the limit of 10 million points, counted before `where`",
            )
            .hint("shorten an axis, or split the experiment");
            let longest = case.axes.iter().max_by_key(|axis| axis.count);
            return Err(longest.into_iter().fold(error, |error, axis| error.at(&axis.key_place)));
        }
    }
    Ok(total as u32)
}
