//! The sections of the HTML page that show a check.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use clforge_catalog::Family;
use clforge_check::values::show_ulps;
use clforge_check::{Failure, Outcome, Report};
use maud::{Markup, html};

use super::markup::{command, facts};
use crate::plot;

/// The name of the table row for an overload. All widths of a conversion, a load or a store share one row.
fn row_name(builtin: &str) -> String {
    let name = builtin.split('(').next().unwrap_or_default();
    let has_width = ["convert_", "vload", "vstore"].iter().any(|start| name.starts_with(start));
    name.replace(|letter: char| has_width && letter.is_ascii_digit(), "")
}

pub(super) fn filters(report: &Report) -> Markup {
    let families: BTreeSet<_> = report.outcomes.iter().map(|outcome| outcome.family).collect();
    html! {
        form #filters {
            input name="builtin" type="search" placeholder="Builtin" aria-label="Builtin";
            select name="family" aria-label="Family" {
                option value="" { "Every family" }
                @for family in families { option { (family.name()) } }
            }
            select name="device" aria-label="Device" {
                option value="" { "Every device" }
                @for (index, device) in report.devices.iter().enumerate() { option value=(index) { (device.name) } }
            }
            label { input name="failing" type="checkbox"; " Failing only" }
        }
    }
}

/// The lookup tables that the page's sections share.
struct Index<'a> {
    report: &'a Report,
    groups: Vec<Vec<&'a Failure>>,
    /// The indices into `groups` of the failures in each cell, which is a row's name and a device.
    by_cell: HashMap<(String, &'a str), Vec<usize>>,
    families: HashMap<&'a str, Family>,
}

impl Index<'_> {
    fn device(&self, name: &str) -> usize {
        self.report.devices.iter().position(|device| device.name == name).unwrap_or(0)
    }

    /// The indices of the devices that a row fails on, separated by spaces as `page.js` expects.
    fn failing(&self, row: &str) -> String {
        let devices = self.report.devices.iter().enumerate();
        let failing =
            devices.filter(|(_, device)| self.by_cell.contains_key(&(row.into(), &device.name)));
        failing.map(|(index, _)| index.to_string()).collect::<Vec<_>>().join(" ")
    }
}

pub(super) fn sections(report: &Report) -> Markup {
    let mut groups = Failure::grouped(report.new_failures());
    groups
        .extend(Failure::grouped(report.failures.iter().filter(|failure| failure.known.is_some())));
    let mut by_cell = HashMap::<_, Vec<_>>::new();
    for (index, group) in groups.iter().enumerate() {
        by_cell
            .entry((row_name(&group[0].builtin), group[0].device.as_str()))
            .or_default()
            .push(index);
    }
    let families =
        report.outcomes.iter().map(|outcome| (outcome.builtin.as_str(), outcome.family)).collect();
    let index = Index { report, groups, by_cell, families };
    html! { (matrix(&index)) (failures(&index)) (errors(&index)) }
}

fn cell(index: &Index, row: &str, device: &str, outcomes: &[&Outcome]) -> Markup {
    let ran: HashSet<_> =
        outcomes.iter().filter(|each| each.skipped.is_none()).map(|each| &each.builtin).collect();
    let worst =
        outcomes.iter().filter_map(|each| Some(each.worst_ulp.as_ref()?.error)).reduce(f64::max);
    let groups = index.by_cell.get(&(row.into(), device)).map_or(&[][..], Vec::as_slice);
    let failing: HashSet<_> =
        groups.iter().flat_map(|&group| &index.groups[group]).map(|each| &each.builtin).collect();
    let skipped = outcomes.iter().find_map(|each| each.skipped.as_ref());
    let state = match groups.first() {
        Some(&group) if index.groups[group][0].known.is_some() => "known",
        Some(_) => "fail",
        None if ran.is_empty() => "skip",
        None => "pass",
    };
    html! {
        td .(state) data-device=(index.device(device)) title=[skipped] {
            @match groups.first() {
                Some(group) => a href={ "#failure-" (group) } { (failing.len()) " of " (ran.len()) @if state == "known" { " known" } @else { " fail" } },
                None if ran.is_empty() => { @if skipped.is_some() { "skipped" } @else { "not run" } },
                None => { (ran.len()) " pass" @if skipped.is_some() { ", some skipped" } },
            }
            @if let Some(worst) = worst { small { (show_ulps(worst)) " ULP" } }
        }
    }
}

