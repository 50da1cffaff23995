use skilldock_evals::estimate;
use skilldock_protocol::EvalVerdict::{self, Helps, Hurts, Inconclusive};

const TRIALS: u32 = 4000;

/// Draws a case's pass rates, with the skill and without.
type Rates = fn(&mut fastrand::Rng) -> (f64, f64);

/// The share of seeded evals, with one assertion a case, whose verdict is one of `wanted`.
fn share(cases: usize, runs: usize, rates: Rates, wanted: &[EvalVerdict]) -> f64 {
    let mut random = fastrand::Rng::with_seed(cases as u64);
    let mut difference = |_| {
        let (with, without) = rates(&mut random);
        (0..runs).map(|_| f64::from(random.f64() < with) - f64::from(random.f64() < without)).sum::<f64>() / runs as f64
    };
    let verdicts = (0..TRIALS).map(|_| estimate(&(0..cases).map(&mut difference).collect::<Vec<_>>()).verdict);
    verdicts.filter(|verdict| wanted.contains(verdict)).count() as f64 / f64::from(TRIALS)
}

#[test]
fn a_skill_with_no_effect_seldom_gets_a_verdict() {
    let worlds: [(&str, Rates); 4] = [
        ("even odds", |_| (0.5, 0.5)),
        ("easy cases", |_| (0.9, 0.9)),
        ("cases that differ", |random| [random.f64(); 2].into()),
        ("effects that cancel out", |random| (random.f64(), random.f64())),
    ];
    for ((name, rates), runs) in worlds.into_iter().flat_map(|world| [(world, 1), (world, 3)]) {
        let worst = (3..=50).map(|cases| share(cases, runs, rates, &[Helps, Hurts])).fold(0.0, f64::max);
        println!("{name}, {runs} runs a case: at most {:.1}% get a verdict", worst * 100.0);
        assert!(worst <= 0.06, "{name}: {worst}");
    }
}

#[test]
fn a_gain_of_thirty_points_is_found_with_enough_cases() {
    let rates: Rates = |random| Some(random.f64() * 0.7).map(|base| (base + 0.3, base)).unwrap();
    let powers = [3, 5, 10, 20, 30, 50].map(|cases| (cases, share(cases, 3, rates, &[Helps])));
    println!("power by cases, at 3 runs a case: {powers:?}");
    assert!(powers[3].1 > 0.8 && powers[5].1 > 0.99, "{powers:?}");
}

#[test]
fn a_few_cases_that_agree_claim_no_certainty() {
    let three = estimate(&[1.0; 3]);
    assert_eq!((three.verdict, three.interval, three.more_cases), (Inconclusive, [-1.0, 1.0], Some(2)));
    assert_eq!([estimate(&[1.0; 5]).verdict, estimate(&[-1.0; 5]).verdict], [Helps, Hurts]);
    // The squares are 1.5 + 2 × 0.25 + 0.5, and t is 2.571 at five degrees of freedom.
    let [low, _] = estimate(&[0.0, 0.0, 0.0, 1.0, 1.0, 1.0]).interval;
    assert!((low - (0.5 - 2.571 * (2.5_f64 / 30.0).sqrt())).abs() < 0.001, "{low}");
    assert_eq!((estimate(&[]).interval, estimate(&[0.0; 30]).more_cases), ([-1.0, 1.0], None));
}
