//! The pieces of markup that the parts of the page share.

use maud::{Markup, html};

/// A definition list of labels and their texts.
pub(super) fn facts<'a>(lines: impl IntoIterator<Item = (&'a str, String)>) -> Markup {
    html! { dl { @for (label, text) in lines { dt { (label) } dd { (text) } } } }
}

pub(super) fn command(text: &str) -> Markup {
    html! { code .command { (text) } }
}
