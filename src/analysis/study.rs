//! What varies in a set of rows. Only seeds, and what is drawn from them, are ever summed up.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::data::{Col, Dataset, EXPERIMENT, Groups, Row, compare, thinned};
use super::labels::short_name;
use crate::base::error::Result;
use crate::base::words::listed;
use crate::experiment::overrides::Override;
use crate::experiment::plot::{PlotSpec, presentation};
use crate::experiment::point::Point;
use crate::games;
use crate::model::params::{GAMES, PLAYERS, SEED};
use crate::param::catalog::GAME;
use crate::param::spec::{Extent, Role};
use crate::store::results::Results;

pub struct Study {
    pub data: Dataset,
    pub rows: Vec<Row>,
    pub title: String,
    pub plots: Vec<PlotSpec>,
    /// The variables, but for the seed, that set rows apart. None follows from those before it.
    pub factors: Vec<Col>,
    /// The variables that are drawn anew for each seed.
    pub drawn: Vec<Col>,
    pub seed: Col,
    pub status: Col,
    unfinished: Col,
    /// Findings are told for the size nearest to this: the default of the first row's game.
    usual_size: f64,
}

impl Study {
    pub fn open(folders: &[PathBuf]) -> Result<Self> {
        let data = Dataset::new(
            folders.iter().map(|folder| Results::open(folder)).collect::<Result<_>>()?,
        )?;
        let names: Vec<String> = (0..data.sets.len()).map(|set| data.set_name(set)).collect();
        let (title, plots) = if let [only] = &data.sets[..] {
            presentation(&only.experiment, &only.catalog)?
        } else {
            Default::default()
        };
        let title = if title.is_empty() { names.join(" against ") } else { title };
        let rows = data.all_rows();

        let swept: Vec<&String> = data.sets.iter().flat_map(|set| &set.shape.swept).collect();
        let drawn: BTreeSet<&String> = data
            .sets
            .iter()
            .flat_map(|set| &set.shape.drawn)
            .filter(|name| !swept.contains(name))
            .collect();
        let mut drawn: Vec<Col> =
            drawn.into_iter().map(|name| data.column(name)).collect::<Result<_>>()?;
        drawn.retain(|column| !column.is_constant());
        drawn.sort_by_key(|column| games::catalog().find(&column.name));

        let mut factors: Vec<Col> = Vec::new();
        let leading = [EXPERIMENT, "case_name"]
            .into_iter()
            .chain(swept.iter().map(|name| name.as_str()))
            .map(str::to_owned);
        for (name, is_given) in leading
            .map(|name| (name, true))
            .chain(variables(&data).into_iter().map(|name| (name, false)))
        {
            let column = data.column(&name)?;
            let basis: Vec<Col> =
                factors.iter().chain(drawn.iter().filter(|_| !is_given)).cloned().collect();
            if name != SEED.name && !follows_from(&column, &basis, &rows) {
                factors.push(column);
            }
        }
        let (name, game) = (GAME, data.column(GAME)?.show(0));
        let plain_game = Point::alone(vec![Override::single(name, name, &game)?]).ok();
        Ok(Self {
            usual_size: plain_game.and_then(|(it, _)| it.settings.extent(Extent::Side)).unwrap_or(0)
                as f64,
            seed: data.column(SEED.name)?,
            status: data.column("status")?,
            unfinished: data.column("sim_unfinished")?,
            data,
            rows,
            title,
            plots,
            factors,
            drawn,
        })
    }

    pub fn is_comparison(&self) -> bool {
        self.data.sets.len() > 1
    }

    pub fn has_status(&self, row: Row, status: &str) -> bool {
        self.status.label(row) == Some(status)
    }

    /// What else a seed decides, but for the variable `shown`, in words.
    pub fn draws(&self, shown: &str) -> Option<String> {
        let others = self.drawn.iter().filter(|column| column.name != shown);
        let names: Vec<&str> = others.map(|column| short_name(&column.name)).collect();
        (!names.is_empty()).then(|| format!("each with its own draw of {}", listed(&names, "and")))
    }

    /// Whether `max_rounds` stopped games that would have ended.
    pub fn is_cut_short(&self, row: Row) -> bool {
        self.unfinished.at(row) > 0.0 && self.has_status(row, "ok")
    }

