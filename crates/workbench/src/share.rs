//! What a scenario gives away when it is shared, and the file that holds all of it.

use tideline_explain::brief;
use tideline_expr::Value;
use tideline_model::{Attachment, Disclosure, Records, Redaction, Send, bundle};
use tideline_sim::Pace;

use crate::{Session, redact};

const MOST_NAMES: usize = 8;
const LINES_SHOWN: usize = 20;
const LINES_IN_PIECE: usize = 1 << 14;

pub struct Shared {
    pub disclosure: Disclosure,
    files: Vec<Attachment>,
}

impl Session {
    pub async fn share(&self, wanted: Redaction, pace: &Pace) -> Shared {
        let (redacted, refused) = self.redact(wanted, pace).await;
        let shared = redacted.as_ref().unwrap_or(self);
        let (scenario, mut keys, mut fields) = (shared.scenario(), Vec::new(), Vec::new());
        redact::keys(scenario).iter().for_each(|key| list(&mut keys, || brief(key)));
        for value in scenario.sends.iter().flat_map(values) {
            match value {
                Value::Object(named) => {
                    named.iter().for_each(|(name, _)| list(&mut fields, || name.to_string()))
                }
                _ => list(&mut fields, || "value".into()),
            }
        }
        let mut files = Vec::<Attachment>::new();
        for file in scenario.files() {
            if files.iter().all(|known| known.name != file.name) {
                files.push(file.clone());
            }
        }
        let written: usize = scenario.sends.iter().map(|send| send.records.len()).sum();
        let disclosure = Disclosure {
            text: shared.text().into(),
            refused,
            records: files.iter().fold(written, |sum, file| sum + file.records.len()) as u32,
            keys,
            fields,
            files: files.iter().map(|file| (file.name.clone(), file.records.lines(0..LINES_SHOWN))).collect(),
        };
        Shared { disclosure, files }
    }
}

impl Shared {
    /// The scenario with its attachments as one file, a piece at a time.
    pub fn pieces(&self) -> impl Iterator<Item = String> + use<> {
        let attachment = |Attachment { name, records, .. }| {
            let starts = (0..records.len()).step_by(LINES_IN_PIECE);
            [bundle::heading(&name)]
                .into_iter()
                .chain(starts.map(move |start| records.lines(start..start + LINES_IN_PIECE)))
        };
        [self.disclosure.text.clone()].into_iter().chain(self.files.clone().into_iter().flat_map(attachment))
    }
}

/// Enough of a block's values to show all their fields.
fn values(send: &Send) -> impl Iterator<Item = Value> {
    let has_values = |records: &&Records| (0..records.len()).any(|row| records.omitted.get(row).is_none());
    let attached =
        send.attached().filter(has_values).into_iter().flat_map(|records| records.values.specimens());
    send.records.iter().filter_map(|record| record.value.clone()).chain(attached)
}

