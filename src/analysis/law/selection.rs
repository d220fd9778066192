//! Selects the best built-in form by the Bayesian information criterion (BIC), and decides by an
//! equivalence test whether its growth rate can be reported.

use libm::log;
use strum::VariantArray;

use super::fit::{Fit, Observation};
use super::form::{Growth, LawForm, Perturbation};
use super::validation::{Sample, ValidatedFit};
use crate::analysis::distributions::ALPHA;

/// A BIC this far above the minimum is very strong evidence against a form (Kass and Raftery,
/// 1995).
const BIC_WINDOW: f64 = 10.0;

/// On exact data the residuals are smooth, not independent noise. A constant then needs a t
/// statistic this large, or a transient at small x would be mistaken for a faster growth rate.
const MIN_T_IF_EXACT: f64 = 10.0;

/// On noisy data, an exponent this close to 0, 1 or 2 is not distinguished from that integer.
const MIN_EXPONENT_GAP: f64 = 0.03;

/// An exponential is indistinguishable from a polynomial until it has changed by this factor.
const MIN_EXPONENTIAL_FACTOR: f64 = 5.0;

/// Over a shorter range of x than this factor, any smooth function is nearly a polynomial.
const MIN_RANGE_FACTOR: f64 = 2.5;

pub struct Candidate {
    pub form: LawForm,
    pub validated: ValidatedFit,
    /// Whether the form is not degenerate, fits precise data adequately, and is within
    /// [`BIC_WINDOW`].
    is_contender: bool,
}

/// All the forms, fitted to one series.
pub struct Selection {
    pub candidates: Vec<Candidate>,
    /// The index of the best form. `None` if no form fits or the data are too noisy.
    best: Option<usize>,
    /// Whether the growth rate of the best form can be reported.
    pub is_growth_established: bool,
}

impl Selection {
    pub fn of(sample: &Sample) -> Self {
        let fit = |form: LawForm, observations: &[Observation]| {
            let start = form.initial_guess(observations, sample.transform);
            let model = |constants: &[f64], at: &Observation| form.evaluate(constants, at.x);
            let has_residual_df = observations.len() > start.len();
            has_residual_df.then(|| Fit::new(&model, &start, observations, sample.transform))?
        };
        let skipped = sample.choose_skipped(|observations| {
            LawForm::VARIANTS.iter().any(|form| {
                let model = |constants: &[f64], at: &Observation| form.evaluate(constants, at.x);
                fit(*form, observations)
                    .is_some_and(|it| sample.fits_closely(&model, &it, observations))
            })
        });
        let mut candidates: Vec<Candidate> = Vec::new();
        for &form in LawForm::VARIANTS {
            let model = |constants: &[f64], at: &Observation| form.evaluate(constants, at.x);
            if let Some(validated) = sample.fit_and_validate(&model, |it| fit(form, it), skipped) {
                let is_contender = is_nondegenerate(form, &validated.fit, sample.is_exact());
                candidates.push(Candidate { form, validated, is_contender });
            }
        }
        let distinct = candidates.iter().filter(|it| it.is_contender);
        let min_bic = distinct.map(|it| it.validated.fit.bic).fold(f64::INFINITY, f64::min);
        for candidate in &mut candidates {
            let ValidatedFit { fit, is_adequate: is_descriptive, .. } = &candidate.validated;
            candidate.is_contender &=
                fit.bic <= min_bic + BIC_WINDOW && *is_descriptive && sample.is_precise();
        }
        let mut selection = Self { candidates, best: None, is_growth_established: false };
        let best = selection
            .finalists()
            .min_by(|a, b| a.validated.fit.bic.total_cmp(&b.validated.fit.bic));
        if let Some(form) = best.map(|it| it.form) {
            selection.choose(form, sample);
        }
        selection
    }

    /// The contenders that passed their test, or all of them if none did.
    fn finalists(&self) -> impl Iterator<Item = &Candidate> {
        let contenders = || self.candidates.iter().filter(|it| it.is_contender);
        let has_any_passed = contenders().any(|it| it.validated.has_passed());
        contenders().filter(move |it| it.validated.has_passed() || !has_any_passed)
    }

    fn choose(&mut self, form: LawForm, sample: &Sample) {
        self.best = self.candidates.iter().position(|it| it.form == form);
        self.is_growth_established =
            self.best().is_some_and(|it| it.validated.has_passed() && it.is_monotonic())
                && self.rival_growths().is_empty()
                && self.finalists().any(|it| it.passes_equivalence_test(sample));
    }

    /// Among the forms that are finalists in every series, chooses the lowest total BIC for all.
    pub fn choose_common_form(series: &mut [(&mut Self, &Sample)]) {
        let total_bic = |form: &LawForm| -> Option<f64> {
            let bic_of = |selection: &Self| {
                Some(selection.finalists().find(|it| it.form == *form)?.validated.fit.bic)
            };
            series.iter().map(|(selection, _)| bic_of(selection)).sum()
        };
        let shared = LawForm::VARIANTS.iter().filter_map(|form| Some((*form, total_bic(form)?)));
        if let Some((form, _)) = shared.min_by(|a, b| a.1.total_cmp(&b.1)) {
            for (selection, sample) in
                series.iter_mut().filter(|it| it.0.best().is_some_and(|best| best.form != form))
            {
                selection.choose(form, sample);
            }
        }
    }

    pub fn best(&self) -> Option<&Candidate> {
        self.best.map(|index| &self.candidates[index])
    }

