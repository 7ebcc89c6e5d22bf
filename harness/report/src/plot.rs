//! A plot of a builtin's error against its first argument, in SVG.

use clforge_check::{Profile, Report};
use maud::{Markup, html};

const WIDTH: f64 = 560.0;
/// The left edge of the plotting area. The other three edges follow.
const LEFT: f64 = 46.0;
const RIGHT: f64 = WIDTH - 18.0;
const TOP: f64 = 30.0;
const BOTTOM: f64 = 200.0;
/// The largest error that is plotted. Larger errors are clamped to it.
const LARGEST: f64 = 1e6;
/// Okabe and Ito's colours, which people with any kind of colour blindness can tell apart.
const COLORS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000"];

/// Maps values to coordinates along one axis of the plot.
struct Axis<F> {
    scale: F,
    ends: [f64; 2],
    span: [f64; 2],
}

impl<F: Fn(f64) -> f64> Axis<F> {
    fn at(&self, value: f64) -> f64 {
        let [low, high] = self.ends.map(&self.scale);
        let share = ((self.scale)(value) - low) / (high - low).max(f64::MIN_POSITIVE);
        (10.0 * (self.span[0] + share.clamp(0.0, 1.0) * (self.span[1] - self.span[0]))).round()
            / 10.0
    }

    /// The position and the label of each candidate tick that is in range, and at least `room` away from earlier ticks.
    fn ticks(&self, candidates: impl IntoIterator<Item = f64>, room: f64) -> Vec<(f64, String)> {
        let mut ticks = Vec::<(f64, String)>::new();
        for value in
            candidates.into_iter().filter(|value| (self.ends[0]..=self.ends[1]).contains(value))
        {
            if ticks.iter().all(|(other, _)| (other - self.at(value)).abs() >= room) {
                let is_plain = value == 0.0 || (0.01..=1000.0).contains(&value.abs());
                ticks.push((
                    self.at(value),
                    if is_plain { value.to_string() } else { format!("{value:e}") },
                ));
            }
        }
        ticks
    }
}

/// Plots the errors of a test, for which the report must have a profile.
pub(super) fn of(report: &Report, test: &str) -> Markup {
    let profiles: Vec<_> = report.profiles.iter().filter(|profile| profile.test == test).collect();
    let points = || profiles.iter().flat_map(|profile| &profile.points);
    let bound = profiles.iter().find_map(|profile| profile.bound);
    let nearest = points().map(|[x, _]| Profile::position(x.abs())).fold(0.0, f64::min) - 0.2;
    let across = Axis {
        scale: |x: f64| {
            if x == 0.0 { 0.0 } else { (Profile::position(x.abs()) - nearest).max(0.0).copysign(x) }
        },
        ends: [
            points().map(|[x, _]| *x).fold(0.0, f64::min),
            points().map(|[x, _]| *x).fold(0.0, f64::max),
        ],
        span: [LEFT + 4.0, RIGHT - 4.0],
    };
    let highest = points().map(|[_, error]| *error).chain(bound).fold(1.0, f64::max).min(LARGEST);
    let up = Axis {
        scale: |error: f64| (2.0 * error).asinh(),
        ends: [0.0, highest],
        span: [BOTTOM, TOP],
    };
    let magnitudes = [0.0, 1.0, 1e30, 1e-6, 1e4, 1e300, 1e-30, 100.0, 0.01];
    let columns = across.ticks(magnitudes.into_iter().flat_map(|x| [x, -x]), 36.0);
    let rows = up.ticks([0.0, 1.0, 0.5, LARGEST, 1e4, 100.0, 10.0, 4.0, 2.0, 1000.0], 14.0);
    let is_cut = points().any(|[_, error]| *error > LARGEST);
    // A device has the same colour in every plot.
    let color = |profile: &Profile| {
        let index = report.devices.iter().position(|device| profile.devices.contains(&device.name));
        COLORS[index.unwrap_or(0) % COLORS.len()]
    };
    let dots = |profile: &Profile| {
        String::from_iter(
            profile
                .points
                .iter()
                .map(|&[x, error]| format!("M{} {}h0", across.at(x), up.at(error))),
        )
    };
    let legend = |profile: &Profile| match &profile.devices[..] {
        [first, _, _, _, ..] => format!("{first} and {} more", profile.devices.len() - 1),
        few => few.join(", "),
    };
    let line = |index: usize| BOTTOM + 48.0 + 15.0 * index as f64;
    let height = line(profiles.len()) - 6.0;
    html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" width=(WIDTH) height=(height) viewBox={ "0 0 " (WIDTH) " " (height) }
            font-family="sans-serif" font-size="11" fill="#333" {
            title { "The error of " (test) " against its input" }
            rect width="100%" height="100%" fill="#fff" {}
            text x=(LEFT) y="17" font-size="13" font-weight="bold" { (test) }
            text x=(RIGHT) y="17" text-anchor="end" {
                "largest error in ULP" @if let Some(bound) = bound { "; dashed: the bound, " (bound) }
            }
            @for (y, label) in &rows {
                path d={ "M" (LEFT) " " (y) "H" (RIGHT) } stroke="#e4e4e4" {}
                text x=(LEFT - 5.0) y=(y + 4.0) text-anchor="end" { @if is_cut && *y == TOP { "≥" } (label) }
            }
            @for (x, label) in &columns {
                path d={ "M" (x) " " (TOP) "V" (BOTTOM) } stroke="#e4e4e4" {}
                text x=(x) y=(BOTTOM + 15.0) text-anchor="middle" { (label) }
            }
            text x=((LEFT + RIGHT) / 2.0) y=(BOTTOM + 31.0) text-anchor="middle" { "first argument" }
            @if let Some(bound) = bound {
                path d={ "M" (LEFT) " " (up.at(bound)) "H" (RIGHT) } stroke="#555" stroke-dasharray="5 4" {}
            }
            @for (index, profile) in profiles.iter().enumerate().rev() {
                path .errors d=(dots(profile)) stroke=(color(profile)) stroke-width="4" stroke-linecap="round" opacity="0.8" {}
                circle cx=(LEFT + 4.0) cy=(line(index) - 4.0) r="4" fill=(color(profile)) {}
                text x=(LEFT + 13.0) y=(line(index)) { (legend(profile)) }
            }
        }
    }
}