    /// The columns that tell single rows apart.
    pub fn row_keys(&self) -> Vec<Col> {
        let columns = self.factors.iter().chain([&self.seed]).chain(&self.drawn);
        columns.filter(|column| !column.is_constant()).cloned().collect()
    }

    /// The factors that can change the true answer, the board's size first.
    pub fn causes(&self) -> Vec<Col> {
        let mut causes: Vec<Col> =
            self.factors.iter().filter(|factor| !is_about_simulation(factor)).cloned().collect();
        causes.sort_by_key(|factor| !is_size(factor));
        causes
    }

    /// The factors that still vary within `rows` once those in `known` are told apart.
    pub fn other_factors(&self, rows: &[Row], known: &[Col]) -> Vec<Col> {
        let mut basis = known.to_vec();
        for factor in &self.factors {
            if !follows_from(factor, &basis, rows) {
                basis.push(factor.clone());
            }
        }
        basis.split_off(known.len())
    }

    /// The factors that set apart the lines drawn along `x`. Cases that each cover a stretch of `x`
    /// are among them, although `x` alone tells them apart: one line would join unlike games.
    pub fn series_factors(&self, rows: &[Row], x: &[Col], known: &[Col]) -> Vec<Col> {
        let mut rest = self.other_factors(rows, &[x, known].concat());
        let basis = [known, &rest].concat();
        let splits_x = |case: &&Col| {
            let with_case = [&basis[..], std::slice::from_ref(case)].concat();
            case.name == "case_name"
                && !follows_from(case, &basis, rows)
                && x.iter().any(|x| !follows_from(x, &with_case, rows))
        };
        rest.extend(self.factors.iter().find(splits_x).cloned());
        rest
    }

    /// The rows at one usual value of each factor that is not `free`, and those values in words.
    pub fn slice(&self, rows: &[Row], free: &[Col]) -> (Vec<Row>, String) {
        let is_fixed = |factor: &&Col| {
            factor.name != EXPERIMENT && !free.iter().any(|column| column.name == factor.name)
        };
        let of_set =
            |set: usize| rows.iter().copied().filter(|row| self.data.set_of(*row) == set).collect();
        let mut sets: Vec<Vec<Row>> = (0..self.data.sets.len()).map(of_set).collect();
        let mut said: Vec<String> = Vec::new();
        for factor in self.factors.iter().filter(is_fixed) {
            // A factor that only relabels the free ones must stay free too.
            let needs_fixing = |own: &[Row]| {
                factor.varies_in(own) && (free.is_empty() || !follows_from(factor, free, own))
            };
            let shared = shared_rows(factor, &sets);
            let common = (!shared.is_empty()).then(|| self.usual_row(factor, &shared, free));
            for own in sets.iter_mut().filter(|own| needs_fixing(own)) {
                let usual = common.unwrap_or_else(|| self.usual_row(factor, own, free));
                let mut setting = super::labels::setting(factor, usual);
                if common.is_none() && self.is_comparison() {
                    setting += &format!(" in {}", self.data.set_name(self.data.set_of(usual)));
                }
                own.retain(|row| compare(std::slice::from_ref(factor), *row, usual).is_eq());
                said.extend(Some(setting).filter(|setting| !said.contains(setting)));
            }
        }
        (sets.concat(), listed(&said, "and"))
    }

    /// A row with the factor's default, or else with a value from the middle of its range.
    fn usual_row(&self, factor: &Col, rows: &[Row], free: &[Col]) -> Row {
        let solved: Vec<Row> =
            rows.iter().copied().filter(|row| self.has_status(*row, "ok")).collect();
        let groups = Groups::new(
            if solved.is_empty() { rows } else { &solved },
            std::slice::from_ref(factor),
        );
        let levels: Vec<Row> = groups.iter().map(|rows| rows[0]).collect();
        let nearest = |target: f64| {
            levels.iter().copied().min_by(|a, b| {
                (factor.at(*a) - target).abs().total_cmp(&(factor.at(*b) - target).abs())
            })
        };
        let usual = match games::catalog().spec(&factor.name) {
            Some(spec) if spec.extent == Some(Extent::Side) => nearest(self.usual_size),
            Some(spec) if spec.extent == Some(Extent::Area) => nearest(self.usual_size.powi(2)),
            Some(spec) if PLAYERS.names(spec) && free.iter().any(needs_company) => {
                levels.iter().copied().find(|row| factor.at(*row) > 1.0)
            }
            Some(spec) if GAMES.names(spec) => levels.last().copied(),
            Some(spec) => {
                levels.iter().copied().find(|row| factor.show(*row) == spec.default_text())
            }
            None => None,
        };
        usual.unwrap_or(levels[if factor.is_numeric() { (levels.len() - 1) / 2 } else { 0 }])
    }

