//! From each case's difference to an interval and a verdict.

use skilldock_protocol::EvalVerdict;

/// The squared deviations are raised as if this many more cases had shown no difference, and by a constant. So cases
/// that happen to agree never give a narrow interval, and fewer than five never give a verdict.
const DOUBTING_CASES: f64 = 2.0;
const LEAST_SQUARES: f64 = 0.5;
/// An interval that reaches no further than this from its middle settles the matter too.
const NARROW: f64 = 0.1;
const MAX_CASES: usize = 1000;

/// How much a skill changes the pass rate, and how sure that is.
#[derive(Debug, Clone, PartialEq)]
pub struct Estimate {
    pub difference: f64,
    /// At 95%.
    pub interval: [f64; 2],
    pub verdict: EvalVerdict,
    /// How many more cases like these would give a verdict or a narrow interval.
    pub more_cases: Option<usize>,
}

/// Estimates a skill's effect.
/// Takes one difference of pass rates for each case, since the runs of one case are not independent.
pub fn estimate(differences: &[f64]) -> Estimate {
    let count = differences.len();
    let mean = if count == 0 { 0.0 } else { differences.iter().sum::<f64>() / count as f64 };
    let variance = differences.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count.max(2) - 1) as f64;
    let reach_with = |cases: usize| {
        let (cases, freedom) = (cases as f64, cases as f64 - 1.0);
        let squares = variance * freedom + DOUBTING_CASES * mean * mean + LEAST_SQUARES;
        if freedom < 1.0 { 2.0 } else { t_quantile(freedom) * (squares / freedom / cases).sqrt() }
    };
    let reach = reach_with(count);
    let verdict = match mean.abs() > reach {
        true if mean > 0.0 => EvalVerdict::Helps,
        true => EvalVerdict::Hurts,
        false => EvalVerdict::Inconclusive,
    };
    let enough = (count..=MAX_CASES).find(|cases| reach_with(*cases) < mean.abs().max(NARROW));
    Estimate {
        difference: mean,
        interval: [(mean - reach).max(-1.0), (mean + reach).min(1.0)],
        verdict,
        more_cases: enough.map(|cases| cases - count).filter(|more| *more > 0 && count > 0),
    }
}

/// Student's t at 97.5%, by the Cornish-Fisher series. It is within 1% from two degrees of freedom on.
fn t_quantile(freedom: f64) -> f64 {
    [1.5895, 2.5558, 2.8225, 2.3723, 1.96].into_iter().fold(0.0, |sum, term| sum / freedom + term)
}