/// Lists one more than is shown, as an ellipsis.
fn list(names: &mut Vec<String>, name: impl FnOnce() -> String) {
    if names.len() <= MOST_NAMES {
        let name = name();
        if !names.contains(&name) {
            names.push(if names.len() == MOST_NAMES { "…".into() } else { name });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::rc::Rc;

    use super::*;
    use crate::Loader;

    const BOTH: Redaction = Redaction { keys: true, fields: true };

    fn disclose(text: &str, wanted: Redaction) -> Disclosure {
        share(&crate::start(text).finish().unwrap(), wanted).disclosure
    }

    fn share(session: &Session, wanted: Redaction) -> Shared {
        Pace::unbroken(session.share(wanted, &Pace::default()))
    }

    /// Runs a file as a shell would.
    fn open(file: &str) -> Session {
        let (text, attachments) = bundle::split(file);
        let load = |(name, lines): (&str, &str)| {
            (name.to_owned(), Rc::new(Loader::new(name, lines.as_bytes()).finish().unwrap()))
        };
        let files: HashMap<_, _> = attachments.map(load).collect();
        crate::start_parsed(text, crate::read_with(text, &|name| files.get(name).cloned())).finish().unwrap()
    }

    const ATTACHED: &str = r#"topic t partitions=3
  grow at=5s partitions=7
send t file=trips.records
send t
  3s yan {"km": 1, "card": 5500}
query q from=t
  window tumbling size=5s
  aggregate km=sum(km)

=== attachment: trips.records
1s zoe {"km": 3.50, "card": 4111}  offset=40  # Zoe's first
9s "al b" {"card": 5500, "km": 4}
2s zoe {"km": 2, "card": 4111}  partition=0
8s zoe null  arrives=12s
"#;

    #[test]
    fn an_attachment_loses_its_keys_and_unused_fields_and_runs_alike_from_the_saved_file() {
        let session = open(ATTACHED);
        let shared = share(&session, BOTH);
        let Disclosure { refused, records, keys, fields, files, .. } = shared.disclosure.clone();
        assert_eq!((refused, records), (Redaction::default(), 5));
        assert_eq!((keys.join(" "), fields.join(" ")), ("k3 k1 k2".into(), "km value".into()));
        let file: String = shared.pieces().collect();
        assert!(
            file.ends_with(&files[0].1) && files[0].1.starts_with(r#"  1s  k3  {"km":3.50}  partition="#),
            "{file}"
        );
        assert!(["zoe", "Zoe", "al b", "yan", "card"].iter().all(|secret| !file.contains(secret)), "{file}");
        let expected = session.json().replace("zoe", "k3").replace("al b", "k1").replace("yan", "k2");
        let cardless = [r#","card":4111"#, r#","card":5500"#, r#""card":5500,"#];
        assert_eq!(open(&file).json(), cardless.iter().fold(expected, |json, card| json.replace(card, "")));
    }

    #[test]
    fn an_attachment_keeps_what_the_outcome_needs() {
        let session = open(&ATTACHED.replace("  window", "  where key = 'zoe'\n  window"));
        let shared = share(&session, BOTH);
        assert_eq!(shared.disclosure.refused, Redaction { keys: true, fields: false });
        assert_eq!(open(&shared.pieces().collect::<String>()).csv(0), session.csv(0));
    }

    #[test]
    fn keys_and_unused_fields_go_and_partitions_stay() {
        let text = r#"topic t partitions=3
send t
  1s zoe {"by": "zoe", "card": 4111, "trip": {"km": 3, "to": "home"}}
  9s "al b" {"by": "al b", "trip": {"km": 4}}
  2s zoe null partition=0
query q from=t
  window tumbling size=5s
  aggregate km=sum(trip->km), last=max(by)
expect results q match=some
  result zoe km=3
"#;
        let shared = disclose(text, BOTH);
        assert_eq!(shared.refused, Redaction::default());
        assert_eq!(
            (shared.records, shared.keys, shared.fields),
            (3, ["k2", "k1"].map(String::from).into(), ["by", "trip", "value"].map(String::from).into())
        );
        let partition = tideline_core::partition_of(b"zoe", 3);
        assert!(
            shared.text.contains(&format!(r#"1s k2 {{"by":"k2","trip":{{"km":3}}}} partition={partition}"#)),
            "{}",
            shared.text
        );
        assert!(shared.text.ends_with("result k2 km=3\n") && !shared.text.contains("zoe"));
    }

    #[test]
    fn a_value_that_nothing_reads_goes_whole() {
        let shared = disclose("send t\n1s 7 secret\nquery q from=t\naggregate n=count(*)", BOTH);
        assert!(shared.text.starts_with("send t\n1s 11 \n"), "{}", shared.text);
    }

    #[test]
    fn what_would_change_the_outcome_is_refused() {
        let text = "send t\n1s ann {\"a\": 1}\nquery q from=t\nwhere key = 'ann'";
        let shared = disclose(text, BOTH);
        assert_eq!((shared.refused, shared.text.as_str()), (BOTH, text));
    }
}
