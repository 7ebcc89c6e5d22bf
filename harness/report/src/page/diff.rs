//! The section of the HTML page that shows a diff.

use clforge_diff::{Comparison, Divergence, Findings, Output, Pair, Run, Verdict};
use maud::{Markup, html};

use super::markup::{command, facts};

fn badge(verdict: Verdict) -> Markup {
    let state = match verdict {
        Verdict::NotCompared => "skip",
        Verdict::Unexplained | Verdict::NotAllowed => "fail",
        _ => "pass",
    };
    html! { span .(state) { (verdict) } }
}

fn allowance(is_allowed: bool) -> Markup {
    html! { @if is_allowed { span .pass { "allowed" } } @else { span .fail { "not allowed" } } }
}

fn how_it_ran(run: &Run) -> String {
    match (&run.skipped, &run.builtins) {
        (Some(reason), _) => format!("skipped: {reason}"),
        (_, Some(builtins)) => format!("{}, with {builtins}", run.evidence),
        _ => run.evidence.to_string(),
    }
}

pub(super) fn section(findings: &Findings) -> Markup {
    html! {
        section #diff {
            h2 { "Differences in " (findings.file) }
            (command(&findings.replay))
            @if findings.same_launches > 0 { p { "Launches with the same bits: " (findings.same_launches) } }
            @for comparison in &findings.comparisons {
                h3 { (comparison.name) " " (badge(comparison.verdict)) }
                (facts(comparison.runs.iter().map(|run| (run.device.as_str(), how_it_ran(run)))))
                @for cause in &comparison.causes { p { (allowance(cause.allowed)) " " (cause) } }
                @for note in &comparison.notes { p .skip { (note) } }
                @for each in &comparison.pairs { (pair(comparison, each)) }
            }
        }
    }
}

fn pictures(comparison: &Comparison, pair: &Pair, output: &Output) -> Markup {
    let of_device = |device: &String| {
        let run = comparison.runs.iter().find(|run| run.device == *device)?;
        Some((
            device.clone(),
            &run.pictures.iter().find(|picture| picture.argument == output.argument)?.png,
        ))
    };
    let difference = output
        .picture
        .iter()
        .map(|png| ("Black where they agree, yellow where they differ most".into(), png));
    html! {
        div .pictures { @for (caption, png) in pair.devices.iter().filter_map(of_device).chain(difference) {
            figure { img src={ "data:image/png;base64," (png) } alt=(caption); figcaption { (caption) } }
        } }
    }
}

fn pair(comparison: &Comparison, pair: &Pair) -> Markup {
    let details = |divergence: &Divergence| facts(divergence.details(&pair.devices));
    html! {
        article {
            h4 { (pair.devices[0]) " and " (pair.devices[1]) " " (badge(pair.verdict)) }
            @for output in &pair.outputs { p { (output) } (pictures(comparison, pair, output)) }
            @if let Some(first) = &pair.first {
                p { "First to diverge: " strong { (first.operation) } " at " code { (first.place) } }
                (details(first))
            }
            @for step in &pair.steps {
                details open[!step.worst.allowed] {
                    summary {
                        (allowance(step.worst.allowed)) " " strong { (step.worst.operation) } " at " code { (step.worst.place) }
                        " differs in " (step.differing) " of " (step.calls) " calls"
                    }
                    (details(&step.worst))
                    @if let Some(case) = &step.case { p { "A small case, " code { (case.path.display()) } ":" } pre { (case.text) } }
                }
            }
            @if let Some(account) = pair.account() { p { (account) } }
            @for suspect in &pair.suspects { p { "Suspect: " (suspect) } }
        }
    }
}
