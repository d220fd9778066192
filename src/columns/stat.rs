//! The statistics that every job has. One table gives each its name, type, unit, label and value.

use strum::{EnumString, IntoStaticStr, VariantArray};

use super::{Label, Origin};
use crate::base::datum::{Datum, DatumType};
use crate::engine::distribution::Statistics;
use crate::engine::tally::Tally;

struct Definition {
    kind: DatumType,
    unit: Unit,
    noun: &'static str,
    getter: Getter,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Unitless,
    Rounds,
    Turns,
    StandardErrors,
}

enum Getter {
    /// The second field is the simulated statistic that estimates this one. `min` has none,
    /// because the shortest simulated game does not estimate the shortest possible one.
    Exact(fn(&Statistics) -> Datum, Option<Stat>),
    /// Called only if the job has simulated games.
    Simulated(fn(&Statistics, &Tally) -> Datum),
}

macro_rules! statistics {
    ($($name:ident: $kind:ident, $unit:ident, $noun:literal, $getter:expr;)*) => {
        /// A statistic, in column order. Its column has the variant's name in snake case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
        #[strum(serialize_all = "snake_case")]
        pub enum Stat {
            $($name),*
        }

        const DEFINITIONS: &[Definition] = {
            use Getter::{Exact, Simulated};
            &[$(Definition { kind: DatumType::$kind, unit: Unit::$unit, noun: $noun, getter: $getter }),*]
        };
    };
}

statistics! {
    PFinish: Real, Unitless, "Probability that the game ends", Exact(|s| s.p_finish.into(), None);
    Mean: Real, Rounds, "Expected length", Exact(|s| s.mean.into(), Some(Stat::SimMean));
    Sd: Real, Rounds, "Standard deviation", Exact(|s| s.sd.into(), Some(Stat::SimSd));
    Skewness: Real, Unitless, "Skewness of the length", Exact(|s| s.skewness.into(), None);
    Min: Integer, Rounds, "Shortest possible game", Exact(|s| s.min.into(), None);
    PMin: Real, Unitless, "Probability of the shortest game", Exact(|s| s.p_min.into(), None);
    Mode: Real, Rounds, "Most likely length", Exact(|s| s.mode.into(), None);
    Q25: Real, Rounds, "Lower quartile", Exact(|s| s.quantiles[0].into(), Some(Stat::SimQ25));
    Median: Real, Rounds, "Median length",
        Exact(|s| s.quantiles[1].into(), Some(Stat::SimMedian));
    Q75: Real, Rounds, "Upper quartile", Exact(|s| s.quantiles[2].into(), Some(Stat::SimQ75));
    Q90: Real, Rounds, "90th percentile", Exact(|s| s.quantiles[3].into(), Some(Stat::SimQ90));
    Q99: Real, Rounds, "99th percentile", Exact(|s| s.quantiles[4].into(), Some(Stat::SimQ99));
    MeanTurns: Real, Turns, "Expected turns of all players",
        Exact(|s| s.mean_turns.into(), None);
    PWin: List, Unitless, "Probability of finishing first",
        Exact(|s| s.p_win.as_deref().map_or(Datum::Null, |p| Datum::List(p.into())), Some(Stat::SimWin));
    PFirst: Real, Unitless, "First seat's win probability",
        Exact(|s| s.p_win.as_ref().map(|p| p[0]).into(), Some(Stat::SimWin));
    SimMean: Real, Rounds, "Simulated mean length", Simulated(|_, t| t.mean().into());
    SimSe: Real, Rounds, "Standard error of the mean",
        Simulated(|_, t| t.sd().map(|sd| sd / (t.games() as f64).sqrt()).into());
    SimSd: Real, Rounds, "Simulated standard deviation", Simulated(|_, t| t.sd().into());
    SimMin: Integer, Rounds, "Shortest simulated game", Simulated(|_, t| t.percentile(0).into());
    SimQ25: Integer, Rounds, "Simulated lower quartile",
        Simulated(|_, t| t.percentile(25).into());
    SimMedian: Integer, Rounds, "Simulated median", Simulated(|_, t| t.percentile(50).into());
    SimQ75: Integer, Rounds, "Simulated upper quartile",
        Simulated(|_, t| t.percentile(75).into());
    SimQ90: Integer, Rounds, "Simulated 90th percentile",
        Simulated(|_, t| t.percentile(90).into());
    SimQ99: Integer, Rounds, "Simulated 99th percentile",
        Simulated(|_, t| t.percentile(99).into());
    SimMax: Integer, Rounds, "Longest simulated game",
        Simulated(|_, t| t.percentile(100).into());
    SimWin: List, Unitless, "Fraction of games finished first",
        Simulated(|_, t| Datum::List(t.wins.iter().map(|wins| *wins as f64 / t.games() as f64).collect()));
    SimUnfinished: Integer, Unitless, "Unfinished games", Simulated(|_, t| t.unfinished.into());
    Z: Real, StandardErrors, "Simulated minus exact mean", Simulated(|s, t| z_score(s, t).into());
}

/// (simulated mean − exact mean) / (exact sd / √games).
fn z_score(exact: &Statistics, tally: &Tally) -> Option<f64> {
    let z = (tally.mean()? - exact.mean?) / (exact.sd? / (tally.games() as f64).sqrt());
    z.is_finite().then_some(z)
}

impl Stat {
    fn definition(self) -> &'static Definition {
        &DEFINITIONS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn datum_type(self) -> DatumType {
        self.definition().kind
    }

    pub fn origin(self) -> Origin {
        match self.definition().getter {
            Getter::Exact(..) => Origin::Exact,
            Getter::Simulated(_) => Origin::Simulated,
        }
    }

    /// The simulated statistic that estimates this one.
    pub fn simulated_counterpart(self) -> Option<Self> {
        match self.definition().getter {
            Getter::Exact(_, counterpart) => counterpart,
            Getter::Simulated(_) => None,
        }
    }

    /// Whether it is measured in rounds or turns.
    pub fn is_length(self) -> bool {
        matches!(self.definition().unit, Unit::Rounds | Unit::Turns)
    }

    pub(super) fn label(self) -> Label {
        let unit = match self.definition().unit {
            Unit::Rounds => Some("rounds"),
            Unit::StandardErrors => Some("standard errors"),
            // The noun of a statistic in turns already names the unit.
            Unit::Unitless | Unit::Turns => None,
        };
        Label::new(self.definition().noun, unit)
    }

    pub fn value(self, exact: &Statistics, tally: &Tally) -> Datum {
        match self.definition().getter {
            Getter::Exact(get, _) => get(exact),
            Getter::Simulated(_) if tally.lengths.is_empty() && tally.unfinished == 0 => {
                Datum::Null
            }
            Getter::Simulated(get) => get(exact, tally),
        }
    }
}
