//! Renders reports as one self-contained HTML page. maud escapes all interpolated text.

mod check;
mod diff;
mod markup;
mod sanitize;

use clforge_check::values::show_ulps;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::contents::Contents;
use crate::index::Index;
use crate::speeds::{SpeedComparison, Speeds};

/// The page's Content Security Policy, which forbids fetching any resource.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub(super) fn of(contents: &Contents) -> String {
    let Contents { check, diff, sanitized, speeds } = contents;
    let parts = [
        (
            check.is_some(),
            &[("matrix", "Builtins"), ("failures", "Failures"), ("errors", "Errors")][..],
        ),
        (speeds.is_some(), &[("speed", "Speed")]),
        (diff.is_some(), &[("diff", "Differences")]),
        (sanitized.is_some(), &[("sanitize", "Kernel errors")]),
    ];
    let body = html! {
        header {
            h1 { "clforge report" }
            nav { @for (id, name) in parts.iter().filter(|(has, _)| *has).flat_map(|(_, links)| *links) { a href={ "#" (id) } { (name) } } }
            @if let Some(report) = check { (check::filters(report)) }
        }
        main {
            @if let Some(report) = check { (check::sections(report)) }
            @if let Some(speeds) = speeds { (speed(speeds)) }
            @if let Some(findings) = diff { (diff::section(findings)) }
            @if let Some(report) = sanitized { (sanitize::section(report)) }
        }
        script type="module" { (PreEscaped(include_str!("page.js"))) }
    };
    document("clforge report", &body)
}

pub(super) fn of_index(index: &Index) -> String {
    let body = html! {
        header { h1 { "clforge reports" } }
        main { table {
            thead { tr { th { "report" } th { "verdict" } th { "summary" } } }
            tbody { @for entry in &index.reports { tr {
                th { a href={ (utf8_percent_encode(&entry.name, NON_ALPHANUMERIC)) "/index.html" } { (entry.name) } }
                td .(entry.verdict()) { (entry.verdict()) }
                td { (entry.summaries.join("; ")) }
            } } }
        } }
    };
    document("clforge reports", &body)
}

fn document(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

fn speed(speeds: &Speeds) -> Markup {
    let comparisons: Vec<_> = speeds.comparisons().collect();
    let mut peers: Vec<_> =
        comparisons.iter().flat_map(|race| &race.peers).map(|(name, _)| *name).collect();
    peers.sort_unstable();
    peers.dedup();
    html! {
        section #speed {
            h2 { "Speed on " (speeds.device) }
            p { "Nanoseconds for each call, and each side's worst error among the timed results. Over 1×, clforge is faster." }
            table {
                thead { tr {
                    th { "builtin" } th { "kernel" } th { "clforge" } th { "ULP" }
                    @for peer in &peers { th { (peer) } th { "ULP" } th { "speed-up" } }
                } }
                tbody { @for SpeedComparison { builtin, kernel, ours, peers: theirs } in &comparisons {
                    tr data-name=(builtin) data-family="math fast-math" {
                        th { (builtin) } td { (kernel) } td .number { (format!("{:.4}", ours.ns)) } td .number { (ours.worst_ulp.map(show_ulps).unwrap_or_default()) }
                        @for peer in &peers {
                            @if let Some((_, timing)) = theirs.iter().find(|(name, _)| name == peer) {
                                td .number { (format!("{:.4}", timing.ns)) }
                                td .number { (timing.worst_ulp.map(show_ulps).unwrap_or_default()) }
                                td .number .(if timing.ns >= ours.ns { "pass" } else { "known" }) { (format!("{:.2}×", timing.ns / ours.ns)) }
                            } @else { td colspan="3" {} }
                        }
                    }
                } }
            }
        }
    }
}
