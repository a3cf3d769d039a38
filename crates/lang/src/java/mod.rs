//! Pasted Kafka Streams, Flink and Jet code, read as queries. No Java is run.
//!
//! `syntax` parses a block, `machine` follows its code, `pipeline` knows the engines' calls, and `drafts` makes
//! queries of the streams that result. A `Session` then gives those their topics.

mod clients;
mod drafts;
mod edit;
mod machine;
mod native;
mod paste;
mod pipeline;
mod reference;
mod samples;
mod syntax;
mod topics;

use tideline_model::{Diagnostic, Span, Spanned, Token};

use self::drafts::Draft;
pub use self::edit::set_length;
use self::machine::{Machine, Reading};
pub use self::paste::unwrapped;
use self::pipeline::{APIS, Api, Config, Graph, lists};
pub use self::reference::reference;
use self::syntax::{Lexeme, Sort};

type Read<T> = Result<T, Diagnostic>;

/// The most words and signs in a block, which is some 5,000 lines.
const MAX_LEXEMES: usize = 50_000;

/// The line that opens a block.
pub struct Header {
    pub name: String,
    pub span: Span,
    pub from: Option<Spanned<String>>,
    /// Every aggregate is to be read as a count.
    pub counts: bool,
}

/// The blocks of a text, which wait for all its topics to be known.
#[derive(Default)]
pub struct Session {
    blocks: Vec<Block>,
}

struct Block {
    header: Header,
    drafts: Vec<Draft>,
    readings: Vec<Reading>,
}

impl Session {
    /// Reads the block whose `{` is at `open`, and gives the place after its `}`.
    #[inline(never)] // See web/worker/parts.txt.
    pub fn block(
        &mut self,
        text: &str,
        (header, open): (Option<Header>, usize),
        tokens: &mut Vec<Token>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> usize {
        let (mut lexemes, mut depth) = (Vec::new(), 1);
        for lexeme in syntax::lex(text, open + 1).take(MAX_LEXEMES) {
            depth += i32::from(lexeme.text == "{") - i32::from(lexeme.text == "}");
            lexemes.push(lexeme);
            if depth == 0 {
                break;
            }
        }
        syntax::highlight(&lexemes, tokens);
        let Some(end) = lexemes.last().map(|last| last.span.range().end).filter(|_| depth == 0) else {
            let brace = Span::new(open, open + 1);
            diagnostics.push(match lexemes.iter().find(|lexeme| lexeme.sort == Sort::Unclosed) {
                _ if lexemes.len() == MAX_LEXEMES => Diagnostic::error(
                    brace,
                    format!("a block may have {MAX_LEXEMES} words and signs at most"),
                )
                .with_hint("paste only the pipeline, and what it calls"),
                Some(quote) => Diagnostic::error(quote.span, "these quotes are not closed")
                    .with_hint("close them on the same line"),
                None => Diagnostic::error(brace, "this `{` is not closed")
                    .with_hint("end the Java with a `}` of its own"),
            });
            return text.len();
        };
        lexemes.retain(|lexeme| lexeme.sort != Sort::Comment);
        match header.map(|header| read(&lexemes, header, open, diagnostics)) {
            Some(Ok(block)) => self.blocks.push(block),
            Some(Err(error)) => diagnostics.push(error),
            None => {}
        }
        end
    }
}

/// The engine whose words the code has most of.
fn api_of(lexemes: &[Lexeme]) -> Option<&'static Api> {
    let marks =
        |api: &Api| lexemes.iter().filter(|it| it.sort == Sort::Word && lists(api.marks, it.text)).count();
    APIS.into_iter().map(|api| (marks(api), api)).filter(|it| it.0 > 0).max_by_key(|it| it.0).map(|it| it.1)
}

fn read(lexemes: &[Lexeme], header: Header, open: usize, notes: &mut Vec<Diagnostic>) -> Read<Block> {
    let classes = syntax::parse(lexemes)?;
    let engine = api_of(lexemes).map(|api| api.engine).unwrap_or_default();
    let is_call = |three: &&[Lexeme]| {
        three[0].text == "::"
            || (three[2].text == "("
                && (three[0].sort != Sort::Word || three[0].text == "return")
                && three[0].text != ">")
    };
    let called: Vec<_> = lexemes.windows(3).filter(is_call).map(|three| three[1].text).collect();
    let count_at = (!header.counts).then_some(Span { start: header.span.end, end: header.span.end });
    let run = |config| {
        let mut machine =
            Machine::new(&classes, Graph::new(engine, header.span, count_at, called.clone(), config));
        (machine.run(), machine)
    };
    // Settings may be made after the pipeline that they bear on, so a first reading only gathers them.
    let (_, Machine { graph: Graph { found: mut config, .. }, readings, .. }) = run(Config::default());
    config.learn(engine, &readings);
    let (outcome, Machine { mut graph, mut readings, .. }) = run(config);
    let is_empty = graph.flows.iter().all(|flow| flow.parent.is_none());
    let whole =
        Span { start: header.span.start, end: lexemes.last().map_or(open as u32, |last| last.span.end) };
    if let Some(refusal) = clients::refusal(lexemes, &graph, whole).filter(|_| is_empty) {
        return Err(refusal);
    }
    outcome?;
    if is_empty {
        return Err(Diagnostic::error(
            header.span,
            "no Kafka Streams, Flink or Jet pipeline was found in this Java",
        )
        .with_hint(
            "paste the code from its source on, such as `builder.stream(\"clicks\").groupByKey().count()`",
        ));
    }
    let drafts = drafts::drafts(&mut graph)?;
    notes.append(&mut graph.notes);
    readings.retain(|reading| !graph.config.stands_in(&reading.name));
    Ok(Block { header, drafts, readings })
}
