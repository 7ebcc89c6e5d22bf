//! Formats accuracy records as Markdown tables.

use std::collections::BTreeMap;

use clforge_catalog::{Accuracy, Bound, Catalog, Family, Limit, Overload, Scalar};

use super::{Method, Record, Records, Worst};

const LEGEND: &str = "\
Each figure is the largest error found, in ULPs and rounded up. A percentage is the largest share of an
absolute bound. \"exact\" is correctly rounded. A figure in **bold** is from every possible input. The others
are from samples, which prove no bound. The last section says how many.
";

/// Formats an input as Markdown code. A user's records may contain any text, so the page shows only builtins from the
/// catalog, and only the characters that numbers need.
fn code(text: &str) -> String {
    let plain = text.chars().filter(|&c| c.is_ascii_alphanumeric() || "+-.,() ".contains(c));
    format!("`{}`", plain.collect::<String>())
}

/// Formats the worst input's arguments, without their bit patterns.
fn input(worst: &Worst) -> String {
    let values = worst.input.split(", ").map(|value| value.split(" [").next().unwrap_or(value));
    code(&values.collect::<Vec<_>>().join(", "))
}

/// The records of one builtin and type. A geometric builtin has a record for each width.
struct Cell<'a> {
    name: &'a str,
    accuracy: Accuracy,
    records: Vec<&'a Record>,
}

impl Cell<'_> {
    fn worst(&self, measure: fn(&Record) -> &Option<Worst>) -> Option<&Worst> {
        self.records
            .iter()
            .filter_map(|record| measure(record).as_ref())
            .max_by(|a, b| a.error.total_cmp(&b.error))
    }

    fn is_exact(&self) -> bool {
        matches!(self.accuracy.promised, Limit::Fixed(Bound::CorrectlyRounded))
            && self.worst(|record| &record.worst_ulp).is_none_or(|worst| worst.error <= 0.5)
    }

    fn figure(&self) -> String {
        let ulps = self.worst(|record| &record.worst_ulp).map(|worst| match worst.error {
            error if error < 100.0 => format!("{:.3}", (error * 1000.0).ceil() / 1000.0),
            error => format!("{}", error.ceil()),
        });
        let share = self
            .worst(|record| &record.worst_share)
            .map(|worst| format!("{} %", (worst.error * 100.0).ceil()));
        let text = if self.is_exact() {
            if self.name == "mad" { "fused or not" } else { "exact" }.into()
        } else {
            ulps.into_iter().chain(share).collect::<Vec<_>>().join(", ")
        };
        if self.records.iter().all(|record| record.method == Method::Exhaustive) {
            format!("**{text}**")
        } else {
            text
        }
    }

    fn input(&self) -> String {
        self.worst(|record| &record.worst_ulp)
            .filter(|_| !self.is_exact())
            .map_or(String::new(), input)
    }
}

fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows = rows.map(|row| format!("| {} |\n", row.join(" | ")));
    format!(
        "| {} |\n|{}\n{}",
        header.join(" | "),
        "---|".repeat(header.len()),
        rows.collect::<String>()
    )
}

impl Records {
    fn cell(&self, overload: &'static Overload) -> Option<Cell<'_>> {
        let scalar = overload.floating_type()?.scalar.name();
        let types = self.0.get(&overload.name)?.iter().filter(|(ty, _)| ty.starts_with(scalar));
        let records: Vec<_> = types.map(|(_, record)| record).collect();
        Some(Cell { name: &overload.name, accuracy: Accuracy::of(overload)?, records })
            .filter(|cell| !cell.records.is_empty())
    }

    fn section(&self, title: &str, family: Family) -> Option<String> {
        let mut rows = BTreeMap::<_, BTreeMap<_, _>>::new();
        for overload in
            Catalog::get().overloads().iter().filter(|overload| overload.family == family)
        {
            if let Some((cell, ty)) = self.cell(overload).zip(overload.floating_type()) {
                rows.entry(&overload.name).or_default().insert(ty.scalar, cell);
            }
        }
        let (header, types): (&[_], &[_]) = match family {
            Family::Math => (
                &["Builtin", "half", "float", "double", "Worst float input", "Worst double input"],
                &Scalar::FLOATS,
            ),
            Family::CrMath => {
                (&["Builtin", "half", "float", "Promised"], &[Scalar::Half, Scalar::Float])
            }
            Family::FastMath => (&["Builtin", "float", "Promised"], &[Scalar::Float]),
            _ => (&["Builtin", "half", "float", "double", "Promised in float"], &Scalar::FLOATS),
        };
        let row = |(name, cells): (&&String, &BTreeMap<Scalar, Cell>)| {
            let text =
                |scalar, text: fn(&Cell) -> String| cells.get(&scalar).map_or(String::new(), text);
            let last = if family == Family::Math {
                vec![
                    text(Scalar::Float, |cell| cell.input()),
                    text(Scalar::Double, |cell| cell.input()),
                ]
            } else {
                vec![text(Scalar::Float, |cell| cell.accuracy.promised.to_string())]
            };
            let figures = types.iter().map(|&scalar| text(scalar, |cell| cell.figure()));
            [format!("`{name}`")].into_iter().chain(figures).chain(last).collect()
        };
        (!rows.is_empty())
            .then(|| format!("\n## {title}\n\n{}", table(header, rows.iter().map(row))))
    }

    fn methods(&self) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        for record in self.0.values().flat_map(BTreeMap::values) {
            let samples = if let Method::Sampled { samples, .. } = record.method {
                Some(samples)
            } else {
                None
            };
            *counts.entry((samples, record.searched > 0)).or_default() += 1;
        }
        let row = |((samples, searched), count): ((Option<usize>, bool), usize)| {
            let inputs = samples.map_or("All".into(), |samples| format!("{samples} samples"));
            vec![
                inputs + if searched { ", and a search from the worst of them" } else { "" },
                count.to_string(),
            ]
        };
        format!("\n## Inputs\n\n{}", table(&["Inputs", "Records"], counts.into_iter().map(row)))
    }

    /// Formats the records as a legend, and a table for each family that has any.
    pub fn to_markdown(&self) -> String {
        let families = [
            ("Math", Family::Math),
            ("The correctly rounded tier", Family::CrMath),
            ("The fast tier", Family::FastMath),
            ("Common", Family::Common),
            ("Geometric", Family::Geometric),
        ];
        let sections =
            families.into_iter().filter_map(|(title, family)| self.section(title, family));
        [LEGEND.into()].into_iter().chain(sections).chain([self.methods()]).collect()
    }
}
