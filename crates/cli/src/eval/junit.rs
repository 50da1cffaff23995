//! An eval as JUnit XML. Only the verdict can fail, since a single case is too noisy to break a build.

use skilldock_protocol::{Eval, EvalVerdict};
use skilldock_viewmodel::evals::{trigger_sentence, verdict_sentence};

use crate::output::plain;

/// A test case: its name, its element if it did not simply pass, and its text.
type Test = (String, Option<&'static str>, String);

fn escaped(text: &str) -> String {
    let legal = plain(text).replace(['\u{fffe}', '\u{ffff}'], "");
    legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn document(eval: &Eval) -> String {
    let mut suites = String::new();
    for result in &eval.results {
        let ending = match result.verdict {
            _ if result.cases.is_empty() => Some("error"),
            EvalVerdict::Hurts => Some("failure"),
            EvalVerdict::Inconclusive => Some("skipped"),
            EvalVerdict::Helps => None,
        };
        let (arm, baseline) = (result.arm.label(), result.baseline.label());
        let cases = result.cases.iter().map(|case| {
            let rates =
                format!("{arm}: {:.0}%. {baseline}: {:.0}%.", case.pass_rate * 100.0, case.baseline_pass_rate * 100.0);
            (format!("case {}", case.id), None, rates)
        });
        let left_out = result
            .left_out
            .iter()
            .map(|id| (format!("case {id}"), Some("skipped"), "An error left it ungraded.".to_owned()));
        let verdict = [verdict_sentence(result)].into_iter().chain(eval.halt.clone()).collect::<Vec<_>>().join(" ");
        let tests: Vec<Test> =
            [("verdict".to_owned(), ending, verdict)].into_iter().chain(cases).chain(left_out).collect();
        suites += &suite(&format!("{} on {} ({arm} against {baseline})", eval.plan.skill, result.model), &tests);
    }
    for result in &eval.triggers {
        let ending =
            (result.hits + result.misses + result.false_alarms + result.rightly_silent == 0).then_some("error");
        suites += &suite(
            &format!("{} on {}", eval.plan.skill, result.model),
            &[("triggering".to_owned(), ending, trigger_sentence(result))],
        );
    }
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n{suites}</testsuites>\n")
}

fn suite(name: &str, tests: &[Test]) -> String {
    let (name, total) = (escaped(name), tests.len());
    let [failures, errors, skipped] =
        ["failure", "error", "skipped"].map(|it| tests.iter().filter(|test| test.1 == Some(it)).count());
    let mut xml = format!(
        "  <testsuite name=\"{name}\" tests=\"{total}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\">\n"
    );
    for (test, ending, text) in tests {
        let (test, text) = (escaped(test), escaped(text));
        let ending = ending.map(|element| format!("<{element} message=\"{text}\"/>")).unwrap_or_default();
        xml += &format!(
            "    <testcase classname=\"{name}\" name=\"{test}\">{ending}<system-out>{text}</system-out></testcase>\n"
        );
    }
    xml + "  </testsuite>\n"
}
