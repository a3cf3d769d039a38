//! Runs a scenario as its exported tests will, and hands the records to the exporter.

use tideline_exchange::export::{File, Record, Rehearsal, Traffic, adapt, project};
use tideline_lang::Parsed;
use tideline_model::{Diagnostic, Outcome, ResultKind, Span, Target};
use tideline_sim::{Log, Pace, QueryRun};

/// A project spells out each record and result, which takes some 4 kB of memory for each.
const MAX_RECORDS: u32 = 200_000;

/// The files of a project, or the first thing that stands in their way.
#[inline(never)] // See web/worker/parts.txt.
pub fn export(text: &str, parsed: Parsed, target: Target) -> Result<Vec<File>, Diagnostic> {
    if let Some(error) = parsed.diagnostics.into_iter().find(Diagnostic::is_error) {
        return Err(error);
    }
    let (adapted, pace) = (adapt(&parsed.scenario, target), Pace::default());
    Pace::unbroken(async {
        let produced = tideline_sim::produce(&adapted, &pace).await?;
        if produced.records > MAX_RECORDS {
            let message = format!(
                "an export may hold {MAX_RECORDS} records at most, and this has {}",
                produced.records
            );
            return Err(
                Diagnostic::error(Span::default(), message).with_hint("stop earlier with `run until=`")
            );
        }
        let run = tideline_sim::run(&adapted, &produced.into(), &pace).await?;
        let traffic = run.queries.iter().map(traffic).collect();
        let until = run.clock.end_of_input.unwrap_or(run.clock.runs_to);
        let rehearsal =
            Rehearsal { traffic, start: run.clock.start, until, ends: run.clock.end_of_input.is_some() };
        project(&parsed.scenario, text, target, &rehearsal)
    })
}

fn traffic(query: &QueryRun) -> Traffic {
    let (input, results, outcomes) = (&query.input, &query.results, query.outcomes());
    let group =
        |row| (outcomes[row] != Outcome::Filtered).then(|| query.keys().value(query.group(row)).clone());
    let finals = (0..results.len()).filter(|&row| results.tag[row].kind != Some(ResultKind::Early));
    let late = (0..input.len()).filter(|&row| outcomes[row] == Outcome::Late);
    Traffic {
        inputs: (0..input.len()).map(|row| (record(input, row), group(row))).collect(),
        results: finals.map(|row| record(results, row)).collect(),
        late: late.map(|row| record(input, row)).collect(),
    }
}

fn record(log: &Log, row: usize) -> Record {
    Record {
        arrives: log.clock[row],
        timestamp: log.timestamp[row],
        partition: log.partition(row),
        key: log.key(row).clone(),
        window: log.window(row),
        value: log.value(row),
    }
}