fn matrix(index: &Index) -> Markup {
    let report = index.report;
    let mut rows = BTreeMap::<_, HashMap<&str, Vec<_>>>::new();
    for outcome in &report.outcomes {
        rows.entry((outcome.family, row_name(&outcome.builtin)))
            .or_default()
            .entry(&outcome.device)
            .or_default()
            .push(outcome);
    }
    let text = report.to_string();
    html! {
        section #matrix {
            h2 { "Builtins" }
            p {
                strong { (text.lines().last().unwrap_or_default()) } ". "
                @if let Some(library) = &report.library { "The library is " code { (library) } ". " }
                @if report.flush_to_zero { "Flush-to-zero was on. " }
                @if report.correctly_rounded { "The math builtins were held to correct rounding. " }
                "Seed " (report.seed) ", " (report.samples) " samples. A cell counts overloads, and has their worst error."
            }
            details { summary { "Whose code ran" } (facts(report.devices.iter().filter_map(|device| Some((device.name.as_str(), device.code.clone()?))))) }
            @for entry in &report.now_passing { p .pass { "Now passes: the known failure " (entry) } }
            @for device in &report.devices { @if let Some(reason) = &device.reason { p .skip { "Skipped " (device.name) ": " (reason) } } }
            @if !report.skipped.is_empty() {
                details { summary { (report.skipped.len()) " overloads did not run" } (facts(report.skipped.iter().map(|skip| (skip.builtin.as_str(), skip.reason.clone())))) }
            }
            div .scroll { table {
                thead { tr {
                    th { "builtin" } th { "family" }
                    @for (number, device) in report.devices.iter().enumerate() { th data-device=(number) { (device.name) small { (device.evidence) } } }
                } }
                tbody { @for ((family, name), cells) in &rows {
                    tr data-name=(name) data-family=(family.name()) data-failing=(index.failing(name)) {
                        th { (name) } td { (family.name()) }
                        @for device in &report.devices { (cell(index, name, &device.name, cells.get(device.name.as_str()).map_or(&[], Vec::as_slice))) }
                    }
                } }
            } }
        }
    }
}

fn failures(index: &Index) -> Markup {
    let one = |number: usize, group: &[&Failure]| {
        let Failure {
            builtin,
            device,
            kind,
            problem,
            known,
            grown,
            input,
            got,
            expected,
            replay,
            ..
        } = group[0];
        let others: BTreeSet<_> = group
            .iter()
            .map(|each| each.builtin.as_str())
            .filter(|other| other != builtin)
            .collect();
        let others = (!others.is_empty()).then(|| Vec::from_iter(others).join(", "));
        let lines = [
            ("problem", &Some(problem.clone())),
            ("input", input),
            ("got", got),
            ("expected", expected),
            ("known as", known),
            ("known, but", grown),
            ("likewise", &others),
        ];
        let (family, device_number) = (
            index.families.get(builtin.as_str()).map(|family| family.name()),
            index.device(device),
        );
        html! {
            article id={ "failure-" (number) } data-name=(row_name(builtin)) data-family=[family] data-device=(device_number) data-failing=(device_number) {
                h3 { span .(if known.is_some() { "known" } else { "fail" }) { (kind) } " " (builtin) " on " (device) }
                (facts(lines.into_iter().filter_map(|(label, text)| Some((label, text.clone()?)))))
                (command(replay))
            }
        }
    };
    html! {
        section #failures {
            h2 { "Failures" }
            @if index.groups.is_empty() && index.report.missing.is_empty() { p { "There are none." } }
            @for missing in &index.report.missing { p .fail { (missing) } }
            @for (number, group) in index.groups.iter().enumerate() { (one(number, group)) }
        }
    }
}

/// A plot of each test's errors, with its worst input on each device. Devices with the same worst case share a line.
fn errors(index: &Index) -> Markup {
    let report = index.report;
    let plotted: HashSet<_> = report.profiles.iter().map(|profile| &profile.test).collect();
    let mut tests = BTreeMap::<_, BTreeMap<usize, (&Outcome, _, _)>>::new();
    for outcome in report.outcomes.iter().filter(|outcome| !outcome.test.contains(" by ")) {
        let by_ulps = outcome.worst_ulp.as_ref().map(|worst| (worst, "ULP"));
        let Some((worst, unit)) =
            by_ulps.or(outcome.worst_share.as_ref().map(|worst| (worst, "of the bound")))
        else {
            continue;
        };
        let line = tests
            .entry((outcome.family, &outcome.test))
            .or_default()
            .entry(index.device(&outcome.device))
            .or_insert((outcome, worst, unit));
        if worst.error > line.1.error {
            *line = (outcome, worst, unit);
        }
    }
    html! {
        section #errors {
            h2 { "Errors" }
            p { "Each dot is the largest error in a stretch of inputs. Below each plot is the worst input, with the command that runs it again." }
            div .plots { @for ((family, test), by_device) in tests {
                @let lines = Vec::from_iter(by_device.into_values());
                @let name = row_name(&lines[0].0.builtin);
                figure data-name=(name) data-family=(family.name()) data-failing=(index.failing(&name)) {
                    @if plotted.contains(test) { (plot::of(report, test)) } @else { h3 { (test) } }
                    figcaption { @for alike in lines.chunk_by(|a, b| a.1 == b.1) {
                        @let (outcome, worst, unit) = alike[0];
                        p {
                            strong { (show_ulps(worst.error)) " " (unit) } " on "
                            (alike.iter().map(|line| line.0.device.as_str()).collect::<Vec<_>>().join(", ")) " at " code { (worst.input) }
                            (command(&report.replay(outcome)))
                        }
                    } }
                }
            } }
        }
    }
}
