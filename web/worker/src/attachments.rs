//! The files that the user has attached. Each is read once, in slices.

use tideline_model::Records;
use tideline_protocol::Reply;
use tideline_workbench::{self as workbench, Job};

#[derive(Default)]
pub struct Attachments {
    unread: Vec<(String, Job<Result<Records, String>>)>,
    read: Vec<(String, Records)>,
}

impl Attachments {
    pub fn add(&mut self, name: String, text: String) {
        self.read.retain(|(known, _)| *known != name);
        self.unread.retain(|(known, _)| *known != name);
        let job = workbench::load(&name, text);
        self.unread.push((name, job));
    }

    pub fn are_read(&self) -> bool {
        self.unread.is_empty()
    }

    /// Reads a slice, if any is left, and gives what there is to tell.
    pub fn advance(&mut self) -> Option<Reply> {
        let (_, job) = self.unread.last_mut()?;
        let Some(outcome) = job.advance() else { return Some(Reply::Working(job.progress())) };
        let (name, _) = self.unread.pop()?;
        Some(match outcome {
            Ok(records) => {
                self.read.push((name, records));
                Reply::Working(1.0)
            }
            Err(cause) => Reply::Unreadable(cause),
        })
    }

    pub fn records(&self, name: &str) -> Option<Records> {
        Some(self.read.iter().find(|(known, _)| known == name)?.1.clone())
    }
}
