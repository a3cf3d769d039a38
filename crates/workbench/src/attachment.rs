//! Reads an attachment in slices, once, so that no edit of the scenario has to read it again.

use tideline_model::{Diagnostic, Records, Span};
use tideline_sim::Job;

const MAX_RECORDS: usize = 10_000_000;
const BYTES_IN_BATCH: usize = 1 << 16;

/// The records of an attachment, or its first error as a terminal shows it.
pub fn load(name: &str, text: String) -> Job<Result<Records, String>> {
    let name = name.to_owned();
    Job::new(|pace| async move {
        let (mut records, mut start) = (Vec::new(), 0);
        while start < text.len() {
            let least = text.len().min(start + BYTES_IN_BATCH);
            let line_end = text.as_bytes()[least..].iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let end = line_end.map_or(text.len(), |length| least + length);
            let refuse = |error: Diagnostic| {
                let span = Span::new(start + error.span.range().start, start + error.span.range().end);
                crate::render(&Diagnostic { span, ..error }, &name, &text)
            };
            records.extend(tideline_lang::records(&text[start..end]).map_err(refuse)?);
            if records.len() > MAX_RECORDS {
                return Err(format!("{name}: an attachment may have {MAX_RECORDS} records at most\n"));
            }
            // Reading eight bytes takes about as long as simulating a row.
            pace.after(start / 8..end / 8, text.len() / 8 + 1).await;
            start = end;
        }
        records.shrink_to_fit();
        Ok(records.into())
    })
}
