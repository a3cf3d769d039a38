//! Where a scenario's text comes from.

use std::io::{self, ErrorKind};
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use tideline_exchange::link;
use tideline_model::Diagnostic;
use tideline_workbench::Session;

use crate::Failure;

pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn read(argument: &str) -> Result<Self, Failure> {
        let is_link = (argument.contains("://") || argument.contains("#v")) && !Path::new(argument).exists();
        let (name, text) = match argument {
            "-" => ("<stdin>", io::read_to_string(io::stdin())),
            _ if is_link => ("<link>", Ok(link::decode(argument).map_err(Failure::refused)?)),
            path => (path, std::fs::read_to_string(path)),
        };
        let text = text.map_err(|error| match error.kind() {
            ErrorKind::InvalidData => {
                Failure::refused(format_args!("{name} is not UTF-8 text: save it as UTF-8"))
            }
            _ => Failure::refused(format_args!("cannot read {name}: {error}")),
        })?;
        Ok(Self { name: name.into(), text })
    }

    /// The scenarios in it. Those in Markdown are padded with empty lines, so that each line keeps its number.
    pub fn scenarios(self) -> Vec<Self> {
        let extension = Path::new(&self.name).extension().unwrap_or_default();
        if !["md", "markdown", "mdx"].iter().any(|markdown| extension.eq_ignore_ascii_case(markdown)) {
            return vec![self];
        }
        let markdown = self.text.trim_start_matches('\u{feff}');
        let mut events = Parser::new(markdown).into_offset_iter();
        let mut scenarios = Vec::new();
        while let Some((event, range)) = events.next() {
            if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event
                && info
                    .split([' ', ','])
                    .next()
                    .is_some_and(|language| language.eq_ignore_ascii_case("tideline"))
            {
                let mut text = "\n".repeat(markdown[..range.start].matches('\n').count() + 1);
                while let Some((Event::Text(lines), _)) = events.next() {
                    text += &lines;
                }
                scenarios.push(Self { name: self.name.clone(), text });
            }
        }
        scenarios
    }

    /// Runs it, and tells standard error of its notes or errors.
    pub fn run(&self) -> Result<Session, Failure> {
        let outcome = tideline_workbench::start(&self.text).finish();
        self.report(outcome.as_ref().map_or_else(Vec::as_slice, Session::notes));
        outcome.map_err(|_| Failure::Reported)
    }

    pub fn report(&self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            crate::tell(tideline_lang::render(diagnostic, &self.name, &self.text));
        }
    }
}
