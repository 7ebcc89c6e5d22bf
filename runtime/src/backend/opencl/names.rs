//! Selects an OpenCL platform by name, from a list in which names may repeat.
//!
//! `TEXT` matches each platform whose name contains it, and `TEXT#N` matches only the Nth of those.

/// Returns a predicate that tells whether `text` matches a platform. Call it with each name of the list, in order.
pub(super) fn matcher(text: &str) -> impl FnMut(&str) -> bool {
    let numbered =
        text.rsplit_once('#').and_then(|(part, n)| Some((part, n.parse::<usize>().ok()?)));
    let (part, wanted) = numbered.map_or((text, None), |(part, number)| (part, Some(number)));
    let mut seen = 0;
    move |name| {
        seen += usize::from(name.contains(part));
        name.contains(part) && wanted.is_none_or(|wanted| wanted == seen)
    }
}

/// A label whose first match is the platform called `name`, given the names that come `earlier` in the list.
pub(super) fn label<'a>(name: &str, earlier: impl Iterator<Item = &'a str>) -> String {
    match earlier.filter(|other| other.contains(name)).count() {
        0 if !name.contains('#') => name.into(),
        count => format!("{name}#{}", count + 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 6] = ["PoCL", "Intel Graphics", "PoCL", "Intel", "Card #2", "PoCL"];

    fn matches(text: &str) -> Vec<usize> {
        let mut matches = matcher(text);
        (0..NAMES.len()).filter(|&index| matches(NAMES[index])).collect()
    }

    #[test]
    fn each_platform_is_the_first_match_of_its_label() {
        for (index, name) in NAMES.iter().enumerate() {
            assert_eq!(matches(&label(name, NAMES[..index].iter().copied()))[0], index);
        }
    }

    #[test]
    fn a_number_counts_the_names_that_contain_the_text() {
        assert_eq!(matches("Po"), [0, 2, 5]);
        assert_eq!(matches("Po#2"), [2]);
        assert_eq!(matches("#4"), [3]);
        assert!(matches("Po#4").is_empty() && matches("Po#0").is_empty());
    }
}
