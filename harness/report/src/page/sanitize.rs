//! The section of the HTML page that shows what the sanitizer found.

use clforge_sanitize::{Located, Report};
use maud::{Markup, html};

use super::markup::{command, facts};

pub(super) fn section(report: &Report) -> Markup {
    html! {
        section #sanitize {
            h2 { "Kernel errors in " (report.input) }
            (command(&report.replay))
            @if let Some(reason) = &report.stopped { p .skip { "The recording stopped before the program did: " (reason) } }
            @for kernel in &report.kernels {
                h3 { (kernel.kernel) }
                p { "Launches checked: " (kernel.checked) ". Not checked: " (kernel.unchecked) "." }
                @for Located { finding, launch, lines, .. } in &kernel.findings {
                    p {
                        @if finding.cause.allowed { span .known { "note" } } @else { span .fail { "error" } }
                        " " (finding.cause) " It was first seen in " (launch) "."
                    }
                    (facts(lines.iter().map(|(place, text)| (place.as_str(), text.clone()))))
                }
                @for (launch, reason) in &kernel.reasons { p .skip { (launch) " was not checked: " (reason) } }
            }
        }
    }
}