    /// For a comparison: each parameter whose values are not the same in all the folders.
    pub fn differences(&self) -> Result<Vec<String>> {
        let mut sentences: Vec<String> = Vec::new();
        if !self.is_comparison() {
            return Ok(sentences);
        }
        let sets = Groups::new(&self.rows, &[self.data.column(EXPERIMENT)?]);
        let mut partial: Vec<String> = Vec::new();
        for name in variables(&self.data) {
            let column = self.data.column(&name)?;
            let levels = |rows: &[Row]| -> Vec<String> {
                Groups::new(rows, std::slice::from_ref(&column))
                    .iter()
                    .map(|rows| column.show(rows[0]))
                    .collect()
            };
            let values: Vec<Vec<String>> = sets.iter().map(levels).collect();
            if values.iter().all(|own| *own == values[0]) {
                continue;
            }
            let (catalog, games) = (games::catalog(), self.data.column(GAME)?);
            let lacks = |rows: &[Row]| {
                catalog.find(&name).is_some_and(|id| {
                    rows.iter().all(|row| !catalog.belongs_to(id, games.label(*row).unwrap_or("")))
                })
            };
            if sets.iter().any(lacks) {
                partial.push(name);
                continue;
            }
            let describe = |(set, own): (usize, &Vec<String>)| {
                let values =
                    if own.len() > 4 { thinned(own, 2).join(" to ") } else { own.join(", ") };
                format!("{values} in {}", self.data.set_name(set))
            };
            sentences.push(format!(
                "They differ in {}: {}.",
                short_name(&name),
                values.iter().enumerate().map(describe).collect::<Vec<_>>().join("; ")
            ));
        }
        sentences.extend(
            (!partial.is_empty())
                .then(|| format!("Not every game has {}.", listed(&partial, "or"))),
        );
        if sentences.is_empty() {
            sentences.push("Their parameters take the same values.".into());
        }
        Ok(sentences)
    }
}

/// The rows whose value of `factor` is in every set that has any, so that like is compared with like.
fn shared_rows(factor: &Col, sets: &[Vec<Row>]) -> Vec<Row> {
    let values = |rows: &Vec<Row>| -> HashSet<u64> {
        rows.iter().map(|row| factor.at(*row).to_bits()).collect()
    };
    let having: Vec<&Vec<Row>> =
        sets.iter().filter(|rows| rows.iter().any(|row| !factor.at(*row).is_nan())).collect();
    let values: Vec<HashSet<u64>> = having.iter().copied().map(values).collect();
    let is_shared =
        |row: &Row| values.iter().all(|values| values.contains(&factor.at(*row).to_bits()));
    having.into_iter().flatten().copied().filter(is_shared).collect()
}

/// The columns of the parameters and the vars.
fn variables(data: &Dataset) -> Vec<String> {
    let is_variable =
        |name: &String| games::catalog().find(name).is_some() || name.starts_with("var_");
    data.stored_columns().into_iter().map(|column| column.name).filter(is_variable).collect()
}

pub fn is_size(column: &Col) -> bool {
    games::catalog().spec(&column.name).is_some_and(|spec| spec.extent.is_some())
}

/// Whether it makes no difference to a solo game.
fn needs_company(column: &Col) -> bool {
    games::catalog().spec(&column.name).is_some_and(|spec| spec.needs_company)
}

pub fn is_about_simulation(column: &Col) -> bool {
    games::catalog().spec(&column.name).is_some_and(|spec| spec.role == Role::Simulation)
}

/// Whether rows that agree in `basis` always agree in `column`.
pub fn follows_from(column: &Col, basis: &[Col], rows: &[Row]) -> bool {
    basis.iter().any(|known| known.name == column.name)
        || !column.varies_in(rows)
        || Groups::new(rows, basis).iter().all(|rows| !column.varies_in(rows))
}
