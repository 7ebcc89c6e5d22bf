//! The state that all the jobs of a check share.

use clforge_catalog::Overload;

use crate::implementation::Replay;
use crate::options::Check;
use crate::setting::Setting;
use crate::shell::command_line;

/// A check that is being run.
pub(crate) struct Run<'a> {
    pub(crate) check: &'a Check,
    pub(crate) settings: Vec<Setting>,
    /// Whether the library must keep clforge's promises as well as meet the specification.
    pub(crate) own: bool,
    pub(crate) replay: Option<&'a Replay>,
}

impl Run<'_> {
    pub(crate) fn is_digest_only(&self) -> bool {
        self.check.is_digest_only() || self.replay.is_some_and(|replay| replay.digest_only)
    }

    /// The command that runs these overloads in these settings again, on the same inputs.
    pub(crate) fn command(&self, cases: &[(&Overload, &Setting)]) -> String {
        let check = self.check;
        let mut words = self
            .replay
            .map_or(vec!["clforge".to_owned(), "check".into()], |replay| replay.command.clone());
        let mut add = |new: &[&str]| {
            if !words.windows(new.len()).any(|old| old == new) {
                words.extend(new.iter().map(|&word| word.into()));
            }
        };
        cases.iter().for_each(|(overload, _)| add(&[&overload.to_string()]));
        cases.iter().for_each(|(_, setting)| add(&["--device", setting.device.name()]));
        if self.replay.is_some() {
            return command_line(&words);
        }
        cases.iter().for_each(|(_, setting)| add(&["--inlining", setting.inlining.name()]));
        words.extend(check.options());
        command_line(&words)
    }
}