    /// The growth rates, other than the best form's, of the contenders that also passed their test.
    pub fn rival_growths(&self) -> Vec<Growth> {
        let best_growth = self.best().map(|best| best.form.growth());
        let passed = self.finalists().filter(|it| it.validated.has_passed());
        let mut rival_growths: Vec<Growth> =
            passed.map(|it| it.form.growth()).filter(|it| Some(*it) != best_growth).collect();
        rival_growths.dedup();
        rival_growths
    }

    /// The candidate's growth rate, if it can be reported.
    pub fn growth_of(&self, candidate: &Candidate) -> Option<Growth> {
        let is_finalist = candidate.is_contender && candidate.validated.has_passed();
        (self.is_growth_established && is_finalist).then(|| candidate.form.growth())
    }
}

impl Candidate {
    fn leading_constant(&self) -> f64 {
        self.validated.fit.constants[self.form.constants().len() - 1]
    }

    pub fn is_decreasing(&self) -> bool {
        self.form != LawForm::Constant && self.leading_constant() < 0.0
    }

    /// Whether the fit has the growth rate of its form, and neither levels off nor changes
    /// direction.
    pub fn is_monotonic(&self) -> bool {
        match self.form {
            LawForm::OffsetPower => self.validated.fit.constants[1] > 0.0 && !self.is_decreasing(),
            LawForm::Linearithmic | LawForm::Quadratic => !self.is_decreasing(),
            _ => true,
        }
    }

    /// An equivalence test of the growth rate, by two one-sided tests (Schuirmann, 1987).
    ///
    /// The true function may be none of the forms and still be predicted well by one. So the form
    /// is refitted to all values, including held-out ones, with a free [`Perturbation`] θ. θ must
    /// not be significant, and its 90% interval must exclude the nearest other growth rate, which
    /// differs by a factor of log x.
    fn passes_equivalence_test(&self, sample: &Sample) -> bool {
        let observations: Vec<Observation> =
            [&sample.swept[self.validated.skipped..], &sample.checks].concat();
        if self.form == LawForm::Constant
            && observations.iter().all(|it| it.is_exact() && it.value == observations[0].value)
        {
            return true;
        }
        let (first, last) = (observations[0].x, observations[observations.len() - 1].x);
        let (count, form) = (self.form.constants().len(), self.form);
        let model = |constants: &[f64], at: &Observation| {
            let perturbation =
                Perturbation { theta: constants[count], log_ratio: log(2.0 * at.x / last) };
            form.evaluate_perturbed(constants, at.x, perturbation)
        };
        let start: Vec<f64> = [&self.validated.fit.constants[..], &[0.0]].concat();
        let fit = Fit::new(&model, &start, &observations, sample.transform);
        let Some((fit, error)) =
            fit.as_ref().and_then(|fit| Some((fit, fit.standard_error(count)?)))
        else {
            return false;
        };
        // A θ below `negligible` may be a transient at small x. The nearest other growth rate has a
        // θ above `margin`, which is narrowest where a form of the same family is close.
        let (negligible, margin): (f64, f64) = match form {
            LawForm::Constant => (0.002, 0.015),
            LawForm::Power | LawForm::OffsetPower => (0.001, 0.02),
            LawForm::Quadratic | LawForm::Linearithmic => (0.02, 0.15),
            LawForm::PureQuadratic => (0.02, 0.12),
            _ => (0.02, 0.08),
        };
        let is_exponential =
            matches!(form.growth(), Growth::Exponential | Growth::ExponentialInSquare);
        let [low, high] = [first, last].map(|x| form.evaluate(&self.validated.fit.constants, x));
        let has_range = if is_exponential {
            log(high / low).abs() >= log(MIN_EXPONENTIAL_FACTOR)
        } else {
            last >= MIN_RANGE_FACTOR * first
        };
        let is_perfect =
            sample.is_exact() && fit.has_no_scatter() && self.validated.fit.has_no_scatter();
        let theta = fit.constants[count].abs();
        let (noise_bound, margin) = if sample.is_exact() {
            (0.0, 2.5 * negligible)
        } else {
            (fit.critical_value(ALPHA) * error, margin)
        };
        theta <= negligible.max(noise_bound)
            && theta + fit.critical_value(0.1) * error <= margin
            && (has_range || is_perfect)
    }
}

/// A Wald test of whether the leading constant differs from each value at which the form reduces to
/// a simpler one.
fn is_nondegenerate(form: LawForm, fit: &Fit, is_exact: bool) -> bool {
    let index = form.constants().len() - 1;
    let degenerate: &[f64] = match form.growth() {
        Growth::Constant => return true,
        Growth::Power => &[0.0, 1.0, 2.0],
        _ => &[0.0],
    };
    let t = fit.critical_value(ALPHA).max(if is_exact { MIN_T_IF_EXACT } else { 0.0 });
    // The exponent is not identifiable if its term's coefficient is 0.
    let has_no_term =
        || fit.standard_error(1).is_none_or(|error| fit.constants[1].abs() <= 1e-3 * error);
    if form == LawForm::OffsetPower && has_no_term() {
        return false;
    }
    let min_gap = if form.growth() == Growth::Power && !is_exact { MIN_EXPONENT_GAP } else { 0.0 };
    fit.standard_error(index).is_some_and(|error| {
        degenerate.iter().all(|value| (fit.constants[index] - value).abs() > min_gap.max(t * error))
    })
}
